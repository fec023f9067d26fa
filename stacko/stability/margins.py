"""How far the centre of mass of each layer and all above it is from the edge of its support."""

from math import atan2, degrees, inf
from typing import NamedTuple

import numpy as np

from stacko.stability.arrangement import Arrangement, Floats
from stacko.stability.contacts import Points, find_contacts, from_above
from stacko.stability.polygons import bearing_deg, convex_hull, depth_inside

_DECIMALS = 6  # so that a tower on a knife edge has a margin of exactly 0
_DIAGONALS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])  # anticlockwise


class LayerMargin(NamedTuple):
    """A layer and everything above it, as one rigid part on whatever lies under the layer."""

    layer: int
    margin_mm: float  # negative if the centre of mass is outside the support
    tip_angle_deg: float  # 0 if it falls on a level table
    direction_deg: float  # of the nearest edge, from +x towards +y
    centre_of_mass_mm: tuple[float, float, float]
    support_mm: tuple[tuple[float, float], ...]  # anticlockwise; empty if nothing is under it


def layer_margins(arrangement: Arrangement) -> tuple[LayerMargin, ...]:
    """The margin of each layer that has a block, from the bottom up.

    If a block of the layer falls by itself, with nothing to hold it down, the layer has that
    block's margin when it is worse. With no support at all, the margin is minus a block's length.
    """
    parts = _Parts(arrangement)
    return tuple(parts.describe(index) for index in range(len(parts.layers)))


def margin_mm(arrangement: Arrangement) -> float:
    """The least of the layers' margins, found without working out all of them."""
    parts = _Parts(arrangement)
    least = min((margin for margin, _ in parts.strays.values()), default=inf)
    floors = parts.margin_floors()
    for index in np.argsort(floors).tolist():
        if floors[index] >= least - 10**-_DECIMALS:
            break
        least = min(least, parts.balance(parts.hull(index), parts.centres[index])[0])
    return least


class _Parts:
    """For each layer: the centre of mass from there up, and the contacts under it."""

    def __init__(self, arrangement: Arrangement) -> None:
        self._arrangement = arrangement
        self._contacts = contacts = find_contacts(arrangement)
        self.layers = np.flatnonzero(np.bincount(contacts.layers))
        included = contacts.layers >= self.layers[:, None]
        self._centres_mm = included @ arrangement.centres_mm / included.sum(axis=1)[:, None]
        self.centres: list[complex] = from_above(self._centres_mm).tolist()
        carried_layers = contacts.layers[contacts.upper]
        self._starts = np.searchsorted(carried_layers, self.layers)
        self._stops = np.searchsorted(carried_layers, self.layers, side="right")
        self.strays = self._find_strays()

    def hull(self, index: int) -> list[complex]:
        return convex_hull(self._contacts.points[self._starts[index] : self._stops[index]])

    def balance(self, hull: list[complex], centre: complex) -> tuple[float, complex]:
        if not hull:
            return -self._arrangement.settings.length_mm, 1 + 0j
        depth, direction = depth_inside(hull, centre)
        return round(depth, _DECIMALS) + 0.0, direction

    def describe(self, index: int) -> LayerMargin:
        layer, hull = int(self.layers[index]), self.hull(index)
        margin, direction = self.balance(hull, self.centres[index])
        if layer in self.strays and self.strays[layer][0] < margin:
            margin, direction = self.strays[layer]
        x, y, z = self._centres_mm[index].tolist()
        own = self._contacts.layers == layer
        undersides = self._arrangement.centres_mm[own, 2] - self._arrangement.sizes_mm[own, 2] / 2
        angle = degrees(atan2(max(margin, 0), z - undersides.mean()))
        support = tuple((point.real, point.imag) for point in hull)
        return LayerMargin(layer, margin, angle, bearing_deg(direction), (x, y, z), support)

    def margin_floors(self) -> Floats:
        """A lower bound on each margin, from the four points of the support nearest its corners."""
        if (self._starts == self._stops).any():
            return np.full(len(self.layers), -inf)
        widest = np.arange((self._stops - self._starts).max())
        rows = np.minimum(self._starts[:, None] + widest, self._stops[:, None] - 1)
        points = self._contacts.points[rows].reshape(len(rows), -1)
        return _depths_in_corners(points - np.array(self.centres)[:, None])

    def _find_strays(self) -> dict[int, tuple[float, complex]]:
        """By layer, the worst of the blocks that fall alone: none is below it, or none above."""
        contacts, count = self._contacts, len(self._contacts.layers)
        clamped = np.zeros(count + 1, dtype=bool)  # the last is the table
        clamped[contacts.lower] = True
        clamped[:count] &= np.bincount(contacts.upper, minlength=count) > 0
        strays: dict[int, tuple[float, complex]] = {}
        for row in np.flatnonzero(~clamped[:count]).tolist():
            x, y, _ = self._arrangement.centres_mm[row].tolist()
            hull = convex_hull(contacts.points[contacts.upper == row])
            balance, layer = self.balance(hull, complex(x, y)), int(contacts.layers[row])
            if balance[0] < strays.get(layer, (0.0,))[0]:
                strays[layer] = balance
        return strays


def _depths_in_corners(points: Points) -> Floats:
    """How deep the origin is in the quadrilateral of each row's extreme points; -inf if outside."""
    extremes = (points * _DIAGONALS.conj()[:, None, None]).real.argmax(axis=2)
    corners = points[np.arange(len(points)), extremes]
    edges = corners[[1, 2, 3, 0]] - corners
    depths = ((corners.conj() * edges).imag / np.maximum(abs(edges), 1e-12)).min(axis=0)
    return np.where(depths > 0, depths, -inf)
