"""How far the centre of mass of each layer and all above it is from the edge of its support.

On a tilted table the distance is that of the point where a plumb line from it meets the support.
"""

from math import atan, atan2, degrees, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stacko.array_types import Floats
from stacko.rules import Position
from stacko.stability.arrangement import Arrangement, weights
from stacko.stability.contacts import (
    Integers,
    Points,
    bearing_deg,
    convex_hull,
    depth_floors,
    depth_inside,
    find_contacts,
    from_above,
)

_DECIMALS = 6  # so that a tower on a knife edge has a margin of exactly 0


class LayerMargin(NamedTuple):
    """A layer and everything above it, as one rigid part on whatever lies under the layer."""

    layer: int
    margin_mm: float  # negative if the centre of mass is outside the support
    tip_angle_deg: float  # beyond the tilt that the table has; 0 if it falls as it is
    direction_deg: float  # of the nearest edge, from +x towards +y
    centre_of_mass_mm: tuple[float, float, float]
    support_mm: tuple[tuple[float, float], ...]  # anticlockwise; empty if nothing is under it
    stray: Position | None  # a block that falls by itself, if the margin is its own


class _Stray(NamedTuple):
    margin_mm: float
    direction: complex
    position: Position


def layer_margins(arrangement: Arrangement) -> tuple[LayerMargin, ...]:
    """The margin of each layer of `arrangement` that has a block, from the bottom up.

    If a block of the layer falls by itself, with nothing to hold it down, the layer has that
    block's margin when it is worse. With no support at all, the margin is minus a block's length.
    """
    parts = _Parts(arrangement)
    return tuple(parts.describe(index) for index in range(len(parts.layers)))


def margin_mm(arrangement: Arrangement) -> float:
    """The least margin of any layer of `arrangement`, found without working out all of them."""
    parts = _Parts(arrangement)
    least = min((stray.margin_mm for stray in parts.strays.values()), default=inf)
    floors = parts.floors
    for index in np.argsort(floors).tolist():
        if floors[index] >= least - 10**-_DECIMALS:
            break
        least = min(least, parts.balance(parts.hull(index), parts.centres[index])[0])
    return least


def further_tilt_deg(
    arrangement: Arrangement, direction: complex, run: float, rise: float
) -> float:
    """The turn of the table that makes it steeper by `run / rise` in a direction."""
    already = (arrangement.table.slope / direction).real
    return max(degrees(atan2(run + already * rise, rise) - atan(already)), 0.0)


class _Parts:
    """For each layer: the centre of mass from there up, and the contacts under it."""

    def __init__(self, arrangement: Arrangement) -> None:
        self._arrangement = arrangement
        self._contacts = contacts = find_contacts(arrangement)
        self.layers = np.flatnonzero(np.bincount(contacts.layers))
        included = (contacts.layers >= self.layers[:, None]) * weights(arrangement)
        self._centres_mm = included @ arrangement.centres_mm / included.sum(axis=1)[:, None]
        centres, self._own_centres = (
            from_above(self._centres_mm),
            from_above(arrangement.centres_mm),
        )
        if slope := arrangement.table.slope:
            centres = centres + slope * np.array([*map(self._rise, range(len(self.layers)))])
            self._own_centres = self._own_centres + slope * arrangement.sizes_mm[:, 2] / 2
        self.centres: list[complex] = centres.tolist()
        self._under = contacts.layers[contacts.upper] == self.layers[:, None]
        free = self._free_blocks()
        floors = self._margin_floors(
            np.concatenate([self._under, contacts.upper == free[:, None]]),
            np.concatenate([centres, self._own_centres[free]]),
        )
        self.floors = floors[: len(self.layers)]
        self.strays = self._strays_among(free[floors[len(self.layers) :] < 0])

    def hull(self, index: int) -> list[complex]:
        return convex_hull(self._contacts.points[self._under[index]])

    def balance(self, hull: list[complex], centre: complex) -> tuple[float, complex]:
        if not hull:
            return -self._arrangement.settings.length_mm, 1 + 0j
        depth, direction = depth_inside(hull, centre)
        return round(depth, _DECIMALS) + 0.0, direction

    def describe(self, index: int) -> LayerMargin:
        layer, hull = int(self.layers[index]), self.hull(index)
        margin, direction = self.balance(hull, self.centres[index])
        stray = None
        if layer in self.strays and self.strays[layer].margin_mm < margin:
            margin, direction, stray = self.strays[layer]
        x, y, z = self._centres_mm[index].tolist()
        angle = further_tilt_deg(self._arrangement, direction, max(margin, 0), self._rise(index))
        support = tuple((point.real, point.imag) for point in hull)
        return LayerMargin(layer, margin, angle, bearing_deg(direction), (x, y, z), support, stray)

    def _rise(self, index: int) -> float:
        """The height of a part's centre of mass over its support."""
        own = self._contacts.layers == self.layers[index]
        undersides = self._arrangement.centres_mm[own, 2] - self._arrangement.sizes_mm[own, 2] / 2
        return float(self._centres_mm[index, 2] - undersides.mean())

    def _margin_floors(self, supports: NDArray[np.bool_], centres: Points) -> Floats:
        """A quick lower bound on the margin of each centre over its row's choice of contacts."""
        counts = supports.sum(axis=1)
        if not counts.all():
            return np.full(len(counts), -inf)
        padded = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
        chosen = np.nonzero(supports)[1][(counts.cumsum() - counts)[:, None] + padded]
        points = self._contacts.points[chosen].reshape(len(counts), -1)
        return depth_floors(points - centres[:, None])

    def _free_blocks(self) -> Integers:
        """The blocks with nothing above them or nothing below, which nothing can hold down."""
        contacts, count = self._contacts, len(self._contacts.layers)
        carries, rests = np.zeros((2, count + 1), dtype=bool)  # the last is the table
        carries[contacts.lower] = rests[contacts.upper] = True
        return np.flatnonzero(~(carries & rests)[:count])

    def _strays_among(self, rows: Integers) -> dict[int, _Stray]:
        """By layer, the worst of these blocks that falls alone."""
        contacts = self._contacts
        strays: dict[int, _Stray] = {}
        for row in rows.tolist():
            centre = complex(self._own_centres[row])
            hull = convex_hull(contacts.points[contacts.upper == row])
            stray = _Stray(*self.balance(hull, centre), self._arrangement.positions[row])
            worst = strays.get(stray.position.layer)
            if stray.margin_mm < (worst.margin_mm if worst else 0):
                strays[stray.position.layer] = stray
        return strays
