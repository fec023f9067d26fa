"""The least and greatest load on each block, over all the ways in which a tower can balance."""

import numpy as np

from stacko.array_types import Floats
from stacko.stability.arrangement import Arrangement, weights
from stacko.stability.balance import Balance
from stacko.stability.contacts import find_contacts, from_above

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
