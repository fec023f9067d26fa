"""An experiment's report: one HTML file that needs no network, put together from its sections."""

from collections.abc import Iterator, Sequence

from stacko.errors import InputError
from stacko.experiments import Results, load
from stacko.inputs.arguments import checked
from stacko.inputs.file_kinds import REPORT_PAGE
from stacko.inputs.files import PathLike, check_output_path, write_atomically
from stacko.views.report import figures, html, run_sections
from stacko.views.report.comparing import Answer
from stacko.views.report.layouts import LAYOUTS, Layout
from stacko.views.report.sources import Setting, settings_of
from stacko.views.report.study import Study

_NO_ANSWER = Answer("No game has been played to its end, so there is nothing to measure.", [], [])


@checked
def write_report(results: Results | PathLike, to: PathLike) -> None:
    """Write the findings, plots, tables and settings of a run, finished or not.

    Args:
        results: `Results`, or the file that `stacko run` wrote.
        to: The `.html` file to write, or an earlier report to replace.

    Raises:
        InputError: `results` cannot be read, or `to` is not such a file.
    """
    now = results._afresh() if isinstance(results, Results) else load(results)
    path = check_output_path(to, inputs=[part.path for part in now._parts], kind=REPORT_PAGE)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{to}: the name must end in .html")
    layout = LAYOUTS[now._header.game]
    study, settings = Study(now, layout.measure), settings_of(now)
    makers = layout.sections if len(study.played) else ()
    sections = [
        run_sections.played_section(study, settings),
        *(section for make in makers for section in make(study)),
        *run_sections.endings_section(study),
        run_sections.settings_section(settings),
        run_sections.reproduce_section(study),
    ]
    opening = _opening(study, layout, settings)
    write_atomically(to, html.page(run_sections.title(study), opening, sections))


def _opening(study: Study, layout: Layout, settings: Sequence[Setting]) -> Iterator[str]:
    first, *others = layout.answers(study) if len(study.played) else [_NO_ANSWER]
    if description := run_sections.description(study.header):
        yield html.paragraph(description)
    yield html.paragraph(first.sentence, "lead")
    if said := first.details + [text for one in others for text in (one.sentence, *one.details)]:
        yield html.bullets(said)
    yield from (html.paragraph(text, "warning") for text in run_sections.warnings(study))
    if pictures := [picture for one in (first, *others) for picture in one.figures]:
        yield from figures.grid(pictures)
        yield html.paragraph(run_sections.basis(study, settings), "note")
