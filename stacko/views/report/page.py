"""An experiment's report, which needs no network: its opening, and what it says of any run."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from stacko.errors import InputError
from stacko.experiments import Results, load
from stacko.experiments.statistics.groups import finished
from stacko.experiments.storage.database import Header
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.saving import REPORT_PAGE, check_output_path, write_atomically
from stacko.inputs.scenario_files import bundled_scenarios, read_scenario
from stacko.inputs.spelling import counted
from stacko.physics.abilities import ENGINES
from stacko.views.key_words import listed, name_of, phrase_of, with_unit
from stacko.views.report import figures, html, outcomes
from stacko.views.report.comparing import Answer
from stacko.views.report.html import Section
from stacko.views.report.layouts import LAYOUTS, Layout
from stacko.views.report.sources import ASSUMED, CHOSEN, UNUSED, Setting, settings_of
from stacko.views.report.study import Study

_NO_ANSWER = Answer("No game has been played to its end, so there is nothing to measure.", [], [])

_MOST_NAMED = 3
_LABELS = ("name", "description", "experiment.time_limit_s")  # setting these changes no game
_IDEAL = (
    "The ideal engine has equal blocks and perfect hands, and statics decides the fall. "
    "It ignores the settings of friction, tolerance and the hand."
)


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
        _played_section(study, settings),
        *(section for make in makers for section in make(study)),
        *outcomes.endings_section(study),
        _settings_section(settings),
        _reproduce_section(study),
    ]
    opening = _opening(study, layout, settings)
    write_atomically(to, html.page(_title(study), opening, sections))


def _opening(study: Study, layout: Layout, settings: Sequence[Setting]) -> Iterator[str]:
    first, *others = layout.answers(study) if len(study.played) else [_NO_ANSWER]
    if text := description(study.header):
        yield html.paragraph(text)
    yield html.paragraph(first.sentence, "lead")
    if said := first.details + [text for one in others for text in (one.sentence, *one.details)]:
        yield html.bullets(said)
    yield from (html.paragraph(text, "warning") for text in _warnings(study))
    if pictures := [picture for one in (first, *others) for picture in one.figures]:
        yield from figures.grid(pictures)
        yield html.paragraph(_basis(study, settings), "note")


def _title(study: Study) -> str:
    changed = ", with changes" if _changed_keys(study.header) else ""
    return f"Stacko experiment: {study.results.name}{changed}"


def description(header: Header) -> str:
    """The scenario's description, unless it was written for other settings than were played."""
    is_stock = any(
        read_scenario(name).data.get("description") == header.description
        for name in bundled_scenarios()
    )
    if is_stock and header.source is not None:  # a copy, which was made to be edited
        return ""
    written_for_this_run = "description" in _given_keys(header) and not is_stock
    return header.description if written_for_this_run or not _changed_keys(header) else ""


def _warnings(study: Study) -> Iterator[str]:
    stored, planned = len(study.games), study.results.planned
    if stored < planned:
        most = "at most " * any(part._header.precision is not None for part in study.results._parts)
        yield f"The run is unfinished: {stored:,} of {most}{planned:,} games."
    yield from study.results.warnings
    if failed := stored - len(study.played):
        yield (
            f"{failed:,} of {stored:,} games failed; Endings says how. They are left out of means "
            "and rates, and count in curves only as far as they got, so all may be biased."
        )
    lost = [study.describe(label) for label, games in study.conditions if finished(games).empty]
    if lost and len(study.played):
        more = f", and in {counted(len(lost) - _MOST_NAMED, 'more condition')}"
        named = ", and with ".join(lost[:_MOST_NAMED]) + (more if lost[_MOST_NAMED:] else "")
        yield f"Every game failed with {named}. No comparison uses those games."
    if cut := int(study.games["ending"].isin(["limit"]).sum()):
        yield f"{counted(cut, 'game')} stopped at a limit, so mean lengths are low."


def _basis(study: Study, settings: Sequence[Setting]) -> str:
    """What the answer rests on."""
    assumed = any(setting.source == ASSUMED for setting in settings)
    return (
        f"From {counted(len(study.played), 'finished game')}. Brackets and bars are 95% intervals, "
        "each taken alone, so about one in twenty misses. The sentences allow for that."
        + (" Some of the constants are assumed, and Settings says which." if assumed else "")
    )


def _played_section(study: Study, settings: Sequence[Setting]) -> Section:
    values: dict[str, list[str]] = {}
    for setting in settings:
        values.setdefault(setting.key, []).extend(setting.values)

    def in_words(key: str) -> str:
        texts = list(dict.fromkeys(values[key]))
        if len(texts) > 1:
            texts = [f"({text})" if "," in text else text for text in texts]
        return with_unit(key, listed(texts))

    swept = [key for key in study.results.by if key in values and key != "players"]
    changed = [key for key in dict.fromkeys(_changed_keys(study.header)) if key in values]
    parts, sample = study.results._parts, study.results.sample
    verb = "Compared" if len(parts) > 1 else "Swept"
    has_players = any(one.key == "players" and one.source != UNUSED for one in settings)
    facts = [
        f"{counted(len(study.games), 'game')} from {study.results._seeds}. Games that share a "
        "seed start alike, and an interval counts them as one trial.",
        *([f"They are from {listed([part._file for part in parts])}."] if len(parts) > 1 else []),
        *([f"Players: {in_words('players')}."] if has_players else []),
        *(f"{verb} {phrase_of(key)} over {in_words(key)}." for key in swept),
        *(f"Sampled {phrase_of(key)} from {in_words(key)}." for key in sample),
        *(
            f"Set {phrase_of(key)} to {in_words(key)}."
            for key in changed
            if key not in (*swept, *sample, "players")
        ),
        *(
            f"The tower is simulated in {engine.title}." if engine.simulates else _IDEAL
            for name, engine in ENGINES.items()
            if name in values.get("physics.engine", ())
        ),
    ]
    return Section("What was played", [html.bullets(facts)])


def _settings_section(settings: Sequence[Setting]) -> Section:
    parts = []
    sources = dict.fromkeys(setting.source for setting in settings)
    for source in sorted(sources, key=lambda name: (name == UNUSED, name == ASSUMED, name)):
        rows = [
            (name_of(one.key), with_unit(one.key, "; ".join(one.values)), one.key)
            for one in settings
            if one.source == source
        ]
        table = html.table(["setting", "value", "key"], rows, fold=False)
        if source == UNUSED:
            parts.append(html.folded("Settings that these games do not use", table))
        else:
            heading = "Rules and choices" if source == CHOSEN else source[0].upper() + source[1:]
            parts += [html.element("h3", heading), table]
    if any(one.key == "hand.tremor_mm" and one.source != UNUSED for one in settings):
        note = (
            "Of the constants that are not settings, gravity and the tremor's band of frequencies "
            "are measured. The rest of the model of the hand and of contacts is assumed."
        )
        parts.append(html.paragraph(note, "note"))
    return Section("Settings", parts)


def _reproduce_section(study: Study) -> Section:
    parts = []
    for run in study.results._parts:
        parts.append(html.element("pre", run.command))
        if names := ", ".join(run._header.python_agents):
            parts.append(html.paragraph(f"These were Python objects, so use stacko.run: {names}."))
        if run._header.source is not None:
            source = html.element("pre", run._header.source.expandtabs())
            parts.append(html.folded("The scenario file, before those flags", source))
    parts.append(html.table(["program", "version"], study.header.versions.items()))
    return Section("To reproduce it", parts)


def _given_keys(header: Header) -> list[str]:
    """The keys that the run's flags set, swept or sampled."""
    return [
        "players" if flag == "--players" else text.partition("=")[0]
        for flag, text in pairwise(header.arguments)
        if flag in ("--set", "--sweep", "--sample", "--players")
    ]


def _changed_keys(header: Header) -> list[str]:
    return [key for key in _given_keys(header) if key not in _LABELS]
