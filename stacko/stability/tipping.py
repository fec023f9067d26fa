"""The least tilt of the table, in any direction, that tips some part of a tower."""

from cmath import phase, rect
from math import cos, tau
from typing import NamedTuple

from stacko.errors import SolverError
from stacko.stability.balance import Balance, Mechanism

_STEEPEST = 1e3  # slopes are tangents of the tilt
_SAME_SLOPE = 1e-7
_SETTLED = 1e-8
_NARROWEST_SECTOR = 1e-3  # radians; a narrower one hides under 1 part in a million of the slope
_MOST_STEPS = 100
_SECTORS = 8


class Limit(NamedTuple):
    """The steepest slope that a tower bears in one direction, and what falls beyond it."""

    slope: float
    mechanism: Mechanism


def least_limit(balance: Balance, bearing: float, slope: float) -> Limit:
    """The least limit of a tower that stands, starting from a guess at its bearing and slope.

    The slopes that a tower bears form a polygon around the level, and we want its nearest side.
    No side in a sector is nearer than the best so far if the tower bears the point where the
    tangents at the sector's two ends meet. If it does not, what falls gives a new side to try.
    """
    best = _limit(balance, bearing, slope, _STEEPEST)
    if best is None:
        raise SolverError("the statics found no tilt that tips the tower")
    sectors = [(bearing + turn * tau / _SECTORS, tau / _SECTORS) for turn in range(_SECTORS)]
    while sectors and best.slope > _SAME_SLOPE:
        start, width = sectors.pop()
        corner = best.slope / cos(width / 2) - _SAME_SLOPE
        limit = _limit(balance, start + width / 2, corner, corner)
        if limit is None:
            continue
        normal, reach = phase(limit.mechanism.direction), best.slope - _SAME_SLOPE
        nearer = _limit(balance, normal, reach, reach)
        if nearer is None and limit.slope < reach:
            nearer = limit
        best = nearer or best
        split = (normal - start) % tau
        if _NARROWEST_SECTOR < split < width - _NARROWEST_SECTOR:
            sectors += [(start, split), (start + split, width - split)]
        elif nearer:
            sectors.append((start, width))
        elif width > _NARROWEST_SECTOR:
            sectors += [(start, width / 2), (start + width / 2, width / 2)]
    return best


def _limit(balance: Balance, bearing: float, slope: float, most: float) -> Limit | None:
    """The limit along a bearing, or None if the tower bears `most`.

    Newton's method from `slope`, with bisection wherever that leaves what is known.
    """
    low, high = -_SETTLED / 2, most
    for _ in range(_MOST_STEPS):
        spare = balance.spare_slope(rect(1, bearing), slope, most - slope)
        if abs(spare) < _SETTLED or high - low < _SETTLED:
            borne = spare > -_SETTLED and most - slope < 2 * _SETTLED
            return None if borne else Limit(slope, balance.mechanism())
        low, high = (low, slope) if spare < 0 else (slope, high)
        newton = max(slope + spare, 0.0)
        slope = newton if low < newton < high else max((low + high) / 2, 0.0)
    raise SolverError("the statics did not settle on a tipping angle")
