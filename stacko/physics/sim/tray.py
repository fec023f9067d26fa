"""The blocks of one game, stacked square in the loading tray."""

import numpy as np

from stacko.rules import Tower
from stacko.settings import BlockSettings
from stacko.stability.arrangement import Arrangement

_TOLERANCE_SIGMAS = 3  # assumed: a factory rejects blocks further than this from nominal


def load_tray(tower: Tower, settings: BlockSettings, rng: np.random.Generator) -> Arrangement:
    """A square tower of blocks with drawn heights, each layer on the tallest block below."""
    nominal = Arrangement.nominal(tower, settings)
    layers = np.array([position.layer for position in nominal.positions])
    sizes, centres = nominal.sizes_mm.copy(), nominal.centres_mm.copy()
    draws = rng.standard_normal(len(layers)).clip(-_TOLERANCE_SIGMAS, _TOLERANCE_SIGMAS)
    sizes[:, 2] += settings.height_sd_mm * draws
    floor = 0.0
    for layer in range(1, tower.height + 1):
        heights = sizes[layers == layer, 2]
        centres[layers == layer, 2] = floor + heights / 2
        floor += heights.max() if len(heights) else settings.height_mm
    return Arrangement(
        nominal.positions, nominal.blocks, centres, nominal.quaternions, sizes, settings
    )
