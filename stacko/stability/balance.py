"""Whether contact forces exist that balance every block: the linear programme.

Each corner of each overlap pushes, never pulls, and along gravity. Forces are in the weights of a
nominal block. The unknowns are those pushes, the load on top of each block, and a step of extra
slope. Each block has four equations: its forces, its load, and its moments in x and in y.

Any block may also be helped by a moment, at a great cost. So there is always a solution, even on
a knife edge, and its prices say how the blocks would fall.
"""

from typing import Any, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.stability.arrangement import Arrangement, weights
from stacko.stability.contacts import TABLE, Integers, Points, find_contacts, from_above
from stacko.stability.margins import margin_mm
from stacko.stability.polygons import convex_hull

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
