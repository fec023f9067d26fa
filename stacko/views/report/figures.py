"""A report's figures. Each is drawn as narrow as a phone, and a wider page puts two in a row."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from stacko.views.plots.marks import draw_intervals, row_label
from stacko.views.report import html
from stacko.views.report.study import Study

Draw = Callable[[Axes], object]

_WIDTH_IN, _HEIGHT_IN = 4.2, 2.9
_LEGEND_ROW_IN, _LINE_IN = 0.19, 0.15
_LEGEND_LETTERS = 54  # that fit in a row, counting a line's sample as eight
_MOST_PANELS, _OPEN_PANELS = 12, 4
_MOST_INTERVALS = 20


def figure(draw: Draw, caption: str, height_in: float = _HEIGHT_IN) -> str:
    return _figures([(caption, draw)], height_in)[0]


def intervals_figure(
    labels: Sequence[str],
    table: pd.DataFrame,
    caption: str,
    axis: str,
    *,
    marks: Any = None,
    percent: bool = False,
) -> str:
    """A row for each label. `table` has a value before its `low` and `high`."""
    count = min(len(labels), _MOST_INTERVALS)
    if count < len(labels):
        caption += f" (the first {count} of {len(labels):,})"
    at = list(table.columns).index("low")

    def draw(ax: Axes) -> None:
        lines = None if marks is None else list(marks)[:count]
        draw_intervals(ax, labels[:count], table.iloc[:count, at - 1 : at + 2], marks=lines)
        ax.set_xlabel(axis)
        if percent:
            ax.xaxis.set_major_formatter(PercentFormatter(1))

    return figure(draw, caption, rows_height_in(labels[:count]))


def rows_height_in(labels: Sequence[str]) -> float:
    lines = max(row_label(label).count("\n") + 1 for label in labels)
    return 0.7 + len(labels) * (0.14 + _LINE_IN * lines)


def on_one_scale(drawings: Sequence[tuple[str, Draw]]) -> list[str]:
    """Figures that share their y axis alone."""
    return _figures(drawings, _HEIGHT_IN, share_x=False)


def panels(
    study: Study, plot: Callable[..., object], caption: str, *, split: bool = True, **options: Any
) -> list[str]:
    """`plot(games, by=, ax=)` for each of the study's panels, all on one scale.

    A plot that has the values along its axis, and not in a legend, needs no `split`.
    """
    every = study.panels if split else study.whole_panels
    shown = every[:_MOST_PANELS]

    def drawing(games: pd.DataFrame) -> Draw:
        return lambda ax: plot(games, by=study.by_size[:1], ax=ax, **options)

    drawings = [(captioned(caption, panel.title), drawing(panel.games)) for panel in shown]
    parts = list(grid(_figures(drawings, _HEIGHT_IN)))
    if len(shown) < len(every):
        count = sum(panel.conditions for panel in shown)
        note = f"These plots show {count:,} of the {len(study.conditions):,} conditions."
        parts.append(html.paragraph(note, "note"))
    return parts


def grid(figures: Sequence[str]) -> Iterator[str]:
    yield html.side_by_side(figures[:_OPEN_PANELS])
    if more := figures[_OPEN_PANELS:]:
        yield html.folded(f"{len(more)} more", html.side_by_side(more))


def captioned(caption: str, where: str) -> str:
    return f"{caption}, with {where}" if where else caption


def _figures(
    drawings: Sequence[tuple[str, Draw]], height_in: float, share_x: bool = True
) -> list[str]:
    with rc_context({"svg.hashsalt": "stacko", "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables spell any name in full
        canvases = [Figure((_WIDTH_IN, height_in), layout="constrained") for _ in drawings]
        axes = [canvas.subplots() for canvas in canvases]
        for (_, draw), ax in zip(drawings, axes, strict=True):
            draw(ax)
        _share_scales([ax for ax in axes if ax.has_data()], share_x)
        return [
            html.figure(_address(canvas), caption)
            for (caption, _), canvas in zip(drawings, canvases, strict=True)
        ]


def _share_scales(axes: Sequence[Axes], share_x: bool) -> None:
    if len(axes) > 1:
        xs = [end for ax in axes for end in ax.get_xlim()]
        ys = [end for ax in axes for end in ax.get_ylim()]
        for ax in axes:
            ax.set_ylim(min(ys), max(ys))
            if share_x:
                ax.set_xlim(min(xs), max(xs))


def _address(canvas: Figure) -> str:
    _move_legend_below(canvas)
    if ticks := canvas.axes[0].get_xticklabels():  # long or tilted ones must not squeeze the plot
        tallest = max(tick.get_window_extent().height for tick in ticks) / canvas.dpi
        canvas.set_figheight(canvas.get_figheight() + max(tallest - _LINE_IN, 0))
    picture = io.BytesIO()
    canvas.savefig(picture, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"


def _move_legend_below(canvas: Figure) -> None:
    ax = canvas.axes[0]
    if (legend := ax.get_legend()) is None:
        return
    handles, labels = ax.get_legend_handles_labels()
    lines = "\n".join(labels).splitlines()
    columns = max(1, _LEGEND_LETTERS // (max(map(len, lines)) + 8))
    columns = -(-len(labels) // -(-len(labels) // columns))  # no more than its rows need
    rows = 1 + -(-len(lines) // columns)
    canvas.set_figheight(canvas.get_figheight() + _LEGEND_ROW_IN * rows)
    look: Any = {"frameon": False, "fontsize": 9, "title_fontsize": 9, "columnspacing": 1}
    title = legend.get_title().get_text()
    canvas.legend(handles, labels, title=title, loc="outside lower center", ncols=columns, **look)
    legend.remove()
