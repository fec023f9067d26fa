"""One answer where statics has many: the forces between equal blocks on equally stiff contacts."""

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.stability.arrangement import Arrangement, weights
from stacko.stability.contacts import TABLE, Contacts, find_contacts, from_above

_SLACK = 1e-8  # how much a force counts beside an error in balance, both squared
_BALANCED = 1e-7  # in block weights
_MOST_STEPS = 1000


def evenly_shared(arrangement: Arrangement) -> tuple[Contacts, Floats]:
    """The pairs that overlap, and the force in each in block weights, for a tower that stands.

    Springs at the overlaps' corners store the least energy that balances every block, and none
    can pull. That is a least-squares problem in forces that are not negative.
    """
    contacts = find_contacts(arrangement)
    corners = [np.unique(points.round(6)) for points in contacts.points]
    pairs = np.repeat(np.arange(len(corners)), list(map(len, corners)))
    points, columns = np.concatenate(corners), np.arange(len(pairs))
    length_mm, loads = arrangement.settings.length_mm, weights(arrangement)
    centres = from_above(arrangement.centres_mm)
    balance, wanted = np.zeros((len(loads), 3, len(pairs))), np.zeros((len(loads), 3))
    for rows, sign in ((contacts.upper[pairs], 1), (contacts.lower[pairs], -1)):
        on_block = rows != TABLE
        # On a tilted table every force is taken to be plumb, as the weights are.
        leans = sign * arrangement.table.slope * arrangement.sizes_mm[rows, 2] / 2
        levers = (points - centres[rows] - leans) / length_mm
        effects = sign * np.column_stack([np.ones(len(pairs)), levers.real, levers.imag])
        balance[rows[on_block], :, columns[on_block]] = effects[on_block]
    wanted[:, 0] = loads * np.cos(np.radians(arrangement.table.tilt_deg))
    forces = least_forces(balance.reshape(-1, len(pairs)), wanted.ravel())
    return contacts, np.bincount(pairs, forces).astype(float)


def least_forces(balance: Floats, wanted: Floats) -> Floats:
    """The forces, none negative and least in squares, for which `balance @ forces` is `wanted`.

    The unknowns are how far the blocks sink and turn, and the method is Newton's on their energy.
    scipy's `nnls` finds the same forces, but it is dense, and takes minutes on a tall tower.
    """
    from scipy import sparse
    from scipy.optimize import brentq
    from scipy.sparse.linalg import spsolve

    springs, slack = sparse.csc_array(balance), _SLACK * sparse.eye_array(len(wanted))

    def unbalanced(sinking: Floats) -> Floats:
        return np.asarray(wanted - springs @ (springs.T @ sinking).clip(min=0) - _SLACK * sinking)

    def slope(share: float, start: Floats, step: Floats) -> float:
        return float(unbalanced(start + share * step) @ step)

    sinking = np.zeros(len(wanted))
    for _ in range(_MOST_STEPS):
        squeezes, left = springs.T @ sinking, unbalanced(sinking)
        if np.abs(left).max() < _BALANCED:
            return np.asarray(squeezes.clip(min=0))
        touching = springs[:, squeezes >= 0]
        step = spsolve((touching @ touching.T + slack).tocsc(), left)
        # A step ends where the energy is least, which may be at a spring that it brings into touch.
        overshoots = slope(1, sinking, step) < 0
        sinking += step * (brentq(slope, 0, 1, (sinking, step), xtol=1e-18) if overshoots else 1)
    raise SolverError("the forces between the blocks could not be found")
