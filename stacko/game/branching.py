"""Branches of a game: trying a move on a copy, and the settings that a copy may change."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from stacko.errors import InputError
from stacko.game.hands import split_player
from stacko.game.scenario import Scenario
from stacko.inputs.overrides import apply_overrides, flattened
from stacko.inputs.spelling import quoted
from stacko.inputs.validation import validate
from stacko.physics.abilities import abilities
from stacko.physics.engine import Reading, Technique
from stacko.rules import Move

if TYPE_CHECKING:
    from stacko.game.game import Game
    from stacko.game.record import MoveRecord

Changes = Mapping[str, Any]  # by dotted key

_TABLES = {"physics", "hand", "hands"}


class Attempt(NamedTuple):
    entry: "MoveRecord"
    work: int  # the engine's, which is the same on any machine
    readings: list[Reading]  # of each moment, if it was traced


def try_move(
    game: "Game",
    move: Move,
    technique: Technique | None = None,
    *,
    seed: int | None = None,
    traced: bool = False,
) -> Attempt:
    """Make a move on a copy. The hand's errors come from `seed`, or are those that `step` has."""
    with game.copy(seed) as twin:
        engine = twin._physical.engine
        work, readings = engine.work, engine.trace() if traced else []
        return Attempt(twin.step(move, technique), engine.work - work, readings)


def branched(scenario: Scenario, settings: Changes) -> Scenario:
    """The scenario with the settings that a user gave. Raises InputError if one cannot change."""
    _require_changeable(settings)
    changed = _taking(scenario, scenario.with_settings(settings))
    played = {split_player(player)[1] for player in scenario.players}
    if unplayed := sorted(changed.hands.keys() - scenario.hands.keys() - played):
        raise InputError(f"a copy cannot change the hand {quoted(unplayed[0])}: no player has it")
    return changed


def changes_between(before: Scenario, after: Scenario) -> dict[str, Any]:
    """Every key that differs, with those that only followed a change of `hand.model`."""
    old, new = (dict(flattened(one.model_dump(include=_TABLES))) for one in (before, after))
    return {key: value for key, value in new.items() if old.get(key) != value}


def with_changes(scenario: Scenario, changes: Iterable[Changes | None]) -> Scenario:
    """The reverse of `changes_between`, for each in turn. Raises InputError as `branched` does."""
    for one in filter(None, changes):
        _require_changeable(one)
        tables = apply_overrides(scenario.model_dump(include=_TABLES), one)
        scenario = _taking(scenario, validate(Scenario, tables))
    return scenario


def _require_changeable(settings: Changes) -> None:
    for key, _ in flattened(settings):
        if key.partition(".")[0] not in _TABLES:
            raise InputError(
                f"a copy cannot change {quoted(key)}: it keeps the blocks, the table, the rules "
                "and the players, and takes only keys of physics, hand and hands.NAME"
            )


def _taking(scenario: Scenario, changed: Scenario) -> Scenario:
    if abilities(scenario.physics).simulates != abilities(changed.physics).simulates:
        raise InputError(
            f"a copy cannot change physics.engine from {scenario.physics.engine} to "
            f"{changed.physics.engine}: it keeps the poses, and the ideal engine has none"
        )
    return scenario.model_copy(update={name: getattr(changed, name) for name in _TABLES})
