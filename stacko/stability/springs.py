"""One answer where statics has many: rigid blocks on contact springs that push and never pull.

Each block may sink, and lean towards x and towards y, by a little. Forces are in the weights of a
nominal block, and movements in gives: how far one contact point sinks under one such weight.
"""

from math import cos, pi, radians

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.stability.arrangement import Arrangement, weights
from stacko.stability.contacts import TABLE, Contacts, Points, find_contacts, from_above
from stacko.stability.give import give_um
from stacko.stability.polygons import convex_hull

FREEDOMS = 3  # of a block: how far it sinks, and how far a point one length out sinks along x and y
_BALANCED = 1e-6
_DECIDED = 1e-11  # the mean of each force times its gap, one of which should be nothing
_NOTHING = 1e-8  # a smaller force, across a gap, is what the method leaves of 0
_STEADYING = 1e-10  # keeps the equations solvable on a knife edge
_BOLD_STEPS, _MOST_STEPS = 25, 200  # the bold ones can go round in a circle, and plain ones do not
_PLAIN_AIM = 0.3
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
        effects = np.zeros((len(points), count, FREEDOMS))
        for rows, sign in ((self.upper, 1), (self.lower, -1)):
            # On a tilted table every force is taken to be plumb, as the weights are.
            leans = sign * arrangement.table.slope * arrangement.sizes_mm[rows, 2] / 2
            levers = points - from_above(arrangement.centres_mm)[rows] - leans
            levers /= arrangement.settings.length_mm
            effect = sign * np.column_stack([np.ones(len(points)), levers.real, levers.imag])
            effects[rows != TABLE, self.ranks[rows[rows != TABLE]]] = effect[rows != TABLE]
        # How much each spring is squeezed by each movement.
        self.squeezes = sparse.csr_array(effects.reshape(len(points), -1))

    def forces(self, heights_mm: Floats | None = None, decided: float = _DECIDED) -> Floats:
        """The force in each spring: a row for each row of blocks' heights, by default their own."""
        heights = self.arrangement.sizes_mm[None, :, 2] if heights_mm is None else heights_mm
        layers = self.contacts.layers
        # Each layer starts on the tallest block below it.
        tallest = np.zeros((layers.max() + 1, len(heights)))
        np.maximum.at(tallest, layers, heights.T)
        short = (
            np.column_stack([tallest[layers].T - heights, np.zeros(len(heights))]) / self.give_mm
        )
        wanted = np.zeros((len(layers), FREEDOMS))
        wanted[self.ranks, 0] = self.weights
        gaps = short[:, self.lower]
        return least_energy_forces(self.squeezes, self.stiffnesses, gaps, wanted.ravel(), decided)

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
    decided: float = _DECIDED,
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
        doubt = products.mean(axis=0)
        worst = np.maximum(np.abs(unbalanced).max(axis=0), np.abs(misfit).max(axis=0))
        going = (worst > _BALANCED) | (doubt > decided)
        if not going.any():
            return np.where(forces > np.minimum(clear, _NOTHING), forces, 0.0).T
        slack = clear / forces
        firmness, bold = 1 / (gives + slack), step < _BOLD_STEPS
        change = -clear if bold else _PLAIN_AIM * doubt / forces - clear
        solve.factorise(firmness)
        for is_trial in (True, False) if bold else (False,):
            free = firmness * (misfit + change)
            push = free + firmness * (squeezes @ solve(unbalanced - lifts @ free))
            widen = change - slack * push
            overshoot = -np.minimum((push / forces).min(axis=0), (widen / clear).min(axis=0))
            share = going * _SHORT_OF_ZERO / np.maximum(overshoot, _SHORT_OF_ZERO)
            if is_trial:  # aim as near to 0 as the trial step got, and allow for its curve
                curve = push * widen
                reached = (1 - share) * doubt + share**2 * curve.mean(axis=0)
                change = (np.maximum(reached**3 / doubt**2, decided / 10) - curve) / forces - clear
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
        band[0] += _STEADYING
        self._factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)

    def __call__(self, forces: Floats) -> Floats:
        moves = cho_solve_banded((self._factor, True), forces.T.ravel(), check_finite=False)
        return np.ascontiguousarray(moves.reshape(-1, len(forces)).T)
