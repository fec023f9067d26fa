"""Plots of what is measured inside a game: the force of a move, and the path of the load."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon

from stacko.errors import InputError
from stacko.game import Game
from stacko.inputs.arguments import checked
from stacko.settings import LOOSE_WEIGHTS
from stacko.stability import Arrangement
from stacko.views.plots.tower import block_outlines, frame_tower

_FORCE, _BEARING, _LOOSE, _EDGE = "#B3261E", "#D5DBE1", "#FFE9A8", "#7A848E"
_WIDEST_PT = 9.0
_LINE_STYLES = (".-", ".--", ".:", ".-.")
_TRACED = ("travel_mm", "force_n", "move", "fell")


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
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7, 3.5), layout="constrained")
    last = held.iloc[-1]
    name = (label or last["move"]) + (", and it lost the game" if last["fell"] else "")
    style = _LINE_STYLES[len(ax.lines) % len(_LINE_STYLES)]
    ax.plot(held["travel_mm"], held["force_n"], style, ms=3, lw=1.2, label=name)
    ax.set(xlabel="travel of the block (mm)", ylabel="force on the tower (N)")
    ax.spines[["top", "right"]].set_visible(False)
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
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(4.2, 7), layout="constrained")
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
