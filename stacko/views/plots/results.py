"""Plots of many games. Each takes Results or a table of games, and returns its axes."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from stacko.errors import InputError
from stacko.experiments import statistics
from stacko.experiments.statistics.differences import measure_column
from stacko.experiments.statistics.groups import By, Games, keys_of, length_column, table_of
from stacko.experiments.statistics.sampled_keys import Sensitivity
from stacko.experiments.statistics.shares import Of
from stacko.game.record import CAUSES
from stacko.intervals import Z
from stacko.views.key_words import name_of, title_of
from stacko.views.palette import DARK_INK
from stacko.views.plots.canvas import open_axes
from stacko.views.plots.marks import (
    HUES,
    Conditions,
    as_percent,
    draw_curves,
    draw_dots,
    draw_sweep,
    ready_axes,
    row_label,
    safe_text,
    whole_ticks,
    wrapped,
)

FEWEST_AT_RISK = 5

_MOST_DOTS = 400
_BINS = 12


def plot_survival(games: Games, *, by: By = None, ax: Axes | None = None) -> Axes:
    """The share of towers still standing, with 95% bands for up to five curves.

    Args:
        games: `Results`, or any table of games.
        by: The columns that tell conditions apart; by default the swept keys and the line-up.
        ax: The axes to draw on and return; by default those of a new figure.
    """
    ax, conditions = ready_axes(ax), Conditions(games, by)
    draw_curves(ax, statistics.survival(games, by=by), conditions, "move", "survival")
    is_cards = length_column(table_of(games)) == "length"
    ax.set_xlabel("moves" if is_cards else "blocks moved")
    ax.set_ylabel("games still going" if is_cards else "towers still standing")
    ax.set_ylim(0, 1.02)
    return ax


def plot_hazard(
    games: Games,
    *,
    against: Literal["move", "height"] = "move",
    width: int = 1,
    by: By = None,
    ax: Axes | None = None,
) -> Axes:
    """The chance of a fall at each move or height, as far as five towers were still at risk.

    Args:
        games: `Results`, or any table of games.
        against: "move" for the block being moved, or "height" for the tower's layers.
        width: How many moves or heights to pool in each step.
        by: The columns that tell conditions apart; by default the swept keys and the line-up.
        ax: The axes to draw on and return; by default those of a new figure.
    """
    ax, conditions = ready_axes(ax), Conditions(games, by)
    table = statistics.hazard(games, against=against, width=width, by=by)
    table = table[table["at_risk"] >= FEWEST_AT_RISK * width]
    # Each row is a level stretch over its steps, so it has a point at either end.
    ends = pd.concat(table.assign(edge=table[against] + reach - 0.5) for reach in (0, width))
    draw_curves(ax, ends.sort_index(kind="stable"), conditions, "edge", "hazard")
    ax.set_xlabel("block being moved" if against == "move" else "height (layers)")
    ax.set_ylabel("chance of ending there" if width == 1 else "chance of ending, per step")
    ax.set_ylim(bottom=0)
    return ax


def plot_win_rates(games: Games, *, of: Of = "seat", by: By = None, ax: Axes | None = None) -> Axes:
    """Win rates with 95% intervals. A dash marks what an even share would be.

    Args:
        games: `Results`, or any table of games.
        of: "seat" or "agent".
        by: The columns that tell conditions apart; by default the swept keys and the line-up.
        ax: The axes to draw on and return; by default those of a new figure.
    """
    ax, conditions = ready_axes(ax), Conditions(games, by)
    table = statistics.win_rates(games, of=of, by=by)
    places = draw_dots(ax, table, conditions, of, "rate")
    dash = 14 if len(table) <= 16 else 7
    ax.plot(places, table["even"], "_", color=DARK_INK, markersize=dash, alpha=0.6)
    ax.set(xlabel=of, ylabel="games won (dash: even share)")
    ax.yaxis.set_major_formatter(PercentFormatter(1))  # not from 0: seats differ by a point or so
    return ax


def plot_causes(games: Games, *, by: By = None, ax: Axes | None = None) -> Axes:
    """Each cause's share of the collapses, with 95% intervals.

    Args:
        games: `Results`, or any table of games.
        by: The columns that tell conditions apart; by default the swept keys and the line-up.
        ax: The axes to draw on and return; by default those of a new figure.
    """
    ax, conditions = ready_axes(ax), Conditions(games, by)
    table = statistics.causes(games, by=by)
    draw_dots(ax, table.assign(cause=table["cause"].map(CAUSES)), conditions, "cause", "share")
    ax.set_ylabel("share of collapses")
    return as_percent(ax)


def plot_failed_layers(games: Games, *, by: By = None, ax: Axes | None = None) -> Axes:
    """How often each layer was the one that stopped carrying, with 95% intervals.

    Args:
        games: `Results`, or any table of games.
        by: The columns that tell conditions apart; by default the swept keys and the line-up.
        ax: The axes to draw on and return; by default those of a new figure.
    """
    ax, conditions = ready_axes(ax), Conditions(games, by)
    draw_dots(
        ax, statistics.failed_layers(games, by=by), conditions, "failed_layer", "share", scale=True
    )
    ax.set(xlabel="layer that failed", ylabel="share of collapses")
    whole_ticks(ax)
    return as_percent(ax)


def plot_sweep(
    games: Games,
    key: str | None = None,
    *,
    measure: str | None = None,
    by: By = None,
    ax: Axes | None = None,
) -> Axes:
    """A column's mean, by default the game's length, against a swept key, with 95% intervals.

    Args:
        games: `Results`, or any table of games.
        key: The key along the x axis; by default the first swept one.
        measure: The column whose mean is drawn.
        by: The columns that tell conditions apart; by default the swept keys and the line-up.
        ax: The axes to draw on and return; by default those of a new figure.

    Raises:
        InputError: Nothing was swept, or there is no such column.
    """
    if key is None and not keys_of(games, None):
        raise InputError("these games have no swept key to plot against")
    key = key or keys_of(games, None)[0]
    ax, others = ready_axes(ax), [other for other in keys_of(games, by) if other != key]
    table = statistics.means(games, measure=measure, by=[*others, key])
    draw_sweep(ax, table, Conditions(games, others), key)
    name = title_of(measure_column(table_of(games), measure))
    ax.set_ylabel(safe_text(f"mean {name}"))
    return ax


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
    open_axes(ax).grid(visible=False)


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
