"""The plot of a tower's stability through a game."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stacko.errors import InputError
from stacko.game import Record
from stacko.inputs.arguments import checked

_LINE = "#2F5F8F"
_MEASURES = {
    "margin_mm": "margin (mm)",
    "tip_angle_deg": "tipping angle (°)",
    "frequency_hz": "frequency (Hz)",
}


@checked
def plot_stability(
    record: Record | pd.DataFrame, *, axes: Sequence[Axes] | None = None
) -> list[Axes]:
    """The margin, the tipping angle and the natural frequency after each block.

    Draws `record`, or the table from its `stability()`, on three `axes` or on a new figure, and
    returns them.
    """
    if axes is not None and len(axes := list(axes)) != len(_MEASURES):
        raise InputError(f"plot_stability: axes must be three, not {len(axes)}")
    table = record.stability() if isinstance(record, Record) else record
    if missing := sorted({"blocks_moved", *_MEASURES} - {*table.columns}):
        raise InputError(f"plot_stability: record is a table with no column {missing[0]}")
    if axes is None:
        from matplotlib import pyplot

        axes = list(pyplot.subplots(1, 3, figsize=(11, 3), layout="constrained")[1])
    for ax, (column, label) in zip(axes, _MEASURES.items(), strict=True):
        ax.plot(table["blocks_moved"], table[column], "o-", color=_LINE, ms=3, lw=1.2)
        ax.set(xlabel="blocks moved", ylabel=label, ylim=(min(0, table[column].min()), None))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.spines[["top", "right"]].set_visible(False)
    return list(axes)
