"""Plots of many games. Each takes Results or a table of games, and returns its axes."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stacko.errors import InputError
from stacko.experiments import statistics
from stacko.experiments.planning.sweep import as_shown
from stacko.experiments.statistics.groups import By, Games, groups, keys_of, length_column, table_of
from stacko.experiments.statistics.measures import measure_column
from stacko.experiments.statistics.wins import Of
from stacko.experiments.storage.summary import in_words
from stacko.game.record import CAUSES
from stacko.inputs.spelling import printable
from stacko.inputs.validation import plain
from stacko.rules import Colour
from stacko.views.palette import COLOURS, DARK_INK, WILD_COLOUR

_HUES = (
    COLOURS[Colour.BLUE],
    COLOURS[Colour.RED],
    COLOURS[Colour.GREEN],
    WILD_COLOUR,
    "#D99000",  # the blocks' yellow is too faint for a line on white
    "#12A5C6",
    "#E377C2",
    "#8C564B",
    "#7F7F7F",
)
_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^"
_MOST_BANDS = 5  # more would hide each other
_FEWEST_AT_RISK = 5
_LONGEST_LABEL = 48
_LETTERS_ACROSS = 66


def plot_survival(games: Games, *, by: By = None, ax: Axes | None = None) -> Axes:
    """The share of towers still standing, with 95% bands for up to five curves."""
    ax, keys = _axes(ax), keys_of(games, by)
    _curves(ax, statistics.survival(games, by=keys), keys, "move", "survival")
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
    """The chance of a fall at each move or height, as far as five towers were still at risk."""
    ax, keys = _axes(ax), keys_of(games, by)
    table = statistics.hazard(games, against=against, width=width, by=keys)
    table = table[table["at_risk"] >= _FEWEST_AT_RISK * width]
    # Each row is a level stretch over its steps, so it has a point at either end.
    ends = pd.concat(table.assign(edge=table[against] + reach - 0.5) for reach in (0, width))
    _curves(ax, ends.sort_index(kind="stable"), keys, "edge", "hazard")
    ax.set_xlabel("block being moved" if against == "move" else "height (layers)")
    ax.set_ylabel("chance of ending there" if width == 1 else "chance of ending, per step")
    ax.set_ylim(bottom=0)
    return ax


def plot_win_rates(games: Games, *, of: Of = "seat", by: By = None, ax: Axes | None = None) -> Axes:
    """Win rates with 95% intervals. A dash marks what an even share would be."""
    ax, keys = _axes(ax), keys_of(games, by)
    table = statistics.win_rates(games, of=of, by=keys)
    places = _dots(ax, table, keys, of, "rate")
    dash = 14 if len(table) <= 16 else 7
    ax.plot(places, table["even"], "_", color=DARK_INK, markersize=dash, alpha=0.6)
    ax.set(xlabel=of, ylabel="games won (dash: an even share)")
    ax.yaxis.set_major_formatter(PercentFormatter(1))  # not from 0: seats differ by a point or so
    return ax


def plot_causes(games: Games, *, by: By = None, ax: Axes | None = None) -> Axes:
    """Each cause's share of the collapses, with 95% intervals."""
    ax, keys = _axes(ax), keys_of(games, by)
    table = statistics.causes(games, by=keys)
    _dots(ax, table.assign(cause=table["cause"].map(CAUSES)), keys, "cause", "share")
    ax.set_ylabel("share of collapses")
    return _as_percent(ax)


def plot_failed_layers(games: Games, *, by: By = None, ax: Axes | None = None) -> Axes:
    """How often each layer was the one that stopped carrying, with 95% intervals."""
    ax, keys = _axes(ax), keys_of(games, by)
    _dots(ax, statistics.failed_layers(games, by=keys), keys, "failed_layer", "share", scale=True)
    ax.set(xlabel="layer that failed", ylabel="share of collapses")
    _whole_ticks(ax)
    return _as_percent(ax)


def plot_sweep(
    games: Games,
    key: str | None = None,
    *,
    measure: str | None = None,
    by: By = None,
    ax: Axes | None = None,
) -> Axes:
    """A column's mean, by default the game's length, against a swept key, with 95% intervals."""
    if key is None and not keys_of(games, None):
        raise InputError("these games have no swept key to plot against")
    key = key or keys_of(games, None)[0]
    ax, others = _axes(ax), [other for other in keys_of(games, by) if other != key]
    table = statistics.means(games, measure=measure, by=[*others, key])
    is_number = table[key].dtype.kind in "iuf"
    _dots(ax, table, others, key, "mean", scale=is_number, joined=is_number)
    if is_number and table[key].nunique() <= 10:
        ax.set_xticks(table[key].unique())
    name = in_words(measure_column(table_of(games), measure))
    ax.set(xlabel=_text(key), ylabel=_text(f"mean {name}"))
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7, 4), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", alpha=0.25)
    return ax


def _whole_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def _as_percent(ax: Axes) -> Axes:
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_ylim(bottom=0)
    return ax


def _series(table: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[pd.DataFrame, Any]]:
    """Each group with its look. Dashes and markers tell groups apart as well as colours do."""
    for number, (label, group) in enumerate(groups(table, keys)):
        yield (
            group,
            {
                "color": _HUES[number % len(_HUES)],
                "linestyle": _DASHES[number % len(_DASHES)],
                "marker": _MARKERS[number % len(_MARKERS)],
                "label": _label(label),
            },
        )


def _curves(ax: Axes, table: pd.DataFrame, keys: Sequence[str], x: str, y: str) -> None:
    series = list(_series(table, keys))
    for group, look in series:
        ax.step(group[x], group[y], where="post", **look | {"marker": ""})
        if len(series) <= _MOST_BANDS:
            band = {"color": look["color"], "alpha": 0.15, "linewidth": 0}
            ax.fill_between(group[x], group["low"], group["high"], step="post", **band)
    _whole_ticks(ax)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax, keys, len(series))


def _dots(
    ax: Axes,
    table: pd.DataFrame,
    keys: Sequence[str],
    x: str,
    y: str,
    *,
    scale: bool = False,
    joined: bool = False,
) -> pd.Series:
    """Error bars side by side, on a scale or at named places. Returns where each row went."""
    codes, names = pd.factorize(table[x])
    places = table[x].astype(float) if scale else pd.Series(codes, table.index, dtype=float)
    series = list(_series(table, keys))
    room = np.diff(np.unique(places)).min() if len(names) > 1 else 1.0
    for number, (group, look) in enumerate(series):
        shift = (number - (len(series) - 1) / 2) / len(series) * room * (0.15 if joined else 0.7)
        places[group.index] += shift
        rows = group.loc[places[group.index].sort_values().index]
        bars = np.maximum([rows[y] - rows["low"], rows["high"] - rows[y]], 0)
        style = look if joined else look | {"linestyle": ""}
        drawn = ax.errorbar(places[rows.index], rows[y], bars, markersize=4.5, capsize=2, **style)
        drawn.lines[0].set_clip_on(False)  # a share of 0 sits on the axis
    if not scale and len(names):
        labels = [_text(as_shown(plain(name))) for name in names]
        width = _LETTERS_ACROSS // len(labels)
        tilt: Any = {"rotation": 30, "ha": "right"} if width < 10 < max(map(len, labels)) else {}
        if not tilt:
            labels = [_wrapped(label, max(width, 10)) for label in labels]
        ax.set_xticks(range(len(names)), labels, **tilt)
        ax.set_xlim(-0.6, len(names) - 0.4)
    _legend(ax, keys, len(series))
    return places


def _legend(ax: Axes, keys: Sequence[str], count: int) -> None:
    if keys and count:
        outside: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        title = ",\n".join(map(_text, keys))
        ax.legend(title=title, frameon=False, fontsize="small", title_fontsize="small", **outside)


def _wrapped(label: str, width: int) -> str:
    """Broken at spaces, and after the commas of a line-up."""
    return textwrap.fill(label.replace(",", ", "), width, break_long_words=False)


def _label(values: Mapping[str, Any]) -> str:
    label = _text(", ".join(as_shown(plain(value)) for value in values.values()))
    return f" {label}" if label.startswith("_") else label  # a legend would leave it out


def _text(text: str) -> str:
    """A user's text, shortened, and safe from being read as mathematics."""
    shown = printable(text)
    if len(shown) > _LONGEST_LABEL:
        shown = f"{shown[: _LONGEST_LABEL // 2]}…{shown[-_LONGEST_LABEL // 2 :]}"
    return shown.replace("$", r"\$")
