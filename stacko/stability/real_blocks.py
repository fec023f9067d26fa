"""Each block's own size and mass, drawn or measured, and a square tower of such blocks."""

from dataclasses import replace

import numpy as np

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.inputs.spelling import counted
from stacko.measured import MEASURED_COLUMNS, MeasuredBlocks
from stacko.rules import Position
from stacko.settings import BlockSettings
from stacko.stability.arrangement import Arrangement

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
    if strays := [name for name in placed if name not in names]:
        raise InputError(
            f"{where}, column position: the tower has no block at {strays[0]}; "
            "empty that cell, or change the tower"
        )
    rows = range(max(measured.count, len(names)))
    spare = iter(rng.permutation(sorted({*rows} - {*placed.values()})).tolist())
    return [placed[name] if name in placed else next(spare) for name in names]
