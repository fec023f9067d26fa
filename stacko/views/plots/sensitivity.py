"""Pictures of a sampled experiment."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from stacko.experiments import statistics
from stacko.experiments.intervals import Z
from stacko.experiments.statistics.groups import Games
from stacko.experiments.statistics.key_shares import Sensitivity
from stacko.views.key_words import name_of, title_of
from stacko.views.palette import DARK_INK
from stacko.views.plots.comparisons import row_label
from stacko.views.plots.marks import HUES, ready_axes, whole_ticks, wrapped

_MOST_DOTS = 400
_BINS = 12


def plot_sensitivity(
    games: Games,
    *,
    measure: str | None = None,
    keys: list[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A bar for each sampled key's share of the variance, the greatest first.

    Args:
        games: `Results`, or any table of games.
        measure: The column whose variance is shared out; by default the game's length.
        keys: The columns of the keys; by default the sampled keys of `Results`.
        ax: The axes to draw on and return; by default those of a new figure.
    """
    ax = ready_axes(ax)
    draw_shares(ax, statistics.sensitivity(games, measure, keys))
    return ax


def draw_shares(ax: Axes, table: pd.DataFrame) -> None:
    rows, shares = np.arange(len(table)), table["share"].fillna(0)
    bars = ax.barh(rows, shares, height=0.6, color=HUES[0])
    ax.bar_label(bars, [f"{share:.1%}" for share in shares], padding=3, fontsize=9)
    ax.set_yticks(rows, [row_label(name_of(key)) for key in table["key"]], fontsize=9)
    ax.set(ylim=(len(table) - 0.5, -0.5), xlim=(0, max(1.35 * shares.max(), 0.05)))
    ax.set_xlabel("share of the variance")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(visible=False)


def draw_outcomes(ax: Axes, found: Sensitivity, key: str, *, as_shares: bool) -> None:
    """Trials against one key, with the fitted mean and its 95% band. Falls are pooled in bins."""
    assert found.surface is not None
    at, (low, high) = found.keys.index(key), found.ranges[key]
    x, y = found.x[:, at], found.y
    if as_shares:
        bins = np.array_split(np.argsort(x, kind="stable"), min(_BINS, len(x)))
        x, y = (np.array([values[rows].mean() for rows in bins]) for values in (x, y))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    dots: Any = {"color": DARK_INK, "alpha": 0.7 if as_shares else 0.25, "markeredgewidth": 0}
    ready_axes(ax).plot(x[:_MOST_DOTS], y[:_MOST_DOTS], "o", markersize=3.5, **dots)
    values = np.linspace(low, high, 101)
    if isinstance(low, int):  # nothing is known between whole numbers
        values = np.unique(values.round())
        whole_ticks(ax)
    means, errors = found.surface.curve(at, values)
    most = 1 if as_shares else None
    means, below, above = (np.clip(means + side * Z * errors, 0, most) for side in (0, -1, 1))
    ax.plot(values, means, color=HUES[0])
    ax.fill_between(values, below, above, color=HUES[0], alpha=0.25, linewidth=0)
    ax.set_xlabel(wrapped(title_of(key), 40))
