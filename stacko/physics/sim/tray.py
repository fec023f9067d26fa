"""The blocks of one game, stacked square in the loading tray."""

from collections.abc import Sequence

import numpy as np

from stacko.array_types import Floats
from stacko.rules import Position, Tower
from stacko.rules.blocks import UNLABELLED
from stacko.settings import LEVEL, BlockSettings, TableSettings
from stacko.stability.arrangement import Arrangement, stacked, with_real_blocks


def load_tray(
    tower: Tower, settings: BlockSettings, rng: np.random.Generator, table: TableSettings = LEVEL
) -> Arrangement:
    """A square tower in which each block has its own size and mass."""
    return with_real_blocks(Arrangement.nominal(tower, settings, table), rng)


def square_poses(
    positions: Sequence[Position | None], sizes_mm: Floats, settings: BlockSettings
) -> Floats:
    """These blocks' centres in millimetres and their quaternions. One with no place is on top."""
    top = max(at.layer for at in positions if at)
    places = [at or Position(top + 1, 1) for at in positions]
    layers = [[Position(layer + 1, slot) for slot in range(3)] for layer in range(top + 1)]
    tower = Tower(
        tuple(tuple(UNLABELLED if at in places else None for at in layer) for layer in layers)
    )
    nominal = Arrangement.nominal(tower, settings)
    square = stacked(nominal, sizes_mm[[places.index(at) for at in nominal.positions]])
    rows = [nominal.positions.index(at) for at in places]
    return np.hstack([square.centres_mm, square.quaternions])[rows]
