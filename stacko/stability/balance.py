"""The linear programme of contact forces: whether a tower stands, what tips it, and its loads.

Each corner of each overlap pushes, never pulls, and along gravity. Forces are in the weights of a
nominal block. The unknowns are those pushes, the load on top of each block, and a step of extra
slope. Each block has four equations: its forces, its load, and its moments in x and in y.

Any block may also be helped by a moment, at a great cost. So there is always a solution, even on
a knife edge, and its prices say how the blocks would fall.
"""

from cmath import phase, rect
from math import cos, tau
from typing import Any, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.stability.arrangement import Arrangement, weights
from stacko.stability.contacts import (
    TABLE,
    Integers,
    Points,
    convex_hull,
    find_contacts,
    from_above,
)
from stacko.stability.margins import margin_mm

_FORCE, _LOAD, _MOMENT_X, _MOMENT_Y = _EQUATIONS = range(4)
_PRIMAL_SIMPLEX, _DUAL_SIMPLEX, _DEVEX = 4, 1, 1
_HELP_COST = 1e3
_KNIFE_EDGE_MM = 1e-6  # a smaller overhang is rounding
_STILL = 1e-6  # a block that turns this much less than the fastest is not moving


def stands(arrangement: Arrangement) -> bool:
    """Whether the blocks of `arrangement` can be in static balance. On a knife edge they can."""
    return margin_mm(arrangement) >= 0 and Balance(arrangement).solve_level()


class Mechanism(NamedTuple):
    """A way to fall."""

    rows: Integers  # the blocks that move
    direction: complex  # a unit step downhill


class Balance:
    """The programme for one arrangement whose blocks all rest on something.

    Each solve starts from the answer to the last.
    """

    def __init__(self, arrangement: Arrangement) -> None:
        import highspy  # here, so that games which need only margins never load it

        self._highspy: Any = highspy
        self._solver = self._highspy.Highs()
        self._set(output_flag=False, presolve="off", threads=1)
        self._set(simplex_dual_edge_weight_strategy=_DEVEX)
        self._heights_mm = arrangement.sizes_mm[:, 2]
        self._weights = weights(arrangement)
        self._table_slope = arrangement.table.slope
        self._count = len(arrangement.positions)
        pushes = _push_entries(arrangement)
        self._first_help = int(pushes[0, -1]) + 1
        self._fixed = np.concatenate([pushes, _help_entries(self._first_help, self._count)], axis=1)
        self._first_load = int(self._fixed[0, -1]) + 1
        self._step = self._first_load + self._count
        self.loads: Floats = np.zeros(self._count)  # in the last solution

    def solve_level(self) -> bool:
        """Whether the blocks can balance with no help, on the table as it is."""
        self._pose(0j, 0j, 0, 0)
        return self._run(_DUAL_SIMPLEX) / _HELP_COST <= _KNIFE_EDGE_MM * self._count

    def spare_slope(self, direction: complex, slope: float, most: float) -> float:
        """How much steeper than `slope` the table can be, up to `most`; negative if less steep.

        The answer is exact when it is 0, and otherwise one step of Newton's method.
        """
        self._pose(slope * direction, direction, -np.inf, most)
        return -self._run(_DUAL_SIMPLEX)

    def press(self, factors: Floats) -> Floats:
        """After `solve_level`: the loads whose sum with these factors is greatest."""
        columns = np.arange(self._first_load, self._step, dtype=np.int32)
        self._solver.changeColsCost(self._count, columns, -factors)
        self._run(_PRIMAL_SIMPLEX)
        return self.loads

    def mechanism(self) -> Mechanism:
        """What limited the last solve. The prices of the moment equations are rates of turn."""
        prices = np.reshape(self._solver.getSolution().row_dual, (-1, len(_EQUATIONS)))
        turns = prices[:, _MOMENT_X] + 1j * prices[:, _MOMENT_Y]
        rates = abs(turns) + abs(prices[:, _FORCE]) / self._heights_mm
        downhill = complex(turns @ self._levers())
        return Mechanism(
            np.flatnonzero(rates > _STILL * rates.max()),
            downhill / abs(downhill) if downhill else 1 + 0j,
        )

    def _levers(self) -> Floats:
        """The moment on each block for each unit of slope, from its load and its own weight."""
        return self._heights_mm * (self.loads + self._weights / 2)

    def _pose(self, slope: complex, direction: complex, least: float, most: float) -> None:
        """Load the programme for a slope beyond the table's own, to maximise a further step."""
        slope += self._table_slope
        blocks, ones = np.arange(self._count), np.ones(self._count)
        loads = _entries(self._first_load + blocks, blocks, -ones, -ones, -slope * self._heights_mm)
        step_column = np.full(self._count, self._step)
        step = _entries(step_column, blocks, 0 * ones, 0 * ones, -direction * self._levers())
        columns, rows, values = np.concatenate([self._fixed, loads, step], axis=1)
        own_moments = np.asarray(slope * self._heights_mm / 2 * self._weights, dtype=complex)
        totals = _by_equation(self._weights, 0 * ones, own_moments).ravel()
        cost, lower, upper = np.zeros((3, self._step + 1))
        cost[self._first_help : self._first_load], upper[:] = _HELP_COST, np.inf
        cost[-1], lower[-1], upper[-1] = -1, least, most

        programme = self._highspy.HighsLp()
        programme.num_col_, programme.num_row_ = len(cost), len(totals)
        programme.col_cost_, programme.col_lower_, programme.col_upper_ = cost, lower, upper
        programme.row_lower_ = programme.row_upper_ = totals
        matrix = programme.a_matrix_
        matrix.start_ = np.searchsorted(columns, np.arange(len(cost) + 1)).tolist()
        matrix.index_, matrix.value_ = rows.astype(int).tolist(), values.tolist()
        basis = self._solver.getBasis()
        self._solver.passModel(programme)
        if basis.valid:
            self._solver.setBasis(basis)

    def _run(self, simplex: int) -> float:
        """Solve, keep the loads, and return the least cost."""
        for strategy in (simplex, _DUAL_SIMPLEX, _PRIMAL_SIMPLEX):
            self._set(simplex_strategy=strategy)
            self._solver.run()
            status = self._solver.getModelStatus()
            if status == self._highspy.HighsModelStatus.kOptimal:
                solution = self._solver.getSolution().col_value
                self.loads = np.array(solution[self._first_load : self._step])
                return float(self._solver.getObjectiveValue())
            self._solver.clearSolver()  # the last answer was a bad start: try from nothing
            self._set(threads=0)  # or other code has already chosen HiGHS's number of threads
        raise SolverError(f"the statics failed: {self._solver.modelStatusToString(status)}")

    def _set(self, **options: object) -> None:
        for name, value in options.items():
            self._solver.setOptionValue(name, value)


def _help_entries(first_column: int, count: int) -> Floats:
    """The matrix entries of a helping moment on each block, each way about x and y."""
    moments = np.tile([1, -1, 1j, -1j], count)
    blocks, none = np.repeat(np.arange(count), 4), np.zeros(len(moments))
    return _entries(first_column + np.arange(len(moments)), blocks, none, none, moments)


def _push_entries(arrangement: Arrangement) -> Floats:
    """The matrix entries of every corner of every overlap, in the order of their columns."""
    contacts = find_contacts(arrangement)
    hulls = [convex_hull(points) for points in contacts.points]
    points = np.array([point for hull in hulls for point in hull], dtype=complex)
    pairs = np.repeat(np.arange(len(hulls)), [len(hull) for hull in hulls])
    upper, lower = contacts.upper[pairs], contacts.lower[pairs]
    centres, columns = from_above(arrangement.centres_mm), np.arange(len(points))
    ones = np.ones(len(points))
    lifting = _entries(columns, upper, ones, 0 * ones, points - centres[upper])
    pressing = _entries(columns, lower, 0 * ones, ones, centres[lower] - points)
    entries = np.concatenate(
        [lifting, pressing[:, pressing[1] // len(_EQUATIONS) != TABLE]], axis=1
    )
    return entries[:, np.argsort(entries[0], kind="stable")]


def _by_equation(force: Floats, load: Floats, moment: Points) -> Floats:
    return np.column_stack([force, load, moment.real, moment.imag])


def _entries(
    columns: Integers, blocks: Integers, force: Floats, load: Floats, moment: Points
) -> Floats:
    """Column, row and value of what each column adds to the equations of its block."""
    values = _by_equation(force, load, moment)
    which, equation = np.nonzero(abs(values) > 1e-8)
    rows = len(_EQUATIONS) * blocks[which] + equation
    return np.array([columns[which], rows, values[which, equation]])


# The least tilt of the table, in any direction, that tips some part of a tower.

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


# The least and greatest load on each block, over all the ways in which a tower can balance.

_SAME_LOAD = 1e-6  # block weights


def load_ranges(arrangement: Arrangement) -> tuple[Floats, Floats]:
    """The weight on top of each block, in block weights, for a tower that stands.

    One programme presses a whole slot of the tower at once. That settles each block that reaches
    the bound set by its own layer, and only the others need a programme each.
    """
    balance = Balance(arrangement)
    balance.solve_level()
    lower, upper = _layer_bounds(arrangement)
    least, greatest = balance.loads, balance.loads
    slots = np.array([position.slot for position in arrangement.positions])
    odd = np.array([position.layer % 2 == 1 for position in arrangement.positions])
    groups = [slots == slot for slot in range(3)]
    groups += [group & (odd == parity) for parity in (True, False) for group in groups]
    for group in [*groups, *np.eye(len(slots), dtype=bool)]:
        for sign in (1.0, -1.0):
            unsettled = group & ((upper - greatest if sign > 0 else least - lower) > _SAME_LOAD)
            if unsettled.any():
                loads = balance.press(sign * unsettled)
                least, greatest = np.minimum(least, loads), np.maximum(greatest, loads)
    return np.maximum(least, 0), np.maximum(greatest, 0)


def _layer_bounds(arrangement: Arrangement) -> tuple[Floats, Floats]:
    """Bounds on each load from one condition: its layer balances what is above, across itself."""
    contacts = find_contacts(arrangement)
    centres, heights = from_above(arrangement.centres_mm), arrangement.centres_mm[:, 2]
    lower, upper = np.zeros((2, len(centres)))
    for layer in range(1, contacts.layers.max()):
        above = (contacts.layers > layer) * weights(arrangement)
        across = -1j if layer % 2 else 1
        resting = contacts.layers == layer + 1
        floor = (heights - arrangement.sizes_mm[:, 2] / 2)[resting].mean()
        plumb = np.average(centres + arrangement.table.slope * (heights - floor), weights=above)
        offsets = ((contacts.points - plumb) * across).real
        rows = set(contacts.lower[contacts.layers[contacts.upper] == layer + 1].tolist())
        tops = {row: offsets[contacts.lower == row] for row in rows}
        spans = {row: (top.min(), top.max()) for row, top in tops.items()}
        for row in rows:
            shares = _share_bounds(spans[row], [spans[other] for other in rows if other != row])
            lower[row], upper[row] = np.array(shares) * above.sum()
    return lower, upper


def _share_bounds(
    own: tuple[float, float], others: list[tuple[float, float]]
) -> tuple[float, float]:
    """The shares of a weight at 0 that one span can take, while the other spans take the rest."""
    if not others:
        return 1.0, 1.0
    least, greatest = 0.0, 1.0
    lowest, highest = min(span[0] for span in others), max(span[1] for span in others)
    for mine, theirs in ((-own[0], -lowest), (own[1], highest)):
        # The pushes must be able to centre on 0: share * mine + (1 - share) * theirs >= 0.
        if mine < 0 <= theirs:
            greatest = min(greatest, theirs / (theirs - mine))
        elif theirs < 0 <= mine:
            least = max(least, theirs / (theirs - mine))
    return least, greatest
