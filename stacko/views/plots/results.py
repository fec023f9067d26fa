"""Plots of many games. Each takes Results or a table of games, and returns its axes."""

from typing import Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from stacko.errors import InputError
from stacko.experiments import statistics
from stacko.experiments.statistics.groups import By, Games, keys_of, length_column, table_of
from stacko.experiments.statistics.measures import measure_column
from stacko.experiments.statistics.wins import Of
from stacko.game.record import CAUSES
from stacko.views.key_words import title_of
from stacko.views.palette import DARK_INK
from stacko.views.plots.marks import (
    Conditions,
    as_percent,
    draw_curves,
    draw_dots,
    draw_sweep,
    ready_axes,
    safe_text,
    whole_ticks,
)

FEWEST_AT_RISK = 5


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
