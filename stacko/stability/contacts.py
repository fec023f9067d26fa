"""Where the blocks of an arrangement touch, seen from above, and the polygons that they make."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.rules import Position
from stacko.stability.arrangement import Arrangement

Integers = NDArray[np.intp]
Points = NDArray[np.complexfloating[Any, Any]]  # x + iy in mm, so that a turn is a product

TABLE = -1
_TABLE_HALF_SIZE_MM = 1e6
_CORNERS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]], dtype=float)
_NEXT_CORNER = [1, 2, 3, 0]
_TOUCHING_MM = 1e-9


class Contacts(NamedTuple):
    """The pairs of blocks that overlap, in the order of the upper block's layer.

    Each pair has 16 points, among which are all the corners of its overlap. Some repeat.
    """

    upper: Integers  # rows of the arrangement
    lower: Integers  # or TABLE
    points: Points  # (pairs, 16)
    layers: Integers  # the layer of every block of the arrangement


def find_contacts(arrangement: Arrangement) -> Contacts:
    """Blocks in neighbouring layers touch wherever they overlap, whatever their heights."""
    if not arrangement.positions:
        raise InputError("the tower has no blocks")
    layers, upper, lower = _neighbours(arrangement.positions)
    middles, rises, headings, half_sizes = _faces(arrangement)
    pairs = np.concatenate([upper, lower]).reshape(2, -1)
    centres = middles[pairs] + rises[pairs] * [[-1], [1]]
    points, found = _clipped_edges(centres, headings[pairs], half_sizes[pairs])
    any_corner = points[np.arange(len(upper)), found.argmax(axis=1)]
    points = np.where(found, points, any_corner[:, None])
    touching = found.any(axis=1)
    return Contacts(upper[touching], lower[touching], points[touching], layers)


def from_above(centres_mm: Floats) -> Points:
    """The x and y of points in space."""
    return np.asarray(centres_mm[:, 0] + 1j * centres_mm[:, 1])


@lru_cache(maxsize=8)
def _neighbours(positions: tuple[Position, ...]) -> tuple[Integers, Integers, Integers]:
    """Each block's layer, and every block paired with each thing in the layer below it."""
    layers = np.array([position.layer for position in positions], dtype=np.intp)
    order = np.argsort(layers, kind="stable")
    upper, lower = np.nonzero(layers[order, None] - 1 == np.append(layers, 0))
    return layers, order[upper], np.where(lower == len(layers), TABLE, lower)


def _faces(arrangement: Arrangement) -> tuple[Points, Points, Points, Floats]:
    """Each block's middle, the step from there to its top face, its heading and its half size.

    The table comes last, as one huge block.
    """
    x, y, z, w = arrangement.quaternions.T
    half_sizes = np.full((len(x) + 1, 2), _TABLE_HALF_SIZE_MM)
    half_sizes[:-1] = arrangement.sizes_mm[:, :2] / 2
    middles, rises, headings = np.zeros((3, len(x) + 1), dtype=complex)
    middles[:-1] = from_above(arrangement.centres_mm)
    spin, lean = w + 1j * z, x + 1j * y
    rises[:-1] = -1j * lean * spin * np.copysign(arrangement.sizes_mm[:, 2], 0.5 - abs(lean) ** 2)
    headings[:-1] = spin * spin + lean * lean
    return middles, rises, np.exp(1j * np.angle(headings)), half_sizes


def _clipped_edges(
    centres: Points, headings: Points, half_sizes: Floats
) -> tuple[Points, NDArray[np.bool_]]:
    """The ends of each face's edges, cut down to the other face of its pair, and which exist."""
    outline = _CORNERS[:, 0, None, None] * half_sizes[..., 0]
    outline = outline + 1j * _CORNERS[:, 1, None, None] * half_sizes[..., 1]
    corners = centres + headings * outline  # (corner, face, pair)
    local = (corners - centres[::-1]) * headings[::-1].conj()
    enter, leave = np.zeros(local.shape), np.ones(local.shape)
    for axis, start in enumerate((local.real, local.imag)):
        step = start[_NEXT_CORNER] - start
        step[step == 0] = 1e-30  # an edge along the other's side is all inside or all outside
        reach = np.copysign(half_sizes[::-1, :, axis] + _TOUCHING_MM, step)
        enter = np.maximum(enter, (-reach - start) / step)
        leave = np.minimum(leave, (reach - start) / step)
    edges = corners[_NEXT_CORNER] - corners
    ends = np.concatenate([corners + enter * edges, corners + leave * edges])
    found = enter <= leave
    return ends.reshape(16, -1).T, np.concatenate([found, found]).reshape(16, -1).T


# Convex polygons.

_DECIMALS = 7  # of a millimetre: points closer than this differ only by rounding
_COMPASS = np.array([[1, 1, 0, -1, -1, -1, 0, 1], [0, 1, 1, 1, 0, -1, -1, -1]], dtype=float).T


def convex_hull(points: Points) -> list[complex]:
    """The corners of the least convex polygon around the points, anticlockwise."""
    ordered: list[complex] = list(dict.fromkeys(np.sort(points.round(_DECIMALS), None).tolist()))
    if len(ordered) < 3:
        return ordered
    return _left_turns(ordered)[:-1] + _left_turns(reversed(ordered))[:-1]


def _left_turns(points: Iterable[complex]) -> list[complex]:
    chain: list[complex] = []
    for point in points:
        while len(chain) > 1 and _cross(chain[-1] - chain[-2], point - chain[-1]) <= 0:
            chain.pop()
        chain.append(point)
    return chain


def _cross(first: complex, second: complex) -> float:
    return (first.conjugate() * second).imag


def depth_inside(hull: Sequence[complex], point: complex) -> tuple[float, complex]:
    """How far a point is inside a hull (negative outside), and the outward unit direction there."""
    edges = [(start, end - start) for start, end in zip(hull, [*hull[1:], hull[0]], strict=True)]
    if len(hull) > 2:
        depths = [(_cross(edge, point - start) / abs(edge), edge) for start, edge in edges]
        depth, edge = min(depths, key=lambda pair: pair[0])
        if depth >= 0:
            return depth, -1j * edge / abs(edge)
    away = min((_from_segment(start, edge, point) for start, edge in edges), key=abs)
    return -abs(away), away / abs(away) if away else 1 + 0j


def _from_segment(start: complex, edge: complex, point: complex) -> complex:
    share = min(max(((point - start) / edge).real, 0), 1) if edge else 0
    return point - start - share * edge


def depth_floors(points: Points) -> Floats:
    """A lower bound on the origin's depth in the hull of each row, or -inf if it may be outside.

    It is the depth in the polygon of the points that lie farthest in eight directions.
    """
    reaches = _COMPASS @ points.view(float).reshape(-1, 2).T
    farthest = reaches.reshape(len(_COMPASS), *points.shape).argmax(axis=2)
    corners = points[np.arange(len(points)), farthest]
    edges = np.concatenate([corners[1:], corners[:1]]) - corners
    lengths, depths = abs(edges), np.full(edges.shape, np.inf)
    np.divide((corners.conj() * edges).imag, lengths, out=depths, where=lengths > 10**-_DECIMALS)
    least = depths.min(axis=0)
    return np.where((least > 0) & (least < np.inf), least, -np.inf)


def bearing_deg(direction: complex) -> float:
    """The angle from +x towards +y, from 0 up to 360."""
    return round(float(np.angle(direction, deg=True)) % 360, 4) % 360
