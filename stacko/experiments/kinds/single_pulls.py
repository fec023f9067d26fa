"""Single pulls as rows. Each is a game of one move, so its record replays like any other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from stacko.agents.skills import technique_for
from stacko.experiments.kinds.protocol import Column, Row
from stacko.experiments.kinds.pull_scenario import PullScenario
from stacko.experiments.kinds.pull_setups import Setup, at_stage, set_up
from stacko.experiments.kinds.tower_games import TowerGames, rows_of
from stacko.game import Game, Record
from stacko.physics.abilities import abilities
from stacko.physics.engine import Technique
from stacko.physics.hand.pulled_block import way_out
from stacko.rules import Move, Position

_ALSO_SHOWN = ("ending", "reason", "failed_layer", "blocks_fallen", "sim_seconds", "error")


class SinglePulls(TowerGames):
    name = "single-pull"
    default_scenario = "single-pull"
    model: Any = PullScenario
    length, is_share = "fell", True
    game_columns: tuple[Column, ...] = (
        Column("fell", "BOOLEAN"),
        Column("position", "TEXT"),
        Column("blocks_above", "INTEGER"),
        Column("style", "TEXT"),
        Column("load_n", "REAL"),
        Column("peak_force_n", "REAL"),
        Column("followed_mm", "REAL"),
        Column("sway_mm", "REAL"),
        Column("sway_estimated", "BOOLEAN", in_older_files="NULL"),
        Column("margin_mm", "REAL"),
        Column("gave_up", "BOOLEAN"),
        Column("tower_seed", "INTEGER", shown=False),
        *(column._replace(shown=column.name in _ALSO_SHOWN) for column in TowerGames.game_columns),
    )

    def cautions(self, scenario: Any) -> list[str]:
        cautions, pull, most = (
            super().cautions(scenario),
            scenario.pull,
            scenario.hand.max_speed_mm_s,
        )
        if (pull.speed_mm_s or 0) > most:
            cautions.append(
                f"pull.speed_mm_s = {pull.speed_mm_s:g} is beyond hand.max_speed_mm_s, so those "
                f"pulls are made at {most:g}"
            )
        return cautions

    def check_start(self, scenario: Any, seed: int) -> None:
        set_up(scenario, seed).game.close()

    def play(
        self, scenario: Any, seed: int, players: Sequence[Any]
    ) -> tuple[Row, list[tuple[Any, ...]]]:
        setup = set_up(scenario, seed)
        position, technique = setup.position, _technique(scenario, setup)
        with setup.game as game:
            above = sum(at.layer > position.layer for at, _ in game.tower.items())
            shared_n = None if abilities(scenario.physics).simulates else _load_n(game, position)
            entry = game.step(Move.pull(position, two_handed=scenario.pull.two_handed), technique)
            row, moves = rows_of(game)
        return row | {
            "ending": "collapse" if entry.fell else "stood",
            "fell": int(entry.fell),
            "position": str(position),
            "blocks_above": above,
            "style": way_out(position, technique)[0],
            "load_n": shared_n if entry.load_n is None else entry.load_n,
            "peak_force_n": entry.force_n,
            "followed_mm": float(entry.feel.followed_mm) if entry.feel else None,
            "sway_mm": entry.sway_mm,
            "sway_estimated": int(bool(entry.sway_estimated)),
            "margin_mm": entry.margin_mm,
            "gave_up": int(entry.gave_up),
            "tower_seed": game.seed,
        }, moves

    def record(
        self, scenario: Any, row: Row, moves: Sequence[Row], versions: Mapping[str, str]
    ) -> Record:
        as_a_game = row | {"seed": row["tower_seed"]}
        return super().record(
            at_stage(scenario.as_game(), row["tower"]), as_a_game, moves, versions
        )


def _load_n(game: Game, position: Position) -> float:
    """The ideal engine leaves the load out of its log, as it would slow every move of a game."""
    contacts = game.contacts()
    return float(contacts.loc[contacts["lower"] == str(position), "normal_n"].sum())


def _technique(scenario: PullScenario, setup: Setup) -> Technique:
    pull = scenario.pull
    if pull.style == "careful":
        usual = technique_for(setup.position, setup.feel, scenario)
    else:
        usual = Technique(pull.style)
    speed_mm_s = pull.speed_mm_s or usual.speed_mm_s
    return replace(
        usual, direction=pull.direction, speed_mm_s=speed_mm_s, give_up_mm=pull.give_up_mm
    )
