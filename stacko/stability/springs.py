"""One answer where statics has many: rigid blocks on contact springs that push and never pull.

Each block may sink, and lean towards x and towards y, by a little. Forces are in the weights of a
nominal block, and movements in gives: how far one contact point sinks under one such weight.
"""

from math import cos, pi, radians, sqrt, tau
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded, eigh

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.settings import GRAVITY_M_S2, LOOSE_WEIGHTS
from stacko.stability.arrangement import Arrangement, weights, with_real_blocks
from stacko.stability.balance import stands
from stacko.stability.contacts import (
    TABLE,
    Contacts,
    Points,
    bearing_deg,
    convex_hull,
    find_contacts,
    from_above,
)
from stacko.stability.give import give_um

_FREEDOMS = 3  # of a block: how far it sinks, and a point one length out along x and along y
_BALANCED = 1e-6
_COMPLEMENTARY = 1e-11  # the mean of each force times its gap, one of which should be nothing
_NOTHING = 1e-8  # a smaller force, across a gap, is what the method leaves of 0
_REGULARISATION = 1e-10  # keeps the equations solvable on a knife edge
# Predictor-corrector steps can go round in a circle, so plain ones take over after so many.
_CORRECTED_STEPS, _MOST_STEPS = 25, 200
_CENTRING = 0.3
_SHORT_OF_ZERO = 0.995


class Springs:
    """A spring at each corner of each overlap, for a tower that stands."""

    def __init__(self, arrangement: Arrangement) -> None:
        self.arrangement = arrangement
        self.give_mm = give_um(arrangement.tower(), arrangement.settings) / 1000
        self.contacts = contacts = find_contacts(arrangement)
        corners = [np.array(convex_hull(points)) for points in contacts.points]
        self.pairs = np.repeat(np.arange(len(corners)), list(map(len, corners)))
        self.upper, self.lower = contacts.upper[self.pairs], contacts.lower[self.pairs]
        self.stiffnesses = np.concatenate(list(map(_corner_shares, corners)))
        self.weights = weights(arrangement) * cos(radians(arrangement.table.tilt_deg))

        points, count = np.concatenate(corners), len(arrangement.positions)
        # With the unknowns in the order of the layers, their equations form a narrow band.
        self.ranks = np.argsort(np.argsort(contacts.layers, kind="stable"))
        effects = np.zeros((len(points), count, _FREEDOMS))
        for rows, sign in ((self.upper, 1), (self.lower, -1)):
            # On a tilted table every force is taken to be plumb, as the weights are.
            leans = sign * arrangement.table.slope * arrangement.sizes_mm[rows, 2] / 2
            levers = points - from_above(arrangement.centres_mm)[rows] - leans
            levers /= arrangement.settings.length_mm
            effect = sign * np.column_stack([np.ones(len(points)), levers.real, levers.imag])
            effects[rows != TABLE, self.ranks[rows[rows != TABLE]]] = effect[rows != TABLE]
        # How much each spring is squeezed by each movement.
        self.squeezes = sparse.csr_array(effects.reshape(len(points), -1))

    def forces(self, heights_mm: Floats | None = None, tolerance: float = _COMPLEMENTARY) -> Floats:
        """The force in each spring: a row for each row of blocks' heights, by default their own."""
        heights = self.arrangement.sizes_mm[None, :, 2] if heights_mm is None else heights_mm
        layers = self.contacts.layers
        # Each layer starts on the tallest block below it.
        tallest = np.zeros((layers.max() + 1, len(heights)))
        np.maximum.at(tallest, layers, heights.T)
        short = (
            np.column_stack([tallest[layers].T - heights, np.zeros(len(heights))]) / self.give_mm
        )
        wanted = np.zeros((len(layers), _FREEDOMS))
        wanted[self.ranks, 0] = self.weights
        gaps = short[:, self.lower]
        return least_energy_forces(self.squeezes, self.stiffnesses, gaps, wanted.ravel(), tolerance)

    def loads(self, forces: Floats) -> Floats:
        """The load on top of each block, for each row of forces."""
        return np.asarray(forces @ (self.lower[:, None] == np.arange(len(self.weights))))


def evenly_shared(arrangement: Arrangement) -> tuple[Contacts, Floats]:
    """The pairs that overlap, and the force in each in block weights, for a tower that stands."""
    springs = Springs(arrangement)
    return springs.contacts, np.bincount(springs.pairs, springs.forces()[0]).astype(float)


def _corner_shares(corners: Points) -> Floats:
    """The engines give any overlap four contact points. A corner counts for its right angles."""
    if len(corners) < 3:
        return np.full(len(corners), 4 / len(corners))
    edges = np.diff(corners, append=corners[0], prepend=corners[-1])
    return np.maximum(np.abs(np.angle(edges[1:] / edges[:-1])) / (pi / 2), 1e-3)


def least_energy_forces(
    squeezes: sparse.csr_array,
    stiffnesses: Floats,
    gaps: Floats,
    wanted: Floats,
    tolerance: float = _COMPLEMENTARY,
) -> Floats:
    """For each row of gaps: the springs' forces, for which `forces @ squeezes` is `wanted`.

    A spring pushes once it is squeezed by more than its gap. This is Mehrotra's interior-point
    method, which needs about as few steps whichever springs touch, so all the towers go together.
    """
    solve, lifts = _BandedEquations(squeezes), squeezes.T.tocsr()
    # Within, each tower is a column: that is the quick way for a sparse product.
    gaps, gives, totals = np.ascontiguousarray(gaps.T), 1 / stiffnesses[:, None], wanted[:, None]
    forces = np.full(gaps.shape, max(np.abs(wanted).sum() / 8, 1))
    clear = gaps + forces  # what is left of each gap
    misfit = clear - gaps - forces * gives  # with the blocks' movements; each step leaves a share
    for step in range(_MOST_STEPS):
        unbalanced, products = totals - lifts @ forces, forces * clear
        complementarity = products.mean(axis=0)
        worst = np.maximum(np.abs(unbalanced).max(axis=0), np.abs(misfit).max(axis=0))
        going = (worst > _BALANCED) | (complementarity > tolerance)
        if not going.any():
            return np.where(forces > np.minimum(clear, _NOTHING), forces, 0.0).T
        slack = clear / forces
        firmness, corrected = 1 / (gives + slack), step < _CORRECTED_STEPS
        change = -clear if corrected else _CENTRING * complementarity / forces - clear
        solve.factorise(firmness)
        for predicting in (True, False) if corrected else (False,):
            free = firmness * (misfit + change)
            push = free + firmness * (squeezes @ solve(unbalanced - lifts @ free))
            widen = change - slack * push
            overshoot = -np.minimum((push / forces).min(axis=0), (widen / clear).min(axis=0))
            share = going * _SHORT_OF_ZERO / np.maximum(overshoot, _SHORT_OF_ZERO)
            if predicting:  # aim as near to 0 as the predictor got, and allow for its curve
                curve = push * widen
                reached = (1 - share) * complementarity + share**2 * curve.mean(axis=0)
                change = (
                    np.maximum(reached**3 / complementarity**2, tolerance / 10) - curve
                ) / forces - clear
        forces, clear, misfit = forces + share * push, clear + share * widen, (1 - share) * misfit
    raise SolverError("the forces between the blocks could not be found")


class _BandedEquations:
    """The stiffness matrices of many towers, end to end in one band."""

    def __init__(self, squeezes: sparse.csr_array) -> None:
        count, columns = squeezes.shape[1], squeezes.tocsc()
        pattern = (abs(columns).T @ abs(columns)).tocoo()
        below = pattern.row >= pattern.col
        row, column = pattern.row[below], pattern.col[below]
        self._width = int((row - column).max()) + 1
        products = (columns[:, row] * columns[:, column]).tocoo()
        places = (column * self._width + row - column)[products.col]
        shape = (count * self._width, squeezes.shape[0])
        self._parts = sparse.csr_array((products.data, (places, products.row)), shape)

    def factorise(self, stiffnesses: Floats) -> None:
        band = (self._parts @ stiffnesses).T.reshape(-1, self._width).T
        band[0] += _REGULARISATION
        self._factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)

    def __call__(self, forces: Floats) -> Floats:
        moves = cho_solve_banded((self._factor, True), forces.T.ravel(), check_finite=False)
        return np.ascontiguousarray(moves.reshape(-1, len(forces)).T)


# What each block carries on average, and how often nothing, over the blocks' unseen heights.

# A load depends most on the three heights in its own layer. This lattice of Korobov's spreads
# them so evenly that it does the work of several times as many random draws.
_DRAWS, _LATTICE = 101, np.array([1, 40, 40**2])
_ROUGH = 1e-6  # far finer than the mean of so few draws, and a quarter quicker than exact
_SETS = 20  # of blocks, drawn to learn how their heights are spread


def likely_loads(arrangement: Arrangement, *, heights_known: bool) -> tuple[Floats, Floats]:
    """Each block's mean load in block weights, and its chance of being loose."""
    springs = Springs(arrangement)
    forces = springs.forces() if heights_known else springs.forces(_heights_mm(arrangement), _ROUGH)
    loads = springs.loads(forces)
    return loads.mean(axis=0), (loads < LOOSE_WEIGHTS).mean(axis=0)


def _heights_mm(arrangement: Arrangement) -> Floats:
    """A row of the blocks' heights for each draw. They are the same at every call."""
    rng = np.random.default_rng(0)
    sets = np.array([with_real_blocks(arrangement, rng).sizes_mm[:, 2] for _ in range(_SETS)])
    varies = np.ptp(sets, axis=0) > 0  # a measured block may have a place of its own
    if not varies.any():
        return sets[:1]
    layers, slots = np.array(arrangement.positions).T
    orders = np.array([rng.permutation(_DRAWS) for _ in range(layers.max())])
    draws = orders[layers - 1].T
    # Each draw is also taken in a mirror, so that neither side of a layer is favoured.
    ranks = np.vstack([draws * _LATTICE[s] + _DRAWS // 3 * s for s in (slots, 2 - slots)]) % _DRAWS
    spread = np.quantile(sets[:, varies], (np.arange(_DRAWS) + 0.5) / _DRAWS)
    return np.asarray(np.where(varies, spread[ranks], sets[0]))


# The slowest way in which a tower sways on its springs.

_MODES = 6  # the slowest so many are looked at
_LEAST_SIDEWAYS = 0.1  # the mass that a sway moves sideways, as a share of the most that any does


class Mode(NamedTuple):
    frequency_hz: float  # 0 if the tower does not stand, or its weight buckles it
    direction_deg: float  # the line that it sways along, from 0 up to 180


_NO_SWAY = Mode(0.0, 0.0)


def lowest_mode(arrangement: Arrangement) -> Mode:
    """For a sway so small that no block slides, and no contact opens or closes."""
    springs = Springs(arrangement)
    try:
        forces = springs.forces()[0]
    except SolverError:
        if stands(arrangement):
            raise
        return _NO_SWAY
    order = np.argsort(springs.ranks)
    length_mm, masses = arrangement.settings.length_mm, weights(arrangement)[order]
    lengths, widths, heights = arrangement.sizes_mm[order].T / length_mm

    touching = sparse.diags_array(springs.stiffnesses * (forces > 0))
    stiffness = (springs.squeezes.T @ touching @ springs.squeezes).toarray()
    # A block that leans carries its load, and half its weight, off to that side.
    carried = (springs.loads(forces) + springs.weights / 2)[order]
    toppling = carried * heights * springs.give_mm / length_mm
    stiffness -= np.diag(np.outer(toppling, [0, 1, 1]).ravel())

    _, _, z, w = arrangement.quaternions[order].T
    along_x = (w * w - z * z) ** 2  # the square of the cosine of each block's heading
    spans = [share * lengths**2 + (1 - share) * widths**2 for share in (along_x, 1 - along_x)]
    own = np.column_stack([masses, *(masses * (span + heights**2) / 12 for span in spans)])
    inertia, shifts = np.diag(own.ravel()), _shifts(springs, forces, heights)
    for axis in (1, 2):
        inertia[axis::_FREEDOMS, axis::_FREEDOMS] += shifts.T @ (masses[:, None] * shifts)

    slowest = [max(len(inertia) - _MODES, 0), len(inertia) - 1]
    try:
        slowness, shapes = eigh(inertia, stiffness, subset_by_index=slowest)
    except LinAlgError:  # some movement meets no resistance
        return _NO_SWAY
    # A squat tower bounces up and down more slowly than it sways, and that is no sway.
    x, y = (masses @ shifts @ shapes[axis::_FREEDOMS] for axis in (1, 2))
    sideways = (x**2 + y**2) / (masses.sum() * slowness)
    mode = np.flatnonzero(sideways >= _LEAST_SIDEWAYS * sideways.max())[-1]
    frequency_hz = sqrt(1000 * GRAVITY_M_S2 / springs.give_mm / slowness[mode]) / tau
    return Mode(frequency_hz, bearing_deg(complex(x[mode], y[mode])) % 180)


def _shifts(springs: Springs, forces: Floats, heights: Floats) -> Floats:
    """How far each block goes sideways as each leans. It follows the blocks that bear it."""
    count, on_block = len(heights), springs.lower != TABLE
    borne = np.zeros((count, count))
    upper, lower = springs.ranks[springs.upper], springs.ranks[springs.lower]
    np.add.at(borne, (upper[on_block], lower[on_block]), forces[on_block])
    borne /= np.bincount(upper, forces)[:, None]
    tops = np.linalg.solve(np.eye(count) - borne, np.diag(heights))
    return tops - np.diag(heights) / 2
