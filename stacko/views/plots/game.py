"""Plots of one game: its margin and stability, the force of a move, and the path of the load."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from matplotlib.ticker import MaxNLocator

from stacko.errors import InputError
from stacko.game import Game, Record
from stacko.inputs.arguments import checked
from stacko.rules import Block
from stacko.settings import LOOSE_WEIGHTS
from stacko.stability import Arrangement
from stacko.views import palette
from stacko.views.plots.canvas import FALL, LINE, open_axes
from stacko.views.plots.tower import block_outlines, frame_tower

_MEASURES = {
    "margin_mm": "margin (mm)",
    "tip_angle_deg": "tipping angle (°)",
    "frequency_hz": "frequency (Hz)",
}

_FORCE, _BEARING, _LOOSE, _EDGE = "#B3261E", "#D5DBE1", "#FFE9A8", "#7A848E"
_WIDEST_PT = 9.0
_LINE_STYLES = (".-", ".--", ".:", ".-.")
_TRACED = ("travel_mm", "force_n", "move", "fell")


def plot_game(record: Record, *, ax: Axes | None = None) -> Axes:
    """The tower's margin after each block was placed, coloured and labelled as that block.

    Draws the game of `record`, in mm, on `ax` or on a new figure, and returns the axes.
    """
    ax = open_axes(ax)
    placed = [
        (entry.block, entry.margin_mm)
        for entry in record.log
        if entry.move.kind == "place" and entry.block and entry.margin_mm is not None
    ]
    counts, margins = range(1, len(placed) + 1), [margin for _, margin in placed]
    ax.plot(counts, margins, color=LINE, lw=1.2)
    for count, (block, margin) in zip(counts, placed, strict=True):
        _mark(ax, count, margin, block, labelled=len(placed) <= 60)
    if record.ending == "collapse":
        fall = (len(placed) + 1, 0)
        ax.plot(*fall, "X", color=FALL, ms=11, clip_on=False)
        ax.annotate("fall", fall, (0, 9), textcoords="offset points", ha="center", color=FALL)
    ax.set(xlim=(0, len(placed) + 2), ylim=(0, 1.2 * max([*margins, 1])))
    ax.set(xlabel="blocks moved", ylabel="margin (mm)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def _mark(ax: Axes, count: int, margin_mm: float, block: Block, *, labelled: bool) -> None:
    ax.plot(count, margin_mm, "s", color=palette.fill(block), mec=palette.DARK_INK, mew=0.5)
    if labelled:
        below = count % 2 == 0
        offset, side = ((0, -6), "top") if below else ((0, 5), "bottom")
        label, place = palette.label(block), (count, margin_mm)
        ax.annotate(label, place, offset, textcoords="offset points", ha="center", va=side, size=7)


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
        ax.plot(table["blocks_moved"], table[column], "o-", color=LINE, ms=3, lw=1.2)
        ax.set(xlabel="blocks moved", ylabel=label, ylim=(min(0, table[column].min()), None))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        open_axes(ax)
    return list(axes)


@checked
def plot_force(trace: pd.DataFrame, *, ax: Axes | None = None, label: str | None = None) -> Axes:
    """The hand's force against the block's travel. Call it again with `ax` to compare moves.

    Args:
        trace: From `game.trace` or `record.trace`.
        ax: Where to draw. By default, on a new figure.
        label: For the legend. By default, the move.

    Raises:
        InputError: The table is no trace, or its move held no single block.
    """
    if missing := [name for name in _TRACED if name not in trace]:
        raise InputError(f"this is not a table from game.trace: it has no {missing[0]}")
    held = trace.dropna(subset="travel_mm")
    if held.empty:
        raise InputError("no block travels in this trace; plot its force_n against time_s")
    ax = open_axes(ax)
    last = held.iloc[-1]
    name = (label or last["move"]) + (", and it lost the game" if last["fell"] else "")
    style = _LINE_STYLES[len(ax.lines) % len(_LINE_STYLES)]
    ax.plot(held["travel_mm"], held["force_n"], style, ms=3, lw=1.2, label=name)
    ax.set(xlabel="travel of the block (mm)", ylabel="force on the tower (N)")
    # Above the axes, since a pull's force can fill them.
    ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1))
    return ax


@checked
def plot_load_path(game: Game, *, ax: Axes | None = None) -> Axes:
    """How the tower's weight reaches the table, and which blocks are loose.

    Each layer is drawn end on, so that all three of its blocks show. A line joins two blocks that
    press on each other, and its width goes with the force.

    Args:
        game: A game whose tower stands.
        ax: Where to draw. By default, on a new figure.

    Raises:
        InputError: The tower has fallen.
    """
    contacts, arrangement = game.contacts(), game.arrangement()
    ax = open_axes(ax, (4.2, 7))
    centres = _draw_ends(arrangement, contacts.groupby("lower")["normal_n"].sum(), ax)
    most_n = contacts["normal_n"].max()
    for upper, lower, force_n in contacts[["upper", "lower", "normal_n"]].itertuples(index=False):
        x, z = centres[upper]
        foot = centres.get(lower, (x, 0.0))
        width = max(_WIDEST_PT * force_n / most_n, 0.3)
        ax.plot([x, foot[0]], [z, foot[1]], color=_FORCE, lw=width, solid_capstyle="round")
    frame_tower(arrangement, ax)
    pitch_mm = arrangement.settings.pitch_mm
    ax.set_xticks([-pitch_mm, 0, pitch_mm], list("abc"))
    keys = [
        Line2D([], [], color=_FORCE, lw=_WIDEST_PT, label=f"{most_n:.2g} N"),
        Line2D([], [], color=_FORCE, lw=_WIDEST_PT / 4, label=f"{most_n / 4:.2g} N"),
        Patch(fc=_LOOSE, ec=_EDGE, label="loose"),
    ]
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    ax.set_title("The path of the load", size=10)
    return ax


def _draw_ends(
    arrangement: Arrangement, loads_n: pd.Series, ax: Axes
) -> dict[str, tuple[float, float]]:
    """Returns where the middle of each block was drawn, by its position as text."""
    outlines = [block_outlines(arrangement, axis) for axis in (0, 1)]
    top, centres = max(position.layer for position in arrangement.positions), {}
    for row, position in enumerate(arrangement.positions):
        axis, weights = position.layer % 2, loads_n.get(str(position), 0.0)
        weights /= arrangement.settings.weight_n
        fill = _LOOSE if weights < LOOSE_WEIGHTS and position.layer < top else _BEARING
        ax.add_patch(Polygon(outlines[axis][row], fc=fill, ec=_EDGE, lw=0.6))
        centres[str(position)] = tuple(arrangement.centres_mm[row, [axis, 2]].tolist())
    return centres
