"""What each block carries on average, and how often nothing, over the blocks' unseen heights."""

import numpy as np

from stacko.array_types import Floats
from stacko.settings import LOOSE_WEIGHTS
from stacko.stability.arrangement import Arrangement
from stacko.stability.real_blocks import with_real_blocks
from stacko.stability.springs import Springs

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
