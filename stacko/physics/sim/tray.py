"""The blocks of one game, stacked square in the loading tray."""

import numpy as np

from stacko.rules import Tower
from stacko.settings import LEVEL, BlockSettings, TableSettings
from stacko.stability.arrangement import Arrangement
from stacko.stability.real_blocks import with_real_blocks


def load_tray(
    tower: Tower, settings: BlockSettings, rng: np.random.Generator, table: TableSettings = LEVEL
) -> Arrangement:
    """A square tower in which each block has its own size and mass."""
    return with_real_blocks(Arrangement.nominal(tower, settings, table), rng)
