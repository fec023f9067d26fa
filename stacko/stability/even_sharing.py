"""One answer where statics has many: the forces between equal blocks on equally stiff contacts."""

import numpy as np

from stacko.array_types import Floats
from stacko.stability.arrangement import Arrangement, weights
from stacko.stability.contacts import TABLE, Contacts, find_contacts, from_above

_FIRMNESS = 1e4  # how much more an error in balance counts than a force does


def evenly_shared(arrangement: Arrangement) -> tuple[Contacts, Floats]:
    """The pairs that overlap, and the force in each in block weights, for a tower that stands.

    Springs at the overlaps' corners store the least energy that balances every block, and none
    can pull. That is a least-squares problem in forces that are not negative.
    """
    from scipy.optimize import nnls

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
    matrix = np.vstack([_FIRMNESS * balance.reshape(-1, len(pairs)), np.eye(len(pairs))])
    forces, _ = nnls(matrix, np.concatenate([_FIRMNESS * wanted.ravel(), np.zeros(len(pairs))]))
    return contacts, np.bincount(pairs, forces).astype(float)
