"""The picture of why a game was lost."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import PercentFormatter

from stacko.explaining import Explanation
from stacko.explaining.explanation import falls_in_words, way_in_words
from stacko.inputs.arguments import checked
from stacko.intervals import wilson
from stacko.views import palette
from stacko.views.plots.canvas import FALL, LINE, open_axes
from stacko.views.plots.game import plot_game
from stacko.views.plots.tower import block_outlines, plot_tower

_LAST, _OTHER, _HOPELESS = FALL, LINE, "#C9D0D7"
_MOST_WAYS = 9


@checked
def explanation_figure(explanation: Explanation) -> Figure:
    """The tower before the last move, how often each move fell, and the margin through the game.

    `explanation` is what `explain` returned. The figure needs no display: `savefig` writes it.
    """
    figure = Figure(figsize=(11, 7), dpi=110, layout="constrained")
    axes = figure.subplot_mosaic(
        [["x", "y", "ways"], ["x", "y", "margin"]], width_ratios=[1, 1, 3.2]
    )
    _plot_sides(explanation, axes["x"], axes["y"])
    _plot_ways(explanation, axes["ways"])
    _plot_margin(explanation, axes["margin"])
    cause, _, verdict, *_ = (textwrap.fill(sentence, 110) for sentence in explanation.summary)
    figure.suptitle(f"{cause}\n{verdict}", weight="bold", parse_math=False)
    return figure


def _plot_sides(explanation: Explanation, front: Axes, side: Axes) -> None:
    """The block of the last move is outlined, and so is a safer one."""
    arrangement, marked = explanation.arrangement, {}
    if explanation.verdict == "clumsy" and explanation.safer:
        marked[explanation.safer.move.position] = _OTHER
    marked[explanation.last.move.position] = _LAST
    plot_tower(arrangement, front, across="x")
    plot_tower(arrangement, side, across="y")
    in_one_layer = len(marked) > len({position and position.layer for position in marked})
    for position, colour in marked.items():
        if position is None:
            continue
        axis = position.layer % 2  # the side that shows its end
        ax = (front, side)[axis]
        shape = block_outlines(arrangement, axis)[arrangement.positions.index(position)]
        for ink, width in (("white", 5), (colour, 2.5)):
            ax.add_patch(Polygon(shape, fill=False, ec=ink, lw=width, zorder=3))
        height_mm = sum(z for _, z in shape) / len(shape)
        place = (1.0, height_mm)
        apart = "bottom" if colour == _LAST else "top"
        style = {"color": colour, "weight": "bold", "va": apart if in_one_layer else "center"}
        ax.annotate(f" {position}", place, xycoords=ax.get_yaxis_transform(), **style)  # type: ignore[arg-type]


def _plot_ways(explanation: Explanation, ax: Axes) -> None:
    ways = [explanation.last, *explanation.alternatives][:_MOST_WAYS]
    has_chance = explanation.simulated
    for row, way in enumerate(ways):
        colour = _LAST if not row else _OTHER if way.trials else _HOPELESS
        ax.barh(row, way.fall_rate, 0.65, color=colour)
        if way.trials and has_chance:
            interval = wilson(way.falls / way.trials, way.trials)
            ax.plot(interval, [row, row], color=palette.DARK_INK, lw=0.8)
        if way.trials:
            ax.plot(way.fall_rate, row, "o", color=colour, mec=palette.DARK_INK, clip_on=False)
        words = falls_in_words(way) if has_chance else "falls" if way.fall_rate else "stands"
        ax.annotate(words, (1, row), (9, 0), textcoords="offset points", va="center", size=8.5)
    labels = [way_in_words(way, explanation) for way in ways]
    ax.set_yticks(range(len(ways)), [f"last move: {labels[0]}", *labels[1:]], size=9)
    ax.set(xlim=(0, 1), ylim=(max(len(ways), 4) - 0.4, -0.6))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    hidden = len(explanation.alternatives) + 1 - len(ways)
    title = "How often each move loses" + (", with 95% intervals" if has_chance else "")
    ax.set_title(title + (f" ({hidden} more not shown)" if hidden else ""), size=10, loc="left")
    open_axes(ax)


def _plot_margin(explanation: Explanation, ax: Axes) -> None:
    plot_game(explanation.record, ax=ax)
    title = "The margin after each block"
    if loss := explanation.margin_loss:
        ax.axvspan(loss.blocks_moved, loss.blocks_moved + 1, color=_LAST, alpha=0.2, lw=0)
        title += f"; shaded, {loss.entry.move} gives it away"
    ax.set_title(title, size=10, loc="left")
