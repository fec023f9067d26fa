"""Single pulls. Each is a game of one move, so its record replays like any other.

A stage of the game is reached by the rules alone, and only then built and settled. That costs far
less than playing it, and the points of a trial that differ only in the pull share the tower.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from stacko.agents.skills import technique_for
from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Column, Row
from stacko.experiments.kinds.tower_games import TowerGames, rows_of
from stacko.game import Game, Record, Scenario
from stacko.game.branching import try_move
from stacko.game.scenario import TowerSettings
from stacko.game.seeding import starting_tower
from stacko.inputs.arguments import DRAWN_SEEDS
from stacko.physics.abilities import abilities
from stacko.physics.engine import SLOWEST_MM_S, Feel, Technique, way_out
from stacko.physics.ideal import IdealEngine
from stacko.rules import Move, Position, RuleOptions, Tower
from stacko.rules.typed_tower import MAX_LAYERS
from stacko.settings import Section

_SLOTS = {"any": (0, 1, 2), "side": (0, 2), "centre": (1,), "a": (0,), "b": (1,), "c": (2,)}
_OF_A_TOWER = ("name", "description", "blocks", "tower", "hand", "table", "physics")
_OF_A_GAME = ("players", "hands", "rules", "limits", "agents")
_PULLER = ("careful", "careful")  # a game needs two seats, and seat 1 makes the pull

_ALSO_SHOWN = ("ending", "reason", "failed_layer", "blocks_fallen", "sim_seconds", "error")

# Draws of a tower before the settings are blamed. Only those with such a block are built.
_MOST_DRAWS, _MOST_BUILT = 500, 30


class PullSettings(Section):
    blocks_moved: int = Field(0, ge=0, le=1000)  # the stage of the game
    layer: int | None = Field(None, ge=1, le=MAX_LAYERS)  # None: any in reach
    slot: Literal["any", "side", "centre", "a", "b", "c"] = "any"
    feel: Literal["any", "loose", "tight"] = "any"
    style: Literal["careful", "push", "tap", "slide", "swing"] = "careful"
    speed_mm_s: float | None = Field(None, ge=SLOWEST_MM_S, le=2000)
    direction: Literal[1, -1] = 1
    give_up_mm: float | None = Field(None, ge=0.05, le=1000)
    two_handed: bool = False

    @field_validator("slot", mode="before")
    @classmethod
    def _either_spelling(cls, slot: Any) -> Any:
        word = slot.strip().lower() if isinstance(slot, str) else slot
        return "centre" if word == "center" else word

    def wanted(self) -> str:
        """The block to pull, in words."""
        feel = "" if self.feel == "any" else f"{self.feel} "
        kind = {"any": "block", "side": "side block", "centre": "centre block"}
        layer = f" in layer {self.layer}" if self.layer else ""
        return f"{feel}{kind.get(self.slot, f'block at slot {self.slot}')}{layer}"


class PullScenario(Scenario):
    version: Literal[2] = 2
    game: Literal["single-pull"] = "single-pull"  # type: ignore[assignment]
    players: tuple[str, ...] = _PULLER
    pull: PullSettings = PullSettings()

    @model_validator(mode="after")
    def _one_pull_is_no_game(self) -> Self:
        for name in _OF_A_GAME:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"a single pull has no use for {name}; [pull] says how it is made")
        if self.pull.feel == "tight" and not abilities(self.physics).simulates:
            raise ValueError('on the ideal engine no block is tight; change pull.feel = "tight"')
        measured = self.blocks.measured
        if self.pull.blocks_moved and measured and any(measured.position or ()):
            raise ValueError(
                "the position column of blocks.measured says where blocks start, but with "
                f"pull.blocks_moved = {self.pull.blocks_moved} they have been moved; leave out "
                "that column"
            )
        return self

    def as_game(self) -> Scenario:
        """A game with these blocks, hand and table, in which any block in reach may be pulled."""
        shared = {name: getattr(self, name) for name in _OF_A_TOWER}
        return Scenario(**shared, players=_PULLER, rules=RuleOptions(matching=False))


class _Setup(NamedTuple):
    game: Game  # the caller's own
    position: Position
    feel: Feel | None  # found on a copy, so the tower is untouched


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

    def ignored_by(self, scenario: Any, key: str) -> str | None:
        if key.startswith((*_OF_A_GAME, "hand.place_mm")):
            return "a single pull"
        if key == "pull.direction" and _always_slides(scenario):
            return "a slide"
        return super().ignored_by(scenario, key)

    def in_effect(self, scenario: Any, key: str, value: Any) -> tuple[Any, str]:
        if key == "pull.speed_mm_s" and value is not None:
            fastest = scenario.hand.max_speed_mm_s
            return min(value, fastest), f"no pull is faster than hand.max_speed_mm_s, {fastest:g}"
        is_centre = _SLOTS[scenario.pull.slot] == (1,)
        if key == "pull.style" and is_centre and value in ("slide", "swing"):
            return "tap", "a centre block cannot slide or swing, and is tapped"
        if key == "pull.style" and value == "careful" and _always_slides(scenario):
            return "slide", "a careful player slides a side block"
        if key == "pull.feel" and not abilities(scenario.physics).simulates:
            return "loose", "on the ideal engine every block is loose"
        return (_SLOTS[value], "they are one slot") if key == "pull.slot" else (value, "")

    def cautions(self, scenario: Any) -> list[str]:
        cautions = super().cautions(scenario)
        pull, most = scenario.pull, scenario.hand.max_speed_mm_s
        if (pull.speed_mm_s or 0) > most:
            cautions.append(
                f"pull.speed_mm_s = {pull.speed_mm_s:g} is beyond hand.max_speed_mm_s, so those "
                f"pulls are made at {most:g}"
            )
        return cautions

    def check_start(self, scenario: Any, seed: int) -> None:
        _set_up(scenario, seed).game.close()

    def play(
        self, scenario: Any, seed: int, players: Sequence[Any]
    ) -> tuple[Row, list[tuple[Any, ...]]]:
        setup = _set_up(scenario, seed)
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
            _at_stage(scenario.as_game(), row["tower"]), as_a_game, moves, versions
        )


def _load_n(game: Game, position: Position) -> float:
    """The ideal engine leaves the load out of its log, as it would slow every move of a game."""
    contacts = game.contacts()
    return float(contacts.loc[contacts["lower"] == str(position), "normal_n"].sum())


def _technique(scenario: PullScenario, setup: _Setup) -> Technique:
    pull = scenario.pull
    if pull.style == "careful":
        usual = technique_for(setup.position, setup.feel, scenario)
    else:
        usual = Technique(pull.style)
    speed_mm_s = pull.speed_mm_s or usual.speed_mm_s
    return replace(
        usual, direction=pull.direction, speed_mm_s=speed_mm_s, give_up_mm=pull.give_up_mm
    )


def _set_up(scenario: PullScenario, seed: int) -> _Setup:
    """Draw towers until one stands and has a safe block of the kind that is asked for."""
    pull, plain, built = scenario.pull, scenario.as_game(), 0
    problem, refusal = f"no game lasts so long, of {_MOST_DRAWS} that were tried", ""
    for draw in range(_MOST_DRAWS):
        shuffle, moves, choice = np.random.SeedSequence(seed, spawn_key=(draw,)).spawn(3)
        tower = _played_on(starting_tower(plain, shuffle), plain, pull.blocks_moved, moves)
        if tower is None:
            continue
        rng = np.random.default_rng(choice)
        tower_seed, places = int(rng.integers(DRAWN_SEEDS)), _places(tower, pull, rng)
        problem = f"no safe {pull.wanted()} is in reach"
        if not places:
            continue
        if (built := built + 1) > _MOST_BUILT:
            break
        game = _settled(_at_stage(plain, tower), tower_seed)
        if isinstance(game, str):
            refusal = game
            continue
        refusal = ""
        for position in places:
            feel = _feel(game, position) if pull.feel != "any" or pull.style == "careful" else None
            if feel is None or pull.feel in ("any", "loose" if feel.loose else "tight"):
                return _Setup(game.copy(), position, feel)
    raise InputError(refusal or f"with pull.blocks_moved = {pull.blocks_moved}, {problem}")


def _at_stage(scenario: Scenario, tower: Tower | str) -> Scenario:
    return scenario.model_copy(update={"tower": TowerSettings(start=str(tower))})


def _played_on(
    tower: Tower, scenario: Scenario, blocks: int, seed: np.random.SeedSequence
) -> Tower | None:
    """The tower after random safe moves with perfect hands, or None if it did not last."""
    rng, hand = np.random.default_rng(seed), Technique()
    statics = IdealEngine(tower, scenario.blocks, scenario.table)
    for _ in range(blocks):
        if not (safe := _safe(tower)):
            return None
        source = safe[rng.integers(len(safe))]
        block, tower = tower[source], tower.without(source)
        slots = tower.open_slots
        target = tower.landing(1 if 1 in slots else slots[rng.integers(len(slots))])
        if statics.pull(source, hand, False).fell or statics.place(target, hand).fell:
            return None
        assert block is not None
        tower = tower.with_block(target, block)
    return tower


def _safe(tower: Tower) -> list[Position]:
    return [at for at, _ in tower.items() if at.layer <= tower.reach and tower.is_safe(at)]


def _places(tower: Tower, pull: PullSettings, rng: np.random.Generator) -> list[Position]:
    """The safe blocks in the place that is asked for, in a random order."""
    safe = _safe(tower)
    shuffled = (safe[index] for index in rng.permutation(len(safe)))
    return [
        at for at in shuffled if at.slot in _SLOTS[pull.slot] and pull.layer in (None, at.layer)
    ]


@lru_cache(maxsize=128)
def _settled(scenario: Scenario, seed: int) -> Game | str:
    """The game, or why it cannot start. Between moves it holds nothing that needs closing."""
    try:
        return Game(scenario, seed)
    except InputError as error:
        return str(error)


def _feel(game: Game, position: Position) -> Feel | None:
    return try_move(game, Move.probe(position)).entry.feel


def _always_slides(scenario: PullScenario) -> bool:
    return 1 not in _SLOTS[scenario.pull.slot] and scenario.pull.style in ("slide", "careful")
