"""Drawing a table of statistics: curves with bands, dots with error bars, and heat maps."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from stacko.array_types import Floats
from stacko.experiments.planning.varied_keys import as_shown
from stacko.experiments.statistics.groups import By, Games, groups, keys_of, table_of
from stacko.inputs.spelling import printable
from stacko.inputs.validation import plain
from stacko.rules import Colour
from stacko.views.key_words import title_of
from stacko.views.palette import COLOURS, DARK_INK, LIGHT_INK, WILD_COLOUR
from stacko.views.plots.canvas import open_axes

HUES = (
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
MOST_BANDS = 5  # more would hide each other
_LONGEST_LABEL = 240  # enough for a line-up of ten
_LONG_LINE = 40
_MOST_TICKS = 14
_LETTERS_AN_INCH = 11

_MOST_NUMBERED = 8  # columns of a heat map; more leave no room for a number in each cell
_MOST_CELLS = 12  # along a side of a heat map, that get a label
_ROW_LETTERS = 26


class Conditions:
    """Numbers the groups of the games, so that each keeps its colour when another has no rows."""

    def __init__(self, games: Games, by: By) -> None:
        self.keys = keys_of(games, by)
        found = groups(table_of(games), self.keys)
        self.numbers = {_identity(label): number for number, (label, _) in enumerate(found)}


def ready_axes(ax: Axes | None) -> Axes:
    ax = open_axes(ax, (7, 4))
    ax.grid(axis="y", alpha=0.25)
    return ax


def whole_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def as_percent(ax: Axes) -> Axes:
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_ylim(bottom=0)
    return ax


def _series(table: pd.DataFrame, conditions: Conditions) -> Iterator[tuple[pd.DataFrame, Any]]:
    """Each group with its look. Dashes and markers tell groups apart as well as colours do."""
    for label, group in groups(table, conditions.keys):
        number = conditions.numbers[_identity(label)]
        yield (
            group,
            {
                "color": HUES[number % len(HUES)],
                "linestyle": _DASHES[number % len(_DASHES)],
                "marker": _MARKERS[number % len(_MARKERS)],
                "label": _label(label),
            },
        )


def _identity(label: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple(None if pd.isna(value) else value for value in label.values())


def draw_curves(ax: Axes, table: pd.DataFrame, conditions: Conditions, x: str, y: str) -> None:
    series = list(_series(table, conditions))
    for group, look in series:
        ax.step(group[x], group[y], where="post", **look | {"marker": ""})
        if len(series) <= MOST_BANDS:
            band = {"color": look["color"], "alpha": 0.15, "linewidth": 0}
            steps = _corners(group)
            ax.fill_between(steps[x], steps["low"], steps["high"], step="post", **band)
    whole_ticks(ax)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax, conditions.keys, len(series))


def _corners(curve: pd.DataFrame) -> pd.DataFrame:
    """Where a band changes, and its end. A card game can go on for 100,000 moves."""
    changes = curve[["low", "high"]].diff().ne(0).any(axis=1)
    return curve[changes | (np.arange(len(curve)) == len(curve) - 1)]


def draw_dots(
    ax: Axes,
    table: pd.DataFrame,
    conditions: Conditions,
    x: str,
    y: str,
    *,
    scale: bool = False,
    joined: bool = False,
) -> pd.Series:
    """Error bars side by side, on a scale or at named places. Returns where each row went."""
    codes, names = pd.factorize(table[x])
    places = table[x].astype(float) if scale else pd.Series(codes, table.index, dtype=float)
    series = list(_series(table, conditions))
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
        texts = [as_shown(plain(name)) for name in names]
        width = _letters_across(ax) // len(texts)
        longest = max(len(word) for text in texts for word in re.split("[ ,]", text))
        tilt: Any = (
            {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if width < longest else {}
        )
        labels = [wrapped(text, _LONG_LINE if tilt else width + 1) for text in texts]
        ax.set_xticks(range(len(names)), labels, **tilt)
        ax.set_xlim(-0.6, len(names) - 0.4)
    _legend(ax, conditions.keys, len(series))
    return places


def draw_sweep(ax: Axes, means: pd.DataFrame, conditions: Conditions, key: str) -> None:
    """Means against one key, joined by lines if its values are numbers."""
    is_number, title = means[key].dtype.kind in "iuf", title_of(key)
    values = np.unique(means[key].to_numpy(float)) if is_number else np.empty(0)
    if 2 < len(values) <= _MOST_TICKS and np.diff(values).min() < np.ptp(values) / _MOST_TICKS:
        _space_evenly(ax, values)
        title += ", not to scale"
    draw_dots(ax, means, conditions, key, "mean", scale=is_number, joined=is_number)
    if 0 < len(values) <= _MOST_TICKS:
        labels = [f"{value:.6g}" for value in values]
        places = ax.xaxis.get_transform().transform(values)
        needed = [(len(one) + len(other)) / 2 + 0.5 for one, other in pairwise(labels)]
        crowded = (np.diff(places) * _letters_across(ax) < np.ptp(places) * np.array(needed)).any()
        ax.set_xticks(values, labels, rotation=90 if crowded else 0)
    ax.set_xlabel(wrapped(title, _LONG_LINE))


def _space_evenly(ax: Axes, values: Floats) -> None:
    """The axis keeps its units, so that more can be drawn on it."""
    far = len(values)
    ends = values[0] - far * (values[1] - values[0]), values[-1] + far * (values[-1] - values[-2])
    xs, places = [ends[0], *values, ends[1]], [-far, *range(far), 2 * far - 1]
    there, back = partial(np.interp, xp=xs, fp=places), partial(np.interp, xp=places, fp=xs)
    ax.set_xscale("function", functions=(there, back))


def _letters_across(ax: Axes) -> int:
    return int(ax.bbox.width / ax.figure.dpi * _LETTERS_AN_INCH)


def _legend(ax: Axes, keys: Sequence[str], count: int) -> None:
    if keys and count:
        outside: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        title = ",\n".join(wrapped(title_of(key), _LONG_LINE) for key in keys)
        ax.legend(title=title, frameon=False, fontsize="small", title_fontsize="small", **outside)


def wrapped(label: str, width: int) -> str:
    """A user's text on short lines. A long line-up says once each name that it repeats in a row."""
    names = [name.strip() for name in label.split(",")]
    if len(label) > width and not any(name[:1].isdigit() for name in names):
        runs = ((name, len(list(run))) for name, run in groupby(names))
        names = [f"{name}\u00d7{count}" if count > 1 else name for name, count in runs]
    return textwrap.fill(safe_text(", ".join(names)), width, break_on_hyphens=False)


def _label(values: Mapping[str, Any]) -> str:
    label = wrapped(", ".join(as_shown(plain(value)) for value in values.values()), _LONG_LINE)
    return f" {label}" if label.startswith("_") else label  # a legend would leave it out


def safe_text(text: str) -> str:
    """A user's text, shortened, and safe from being read as mathematics."""
    shown = printable(text)
    if len(shown) > _LONGEST_LABEL:
        shown = f"{shown[: _LONGEST_LABEL // 2]}…{shown[-_LONGEST_LABEL // 2 :]}"
    return shown.replace("$", r"\$")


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
    open_axes(ax).grid(axis="x", alpha=0.25)


def draw_heat_map(ax: Axes, grid: pd.DataFrame, scale: tuple[float, float], form: str) -> None:
    """`grid` has text for its index and columns, and NaN where nothing is known."""
    values = grid.to_numpy(float)
    if scale[0] == scale[1]:  # Matplotlib would widen it both ways, to chances below 0
        scale = 0, scale[1] or 1
    mesh = ax.pcolormesh(values, cmap="Blues", vmin=scale[0], vmax=scale[1])
    ax.set_facecolor("#DDDDDD")
    if len(grid.columns) <= _MOST_NUMBERED and len(grid) <= _MOST_CELLS:
        for (row, column), value in np.ndenumerate(values):
            text = "none" if np.isnan(value) else f"{value:{form}}"
            ink = LIGHT_INK if value > scale[0] + 0.6 * (scale[1] - scale[0]) else DARK_INK
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=9)
    else:
        ax.figure.colorbar(mesh, format=f"{{x:{form}}}")
    for axis, names in ((ax.xaxis, grid.columns), (ax.yaxis, grid.index)):
        step = -(-len(names) // _MOST_CELLS)
        labels = [wrapped(name, 16) for name in names[::step]]
        axis.set_ticks(np.arange(len(names))[::step] + 0.5, labels, fontsize=9)
        axis.set_label_text(wrapped(names.name, 18 if axis is ax.yaxis else 40))
    if sum(map(len, grid.columns)) > 30:
        ax.tick_params(axis="x", rotation=90)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
