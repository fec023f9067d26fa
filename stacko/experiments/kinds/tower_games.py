"""Stacko games as rows, and rows as records again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from math import prod
from typing import Any

from numpy.random import SeedSequence

from stacko.agents.names import BUILT_IN
from stacko.agents.table import Table
from stacko.experiments.kinds import bearing
from stacko.experiments.kinds.protocol import FAILURES, Column, Row, failure
from stacko.game import Game, MoveRecord, Record, Scenario
from stacko.game.cautions import setting_cautions
from stacko.game.record import RECORD_FORMAT, RECORD_VERSION, record_from_dict, versions_used
from stacko.game.scenario import hands_in_play
from stacko.game.seeding import starting_tower
from stacko.inputs.files import parse_json
from stacko.physics.abilities import ENGINES, abilities
from stacko.physics.engine import Feel, Technique
from stacko.physics.sim.timestep import GRAVITY, MM, solver_for_game
from stacko.physics.sim.world import world_class
from stacko.rules import Move
from stacko.rules.house import STANDARD

_LEAST_GIVE_UM = 0.02  # that the key takes
_PLAIN = asdict(Technique())
_NO_FEEL = (None,) * len(Feel._fields)
_COPIED = (
    "blocks_moved",
    "winner",
    "toppler",
    "ending",
    "cause",
    "reason",
    "failed_layer",
    "sim_seconds",
    "pose_hash",
    "rate_hz",
    "blocks_fallen",
    "standing",
)


class TowerGames:
    name = "stacko"
    default_scenario = "classic"
    model: Any = Scenario
    length, is_share = "blocks_moved", False
    built_in: Mapping[str, str] = BUILT_IN
    game_columns: tuple[Column, ...] = (
        Column("blocks_moved", "INTEGER"),
        Column("winner", "INTEGER"),
        Column("toppler", "INTEGER"),
        Column("ending", "TEXT"),
        Column("cause", "TEXT"),
        Column("reason", "TEXT", in_older_files="NULL"),
        Column("failed_layer", "INTEGER"),
        Column("blocks_fallen", "INTEGER", in_older_files="NULL"),
        Column("start_height", "INTEGER"),
        Column("height", "INTEGER"),
        Column("sim_seconds", "REAL"),
        Column("rate_hz", "INTEGER", in_older_files="NULL"),
        Column("error", "TEXT"),
        Column("tower", "TEXT", shown=False),
        Column("pose_hash", "TEXT", shown=False),
        Column("standing", "TEXT", shown=False, in_older_files="NULL"),
    )
    move_columns: tuple[Column, ...] = (
        Column("seat", "INTEGER"),
        Column("move", "TEXT"),
        Column("block", "TEXT"),
        Column("position", "TEXT"),
        Column("force_n", "REAL"),
        Column("margin_mm", "REAL"),
        Column("sway_mm", "REAL"),
        Column("sway_estimated", "BOOLEAN", in_older_files="NULL"),
        Column("time_s", "REAL"),
        Column("gave_up", "BOOLEAN"),
        Column("technique", "TEXT"),
        Column("loose", "BOOLEAN"),
        Column("resistance_n", "REAL"),
        Column("moved_mm", "REAL"),
        Column("followed_mm", "REAL"),
        Column("load_n", "REAL", in_older_files="NULL"),
        Column("fell", "BOOLEAN", in_older_files="(margin_mm IS NULL AND move != 'fall')"),
        Column("restless", "BOOLEAN", in_older_files="NULL"),
        Column("disturbed_mm", "REAL", in_older_files="NULL"),
    )

    def ignored_by(self, scenario: Scenario, key: str) -> str | None:
        return bearing.ignored_by(scenario, key)

    def in_effect(self, scenario: Scenario, key: str, value: Any) -> tuple[Any, str]:
        return value, ""

    def common_defaults(self, scenarios: Sequence[Scenario]) -> dict[str, Any]:
        """By default a tower that would buckle gets stiffer contacts. All get the stiffest."""
        gives = {
            _give_um(scenario)
            for scenario in scenarios
            if abilities(scenario.physics).simulates and scenario.blocks.give_um is None
        }
        return {"blocks.give_um": max(min(gives), _LEAST_GIVE_UM)} if len(gives) > 1 else {}

    def cautions(self, scenario: Scenario) -> list[str]:
        return setting_cautions(scenario)

    def versions(self, scenarios: Sequence[Scenario]) -> dict[str, str]:
        engines = sorted({scenario.physics.engine for scenario in scenarios})
        for engine in engines:  # a missing library must not pass for another version of it
            if ENGINES[engine].simulates:
                world_class(engine)
        return {key: value for engine in engines for key, value in versions_used(engine).items()}

    def time_limit_s(self, scenario: Scenario) -> float:
        physics, start = scenario.physics, scenario.tower.start
        if not abilities(physics).simulates:
            # Under house rules a search asks the referee about every position.
            return 60 if scenario.rules.house == STANDARD else 600
        layers = len(start.splitlines()) if start else scenario.tower.layers
        factors = (
            max(1, layers / 15) ** 3,
            max(1, *(600 / hand.max_speed_mm_s for hand in hands_in_play(scenario).values())),
            10 if physics.fidelity == "reference" else 1,
            1 if physics.shortcuts and abilities(physics).simulates else 10,
        )
        return 1800 * prod(factors)

    def check_start(self, scenario: Scenario, seed: int) -> None:
        Game(scenario, seed).close()

    def play(
        self, scenario: Scenario, seed: int, players: Sequence[Any]
    ) -> tuple[Row, list[tuple[Any, ...]]]:
        with Game(scenario, seed) as game:
            fault = {}
            try:
                table = Table(game, players)
                while not game.over:
                    table.advance()
            except Exception as error:
                fault = failure(error)
            row, moves = rows_of(game)
        return row | fault, moves

    def record(
        self, scenario: Scenario, row: Row, moves: Sequence[Row], versions: Mapping[str, str]
    ) -> Record:
        used = versions_used(scenario.physics.engine)
        return record_from_dict(
            row
            | {
                "format": RECORD_FORMAT,
                "version": RECORD_VERSION,
                "ending": "unfinished" if row["ending"] in FAILURES else row["ending"],
                "settings": scenario,
                "moves": [move["move"] for move in moves],
                "log": [_log_entry(move, row.get("reason")) for move in moves],
                "versions": {k: v for k, v in versions.items() if k in used},
            },
            f"game {row['game']}",
        )


def _give_um(scenario: Scenario) -> float:
    tower = starting_tower(scenario, SeedSequence(0))
    stiffness = solver_for_game(tower, scenario.blocks, scenario.physics).contact_stiffness
    return float(f"{1000 * GRAVITY / stiffness / MM:.12g}")


def rows_of(game: Game) -> tuple[Row, list[tuple[Any, ...]]]:
    record = game.record()
    row = {name: getattr(record, name) for name in _COPIED} | {
        "start_height": len(record.tower.layers),
        "height": len(game.tower.layers),
        "tower": str(record.tower),
    }
    return row, [_move_row(entry) for entry in record.log]


def _move_row(entry: MoveRecord) -> tuple[Any, ...]:
    return (
        entry.seat,
        _text(entry.move),
        _text(entry.block),
        _text(entry.position),
        entry.force_n,
        entry.margin_mm,
        entry.sway_mm,
        None if entry.sway_estimated is None else int(entry.sway_estimated),
        entry.time_s,
        int(entry.gave_up),
        _technique_text(entry.technique),
        *(_feel_columns(entry.feel) if entry.feel else _NO_FEEL),
        entry.load_n,
        int(entry.fell),
        int(entry.restless),
        entry.disturbed_mm,
    )


def _feel_columns(feel: Feel) -> tuple[float, ...]:
    return int(feel.loose), float(feel.resistance_n), float(feel.moved_mm), float(feel.followed_mm)


@lru_cache(maxsize=4096, typed=True)
def _text(value: object) -> str | None:
    return None if value is None else str(value)


@lru_cache(maxsize=256)
def _technique_text(technique: Technique | None) -> str | None:
    """Only what differs from a plain technique, which for most moves is nothing."""
    given = asdict(technique) if technique else {}
    changes = {key: value for key, value in given.items() if value != _PLAIN[key]}
    for key, kind in (("direction", int), ("brace", bool)):  # an agent may give numpy's own
        if key in changes:
            changes[key] = kind(changes[key])
    return json.dumps(changes, separators=(",", ":"), default=float) if changes else None


def _log_entry(row: Row, reason: str | None) -> Row:
    move = Move.parse(row["move"])
    asked = str(move._replace(kind="pull") if row["gave_up"] else move)
    by_hand = move.kind in ("pull", "probe", "place", "straighten")
    return row | {
        "asked": None if move.kind in ("roll", "fall") else asked,
        "technique": parse_json(row["technique"] or "{}", "a technique") if by_hand else None,
        "feel": None if row["loose"] is None else [row[name] for name in Feel._fields],
        "reason": reason if row.get("fell") else None,
        "restless": bool(row.get("restless")),
    }
