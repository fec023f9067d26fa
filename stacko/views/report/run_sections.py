"""What a report says of any run: what was played, what went wrong, and how to repeat it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from stacko.experiments import statistics
from stacko.experiments.kinds.protocol import FAILURES
from stacko.experiments.statistics.groups import sound
from stacko.experiments.storage.database import Header
from stacko.game.catalogue import bundled_scenarios, read_scenario
from stacko.inputs.spelling import counted
from stacko.physics.abilities import ENGINES
from stacko.views.key_words import name_of, phrase_of, with_unit
from stacko.views.report import falls, html
from stacko.views.report.html import Section
from stacko.views.report.sentences import listed
from stacko.views.report.sources import ASSUMED, CHOSEN, UNUSED, Setting
from stacko.views.report.study import Study, statistics_table

_MOST_ERRORS = 10
_MOST_NAMED = 3
_LABELS = ("name", "description", "experiment.time_limit_s")  # setting these changes no game
_IDEAL = (
    "The ideal engine has equal blocks and perfect hands, and statics decides the fall. "
    "It ignores the settings of friction, tolerance and the hand."
)
_ENDINGS = {
    "stood": "the tower stood",
    "no_match": "no block matched",
    "no_reach": "no block was in reach",
    "limit": "stopped at a limit",
    "went_out": "a player went out",
    "blocked": "nobody could play",
    "target_score": "the target score was reached",
} | {ending: f"failed: {meaning}" for ending, meaning in FAILURES.items()}


def title(study: Study) -> str:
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


def warnings(study: Study) -> Iterator[str]:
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
    lost = [study.describe(label) for label, games in study.conditions if sound(games).empty]
    if lost and len(study.played):
        more = f", and in {counted(len(lost) - _MOST_NAMED, 'more condition')}"
        named = ", and with ".join(lost[:_MOST_NAMED]) + (more if lost[_MOST_NAMED:] else "")
        yield f"Every game failed with {named}. No comparison uses those games."
    if cut := int(study.games["ending"].isin(["limit"]).sum()):
        yield f"{counted(cut, 'game')} stopped at a limit, so mean lengths are low."


def basis(study: Study, settings: Sequence[Setting]) -> str:
    """What the answer rests on."""
    assumed = any(setting.source == ASSUMED for setting in settings)
    return (
        f"From {counted(len(study.played), 'finished game')}. Brackets and bars are 95% intervals, "
        "each taken alone, so about one in twenty misses. The sentences allow for that."
        + (" Some of the constants are assumed, and Settings says which." if assumed else "")
    )


def played_section(study: Study, settings: Sequence[Setting]) -> Section:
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


def endings_section(study: Study) -> Iterator[Section]:
    if study.games.empty:
        return
    games = study.games.assign(ending=falls.endings_in_words(study))
    endings = statistics.endings(games, by=study.by).replace({"ending": _ENDINGS})
    parts = [statistics_table(endings, {"count": "with this ending"})]
    failed = study.games[study.games["ending"].isin(list(FAILURES))]
    if len(failed):
        errors = failed.groupby(["ending", "error"])["game"].agg(["size", "min"])
        commonest = errors.nlargest(_MOST_ERRORS, "size").reset_index()
        parts += [
            html.element("h3", "The commonest failures"),
            html.table(["ending", "error", "games", "first game"], commonest.map(str).values),
        ]
    yield Section("Endings", parts)


def settings_section(settings: Sequence[Setting]) -> Section:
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


def reproduce_section(study: Study) -> Section:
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
