"""Where a tower's blocks are in space, and each one's own size and mass."""

from dataclasses import dataclass, field, replace
from math import sqrt

import numpy as np

from stacko.array_types import Floats as Floats
from stacko.errors import InputError
from stacko.inputs.spelling import counted
from stacko.measured import MEASURED_COLUMNS, MeasuredBlocks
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


# Real blocks: drawn within their tolerances, or measured.

_TOLERANCE_SIGMAS = 3  # assumed: a factory rejects blocks further than this from nominal
_FEWEST_FOR_A_SPREAD = 5  # assumed
_LEAST_GAP_MM = 0.1  # the least that `blocks.gap_mm` may be


def with_real_blocks(nominal: Arrangement, rng: np.random.Generator) -> Arrangement:
    """The same square tower, in which each block has its own size and mass."""
    drawn = _drawn(nominal.settings, nominal.positions, rng)
    return replace(stacked(nominal, drawn[:, :3].copy()), masses_g=drawn[:, 3].copy())


def stacked(nominal: Arrangement, sizes: Floats) -> Arrangement:
    """Blocks of these sizes, with each layer on the tallest block below and no overlaps."""
    settings, centres = nominal.settings, nominal.centres_mm.copy()
    rows = {position: row for row, position in enumerate(nominal.positions)}
    for (layer, slot), row in rows.items():
        middle = rows.get(Position(layer, 1))
        if slot != 1 and middle is not None:
            needed = (sizes[row, 1] + sizes[middle, 1]) / 2 + _LEAST_GAP_MM
            centres[row, layer % 2] = (slot - 1) * max(needed, settings.pitch_mm)
    layers = np.array([position.layer for position in nominal.positions], dtype=int)
    floor = 0.0
    for layer in range(1, layers.max(initial=0) + 1):
        heights = sizes[layers == layer, 2]
        centres[layers == layer, 2] = floor + heights / 2
        floor += heights.max() if len(heights) else settings.height_mm
    return replace(nominal, centres_mm=centres, sizes_mm=sizes)


def _drawn(
    settings: BlockSettings, positions: tuple[Position, ...], rng: np.random.Generator
) -> Floats:
    """A row of length, width, height and mass for each position."""
    # This order is part of what a seed means.
    columns = {
        column: getattr(settings, column)
        + getattr(settings, MEASURED_COLUMNS[column])
        * rng.standard_normal(len(positions)).clip(-_TOLERANCE_SIGMAS, _TOLERANCE_SIGMAS)
        for column in ("height_mm", "length_mm", "width_mm", "mass_g")
    }
    if settings.measured:
        rows = _dealt(settings.measured, positions, rng)
        for name, got in settings.measured.columns.items():
            dealt = zip(rows, columns[name], strict=True)
            columns[name] = np.array(
                [got[row] if row < len(got) else drawn for row, drawn in dealt]
            )
    return np.column_stack([columns[name] for name in MEASURED_COLUMNS])


def _dealt(
    measured: MeasuredBlocks, positions: tuple[Position, ...], rng: np.random.Generator
) -> list[int]:
    """Which measured block starts at each position. A row past the last is one to draw."""
    where, names = measured.file or "blocks.measured", [str(position) for position in positions]
    if measured.count < min(len(names), _FEWEST_FOR_A_SPREAD):
        raise InputError(
            f"{where} has {counted(measured.count, 'block')}, and the tower needs {len(names)}; "
            f"measure at least {_FEWEST_FOR_A_SPREAD}, so that the rest can be drawn like them"
        )
    placed = {name: row for row, name in enumerate(measured.position or ()) if name}
    if absent := [name for name in placed if name not in names]:
        raise InputError(
            f"{where}, column position: the tower has no block at {absent[0]}; "
            "empty that cell, or change the tower"
        )
    rows = range(max(measured.count, len(names)))
    spare = iter(rng.permutation(sorted({*rows} - {*placed.values()})).tolist())
    return [placed[name] if name in placed else next(spare) for name in names]
