"""The plot of one game."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stacko.game import Record
from stacko.rules import Block
from stacko.views import palette

_LINE, _FALL = "#2F5F8F", "#D9660B"


def plot_game(record: Record, *, ax: Axes | None = None) -> Axes:
    """The tower's margin after each block was placed, coloured and labelled as that block.

    Draws the game of `record`, in mm, on `ax` or on a new figure, and returns the axes.
    """
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7, 3.5), layout="constrained")
    placed = [
        (entry.block, entry.margin_mm)
        for entry in record.log
        if entry.move.kind == "place" and entry.block and entry.margin_mm is not None
    ]
    counts, margins = range(1, len(placed) + 1), [margin for _, margin in placed]
    ax.plot(counts, margins, color=_LINE, lw=1.2)
    for count, (block, margin) in zip(counts, placed, strict=True):
        _mark(ax, count, margin, block, labelled=len(placed) <= 60)
    if record.ending == "collapse":
        fall = (len(placed) + 1, 0)
        ax.plot(*fall, "X", color=_FALL, ms=11, clip_on=False)
        ax.annotate("fall", fall, (0, 9), textcoords="offset points", ha="center", color=_FALL)
    ax.set(xlim=(0, len(placed) + 2), ylim=(0, 1.2 * max([*margins, 1])))
    ax.set(xlabel="blocks moved", ylabel="margin (mm)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _mark(ax: Axes, count: int, margin_mm: float, block: Block, *, labelled: bool) -> None:
    ax.plot(count, margin_mm, "s", color=palette.fill(block), mec=palette.DARK_INK, mew=0.5)
    if labelled:
        below = count % 2 == 0
        offset, side = ((0, -6), "top") if below else ((0, 5), "bottom")
        label, place = palette.label(block), (count, margin_mm)
        ax.annotate(label, place, offset, textcoords="offset points", ha="center", va=side, size=7)
