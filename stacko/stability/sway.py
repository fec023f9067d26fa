"""The slowest way in which a tower sways on its contact springs."""

from math import sqrt, tau
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, eigh

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.settings import GRAVITY_M_S2
from stacko.stability.arrangement import Arrangement, weights
from stacko.stability.balance import stands
from stacko.stability.contacts import TABLE
from stacko.stability.polygons import bearing_deg
from stacko.stability.springs import FREEDOMS, Springs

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
        inertia[axis::FREEDOMS, axis::FREEDOMS] += shifts.T @ (masses[:, None] * shifts)

    slowest = [max(len(inertia) - _MODES, 0), len(inertia) - 1]
    try:
        slowness, shapes = eigh(inertia, stiffness, subset_by_index=slowest)
    except LinAlgError:  # some movement meets no resistance
        return _NO_SWAY
    # A squat tower bounces up and down more slowly than it sways, and that is no sway.
    x, y = (masses @ shifts @ shapes[axis::FREEDOMS] for axis in (1, 2))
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
