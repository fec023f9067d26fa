"""Convex polygons whose points are complex numbers."""

from collections.abc import Iterable, Sequence

import numpy as np

from stacko.array_types import Floats
from stacko.stability.contacts import Points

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
