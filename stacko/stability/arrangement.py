"""Where a tower's blocks are in space."""

from dataclasses import dataclass, field, replace
from math import sqrt

import numpy as np

from stacko.array_types import Floats as Floats
from stacko.rules import Block, Position, Tower
from stacko.settings import LEVEL, BlockSettings, TableSettings

_ALONG_X = (0.0, 0.0, 0.0, 1.0)
_ALONG_Y = (0.0, 0.0, sqrt(0.5), sqrt(0.5))


def slot_centre_mm(position: Position, settings: BlockSettings) -> tuple[float, float]:
    """The x and y of a slot in a square tower. Odd layers lie along x."""
    across = (position.slot - 1) * settings.pitch_mm
    return (0.0, across) if position.layer % 2 else (across, 0.0)


def weights(arrangement: "Arrangement") -> Floats:
    """Each block's weight, in the weights of a nominal block."""
    return arrangement.masses_g / arrangement.settings.mass_g


@dataclass(frozen=True, eq=False)
class Arrangement:
    """The poses, sizes and masses of the blocks in a tower, one row for each block.

    The origin is on the table under the middle of the tower, and z points straight out of it,
    however it is tilted. A block's own axes are its length, width and height. Without `masses_g`,
    each has the mass in `settings`.
    """

    positions: tuple[Position, ...]
    blocks: tuple[Block, ...]
    centres_mm: Floats  # (n, 3)
    quaternions: Floats  # (n, 4), as x, y, z, w
    sizes_mm: Floats  # (n, 3)
    settings: BlockSettings
    masses_g: Floats = field(default_factory=lambda: np.empty(0))  # (n,)
    table: TableSettings = LEVEL

    def __post_init__(self) -> None:
        if not len(self.masses_g):
            nominal = np.full(len(self.positions), float(self.settings.mass_g))
            object.__setattr__(self, "masses_g", nominal)

    @classmethod
    def nominal(
        cls, tower: Tower, settings: BlockSettings | None = None, table: TableSettings = LEVEL
    ) -> "Arrangement":
        """`tower` built perfectly square on `table`, every block of the size in `settings`."""
        settings = settings or BlockSettings()
        cells = dict(tower.items())
        centres = [
            (*slot_centre_mm(position, settings), (position.layer - 0.5) * settings.height_mm)
            for position in cells
        ]
        quaternions = [_ALONG_X if position.layer % 2 else _ALONG_Y for position in cells]
        size = (settings.length_mm, settings.width_mm, settings.height_mm)
        return cls(
            positions=tuple(cells),
            blocks=tuple(cells.values()),
            centres_mm=np.array(centres, dtype=float).reshape(-1, 3),
            quaternions=np.array(quaternions, dtype=float).reshape(-1, 4),
            sizes_mm=np.tile(size, (len(cells), 1)).astype(float),
            settings=settings,
            table=table,
        )

    def tower(self) -> Tower:
        """Which block lies where, with no poses."""
        cells = dict(zip(self.positions, self.blocks, strict=True))
        numbers = range(1, max((position.layer for position in cells), default=0) + 1)
        return Tower(
            tuple(tuple(cells.get(Position(layer, slot)) for slot in range(3)) for layer in numbers)
        )

    def without(self, position: Position) -> "Arrangement":
        """All the blocks but the one at `position`, each where it is now."""
        row = self.positions.index(position)
        kept = np.arange(len(self.positions)) != row
        return replace(
            self,
            positions=self.positions[:row] + self.positions[row + 1 :],
            blocks=self.blocks[:row] + self.blocks[row + 1 :],
            centres_mm=self.centres_mm[kept],
            quaternions=self.quaternions[kept],
            sizes_mm=self.sizes_mm[kept],
            masses_g=self.masses_g[kept],
        )
