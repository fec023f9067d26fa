"""Pictures that compare many estimates at once, and stay legible when narrow."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from stacko.views.palette import DARK_INK, LIGHT_INK
from stacko.views.plots.marks import HUES, wrapped

_MOST_NUMBERED = 8  # columns of a heat map; more leave no room for a number in each cell
_MOST_TICKS = 12
_ROW_LETTERS = 26


def row_label(label: str) -> str:
    """Each side of a change starts a line, if they cannot share one."""
    if len(label) <= _ROW_LETTERS:
        return wrapped(label, _ROW_LETTERS)
    name, colon, change = label.rpartition(": ")
    sides = [change] if len(change) <= _ROW_LETTERS else re.split("(?<=→) ", change)
    return "\n".join(wrapped(part, _ROW_LETTERS) for part in [name + colon.strip(), *sides] if part)


def draw_intervals(
    ax: Axes, labels: Sequence[str], intervals: ArrayLike, *, marks: ArrayLike | None = None
) -> None:
    """A row for each (value, low, high), from the top down. `marks` are values to judge them by."""
    value, low, high = np.asarray(intervals, dtype=float).T
    rows = np.arange(len(labels))
    bars = np.maximum([value - low, high - value], 0)
    ax.errorbar(value, rows, xerr=bars, fmt="o", color=HUES[0], markersize=5, capsize=3)
    if marks is not None:
        ax.vlines(marks, rows - 0.5, rows + 0.5, color=DARK_INK, linewidth=1, alpha=0.6)
    ax.set_yticks(rows, list(map(row_label, labels)), fontsize=9)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=4)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="x", alpha=0.25)


def draw_heat_map(ax: Axes, grid: pd.DataFrame, scale: tuple[float, float], form: str) -> None:
    """`grid` has text for its index and columns, and NaN where nothing is known."""
    values = grid.to_numpy(float)
    if scale[0] == scale[1]:  # Matplotlib would widen it both ways, to chances below 0
        scale = 0, scale[1] or 1
    mesh = ax.pcolormesh(values, cmap="Blues", vmin=scale[0], vmax=scale[1])
    ax.set_facecolor("#DDDDDD")
    if len(grid.columns) <= _MOST_NUMBERED and len(grid) <= _MOST_TICKS:
        for (row, column), value in np.ndenumerate(values):
            text = "none" if np.isnan(value) else f"{value:{form}}"
            ink = LIGHT_INK if value > scale[0] + 0.6 * (scale[1] - scale[0]) else DARK_INK
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=9)
    else:
        ax.figure.colorbar(mesh, format=f"{{x:{form}}}")
    for axis, names in ((ax.xaxis, grid.columns), (ax.yaxis, grid.index)):
        step = -(-len(names) // _MOST_TICKS)
        labels = [wrapped(name, 16) for name in names[::step]]
        axis.set_ticks(np.arange(len(names))[::step] + 0.5, labels, fontsize=9)
        axis.set_label_text(wrapped(names.name, 18 if axis is ax.yaxis else 40))
    if sum(map(len, grid.columns)) > 30:
        ax.tick_params(axis="x", rotation=90)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
