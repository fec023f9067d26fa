"""What a report says of single pulls."""

from collections.abc import Iterator

from matplotlib.axes import Axes

from stacko.experiments import statistics
from stacko.experiments.storage.summary import with_interval
from stacko.views.key_words import value_text
from stacko.views.plots.marks import HUES, ready_axes
from stacko.views.report import comparing, figures, html, sampled
from stacko.views.report.comparing import Answer
from stacko.views.report.html import Section
from stacko.views.report.study import Study

_READINGS = {
    "load_n": "load on the block (N)",
    "peak_force_n": "greatest force (N)",
    "followed_mm": "layer above followed (mm)",
}
_MOST_DOTS = 1000  # of each ending


def answers(study: Study) -> Iterator[Answer]:
    if study.by:
        yield comparing.compared(study)
    yield from sampled.answers(study)
    if study.by:
        return
    axis = study.measure.axis
    chance = figures.intervals_figure(
        ["all pulls"], study.means, axis.capitalize(), axis, percent=True
    )
    yield Answer(comparing.level_in_words(study), [], [chance])


def forces_section(study: Study) -> Iterator[Section]:
    if not study.played["peak_force_n"].any():  # the ideal engine has no forces
        return
    tables = [statistics.means(study.games, measure=name, by=study.by) for name in _READINGS]
    cells = (table[["mean", "low", "high"]].to_numpy() for table in tables)
    rows = (
        [*map(value_text, label.values()), *(with_interval(one, ".2f") for one in readings)]
        for (label, _), *readings in zip(study.conditions, *cells, strict=True)
    )
    dots = figures.figure(lambda ax: _draw_forces(study, ax), "The force of each pull, by its load")
    method = "The table has means over the pulls, those that toppled the tower included."
    table = html.table([*study.by, *_READINGS.values()], rows)
    yield Section("Forces", [html.side_by_side([dots]), html.paragraph(method), table])


def _draw_forces(study: Study, ax: Axes) -> None:
    ready_axes(ax)
    for fell, name, marker in ((False, "stood", "o"), (True, "fell", "x")):
        pulls = study.played[study.played["fell"] == fell][:_MOST_DOTS]
        loads, forces = pulls["load_n"], pulls["peak_force_n"]
        ax.plot(loads, forces, marker, color=HUES[fell], markersize=4, alpha=0.7, label=name)
    ax.set(xlabel=_READINGS["load_n"], ylabel=_READINGS["peak_force_n"], ylim=(0, None))
    ax.legend(title="the tower")
