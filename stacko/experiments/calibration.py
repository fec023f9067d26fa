"""Fitting a sampled experiment to the lengths of real games, and writing down the result."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from stacko.errors import InputError
from stacko.experiments.statistics.fitting import Calibration, fit
from stacko.experiments.statistics.groups import sound
from stacko.experiments.storage.results import Results
from stacko.inputs.file_kinds import FileKind, head_of
from stacko.inputs.files import PathLike
from stacko.inputs.game_lengths import read_lengths
from stacko.inputs.overrides import apply_overrides, flattened
from stacko.inputs.spelling import counted
from stacko.inputs.validation import validate

_ALWAYS = ("version", "game", "players")
_MARK = "# Fitted by stacko calibrate"
FITTED_SCENARIO = FileKind(
    "a scenario that stacko calibrate wrote", lambda path: head_of(path).startswith(_MARK.encode())
)


def calibrate(results: Results, observed: PathLike) -> Calibration:
    """`observed` is a CSV file of the lengths of real games."""
    kind, name = results._kind, results._file
    if kind.is_share:
        raise InputError(f"{name}: single pulls have no length to fit; run whole games")
    if not results.sample:
        raise InputError(
            f"{name}: no key was sampled, so there is nothing to fit; give stacko run a range, "
            "such as --sample blocks.friction=0.15:0.6"
        )
    if len({point.condition for point in results._header.points}) > 1:
        raise InputError(
            f"{name}: these games vary {' and '.join(results.by)} too, and real games are of one "
            "kind; run the sample with only the settings and the players that they had"
        )
    lengths, played = read_lengths(observed, kind.length), sound(results.games)
    x, y = (played[names].to_numpy(float) for names in (list(results.sample), kind.length))
    return fit(x, y, results.sample, lengths)


def fitted_scenario(results: Results, calibration: Calibration) -> str:
    """The experiment's scenario with the estimates in it, as TOML. There must be a fit."""
    header, point = results._header, results._header.points[0]
    estimates = {one.key: one.estimate for one in calibration.keys}
    games = counted(calibration.observed_games, "real game")
    scenario = results._scenario(point, estimates | {"players": point.lineup})
    settings = dict(flattened(scenario.model_dump(mode="json")))
    for key in [key for key in settings if key not in (*_ALWAYS, *estimates)]:
        # A default that is written out would override a later choice, such as another hand.model.
        without = {other: value for other, value in settings.items() if other != key}
        with suppress(InputError):
            shorter = validate(type(scenario), apply_overrides({}, without))
            settings = without if shorter.model_dump() == scenario.model_dump() else settings
    settings["description"] = f"{header.name}, fitted to the lengths of {games}"
    notes = {
        one.key: f"95% interval: {one.low:.4g} to {one.high:.4g}"
        if one.informative
        else "the games say next to nothing of this"
        for one in calibration.keys
    }
    return "\n".join([f"{_MARK} to {games}.", *_lines(settings, notes), ""])


def _lines(settings: dict[str, Any], notes: dict[str, str]) -> Iterator[str]:
    tables: dict[str, list[str]] = {}
    for key, value in settings.items():
        *path, name = key.split(".")
        if value is not None and key != "name":
            note = f"  # {notes[key]}" if key in notes else ""
            text = json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
            tables.setdefault(".".join(path), []).append(f"{name} = {text}{note}")
    yield from tables.pop("")
    for table, lines in tables.items():
        yield from ("", f"[{table}]", *lines)
