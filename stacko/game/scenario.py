"""A scenario: every setting of a game but its seed, checked once `inputs/` has read it."""

import re
from collections.abc import Mapping
from math import atan, degrees
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from stacko.errors import InputError
from stacko.game.hands import (
    HandTables,
    checked_tables,
    named_hand,
    spelled_player,
    split_player,
    with_hand,
)
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.measured_blocks import with_measurements
from stacko.inputs.overrides import apply_overrides, flattened
from stacko.inputs.scenario_files import read_scenario
from stacko.inputs.spelling import quoted
from stacko.inputs.validation import TupleOf, validate
from stacko.rules.blocks import (
    BLOCKS_BY_TOKEN,
    TOKEN_HELP,
    UNLABELLED,
    block_typed,
)
from stacko.rules.house import STANDARD, RulesLike
from stacko.rules.options import RuleOptions, with_house
from stacko.rules.seats import check_player_count, check_seat, player_names
from stacko.rules.typed_tower import MAX_LAYERS, parse_tower
from stacko.settings import BlockSettings, HandSettings, PhysicsSettings, Section, TableSettings

_BOXED_LAYERS = 15

# In 0.1.0 the flick ignored these, and they were stored with whatever values they had.
_IGNORED_BY_THE_FLICK = ("reflex_s", "reaction_s", "aim_deg", "place_mm", "tap_hz", "force_sense")


class TowerSettings(Section):
    layers: int = Field(_BOXED_LAYERS, ge=2, le=MAX_LAYERS)
    set: tuple[str, ...] | None = None  # None: the box of the edition
    start: str | None = None  # a typed tower, in place of a shuffled one

    @model_validator(mode="before")
    @classmethod
    def _a_set_alone_is_used_whole(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("set") is None:
            return data
        tokens = _tokens(data["set"])
        if "layers" not in data and (len(tokens) % 3 or not 2 <= len(tokens) / 3 <= MAX_LAYERS):
            raise ValueError(
                f"the set has {len(tokens)} blocks, which do not make 2 to {MAX_LAYERS} whole "
                "layers; change the set, or give tower.layers"
            )
        return {"layers": len(tokens) // 3, **data, "set": tokens}

    @field_validator("start")
    @classmethod
    def _tidy_start(cls, text: str | None) -> str | None:
        return None if text is None else str(parse_tower(text))

    @model_validator(mode="after")
    def _typed_or_shuffled(self) -> Self:
        if self.start is not None and (self.set is not None or self.layers != _BOXED_LAYERS):
            raise ValueError("start gives the whole tower, so leave out layers and set")
        return self


def _tokens(typed: object) -> tuple[str, ...]:
    words = re.findall(r"[^\s,;\[\]]+", typed) if isinstance(typed, str) else typed
    if not isinstance(words, list | tuple) or not words:
        raise ValueError(f'set must be a list of blocks, such as ["R1", "W"], not {quoted(typed)}')
    tokens = tuple(str(block_typed(str(word))).upper() for word in words)
    for word, token in zip(words, tokens, strict=True):
        if BLOCKS_BY_TOKEN.get(token, UNLABELLED) == UNLABELLED:
            raise ValueError(f"the set has {quoted(word)}, but {TOKEN_HELP}")
    return tokens


class LimitSettings(Section):
    free_moves: int = Field(20, ge=0, le=1000)  # probes, switches and straightenings in a row
    max_blocks: int = Field(1000, ge=1, le=1000)  # no tower of 100 layers allows as many moves


class AgentSettings(Section):
    notice_foul: float = Field(0.5, ge=0, le=1)  # assumed: each built-in agent's chance to call


class Scenario(Section):
    """The settings of a game. `load_scenario` reads them from a file."""

    version: Literal[2] = 2
    game: Literal["stacko"] = "stacko"
    name: str = "custom"
    description: str = ""
    players: TupleOf[str] = ("careful",) * 4
    blocks: BlockSettings = BlockSettings()
    tower: TowerSettings = TowerSettings()
    rules: RuleOptions = RuleOptions()
    hand: HandSettings = HandSettings()
    hands: Annotated[dict[str, dict[str, Any]], AfterValidator(HandTables)] = HandTables()
    table: TableSettings = TableSettings()
    physics: PhysicsSettings = PhysicsSettings()
    limits: LimitSettings = LimitSettings()
    agents: AgentSettings = AgentSettings()

    @field_validator("players", mode="before")
    @classmethod
    def _names_or_a_count(cls, players: Any) -> Any:
        names = player_names(players)
        if isinstance(names, list | tuple):
            check_player_count(len(names))
        return names

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, settings: Any) -> Any:
        settings = _from_version_1(settings)
        if isinstance(settings, Mapping) and "hands" in settings:
            return {**settings, "hands": checked_tables(settings["hands"])}
        return settings

    @model_validator(mode="after")
    def _players_have_known_hands(self) -> Self:
        vars(self)["players"] = tuple(spelled_player(one, self.hands) for one in self.players)
        return self

    @model_validator(mode="after")
    def _blocks_do_not_slide_off(self) -> Self:
        key, friction = "blocks.friction", self.blocks.friction
        if self.table.friction is not None and self.table.friction < friction:
            key, friction = "table.friction", self.table.friction
        if abs(self.table.slope) >= friction:
            raise ValueError(
                f"with {key} = {friction:g} the blocks slide off a table that is tilted "
                f"by {degrees(atan(friction)):.1f} degrees, and table.tilt_deg is "
                f"{self.table.tilt_deg:g}"
            )
        return self

    def hand_of(self, seat: int) -> HandSettings:
        """The whole hand that plays in `seat`. Raises InputError if there is no such seat."""
        check_seat(seat, len(self.players))
        return named_hand(split_player(self.players[seat - 1])[1], self.hand, self.hands)

    @checked
    def with_settings(self, overrides: Mapping[str, Any]) -> "Scenario":
        """A copy with some keys changed, such as `{"blocks.friction": 0.4}`.

        Raises InputError if `overrides` has an unknown key, or a value out of range.
        """
        own = self.model_dump(exclude_unset=True)
        if "hand" in own and "hand.model" in dict(flattened(overrides)):
            # A record lists every key, and those that its model gave must follow the new one.
            given = HandSettings(model=self.hand.model).model_dump()
            own["hand"] = {key: value for key, value in own["hand"].items() if value != given[key]}
        settings = apply_overrides(own, overrides)
        return validate(Scenario, with_measurements(settings))


@checked
def load_scenario(
    name_or_path: Scenario | PathLike = "classic", overrides: Mapping[str, Any] | None = None
) -> Scenario:
    """Read a bundled scenario or a TOML file, and change the dotted keys in `overrides`.

    Raises InputError if `name_or_path` is not a tower's scenario, or a key or value is refused.
    """
    if isinstance(name_or_path, Scenario):
        return name_or_path.with_settings(overrides) if overrides else name_or_path
    raw = read_scenario(name_or_path)
    if raw.game == "cards":
        raise InputError(f"{raw.where}: this is a card game; play it with stacko cards play")
    if raw.game == "single-pull":
        raise InputError(f"{raw.where}: this is an experiment of single pulls; use stacko run")
    return raw.checked(Scenario, overrides)


def under_rules(scenario: Scenario, rules: RulesLike | None) -> Scenario:
    """The scenario under the house rules that a user gave. None changes and imports nothing."""
    if rules is None:
        return scenario
    return scenario.model_copy(update={"rules": with_house(scenario.rules, rules)})


def ready_to_play(scenario: Scenario, rules: RulesLike | None = None) -> Scenario:
    """For a new game, which imports the rules that its scenario names, as it does the agents."""
    if rules is None and scenario.rules.house == STANDARD:
        return scenario
    return under_rules(scenario, scenario.rules.house if rules is None else rules)


def known_by_seat(scenario: Scenario) -> list[Scenario]:
    """What each is told: its own hand as `[hand]`, and only the spread of any measured blocks."""
    if scenario.blocks.measured is not None:
        blocks = BlockSettings(**scenario.blocks.model_dump(exclude={"measured"}))
        scenario = scenario.model_copy(update={"blocks": blocks})
    return [from_seat(scenario, seat) for seat in range(1, len(scenario.players) + 1)]


def hands_in_play(scenario: Scenario) -> dict[str, HandSettings]:
    """By name, in the order of the seats. The name of `[hand]` itself is empty."""
    names = dict.fromkeys(split_player(player)[1] for player in scenario.players)
    return {name: named_hand(name, scenario.hand, scenario.hands) for name in names}


def from_seat(scenario: Scenario, seat: int) -> Scenario:
    """The same game, written so that `[hand]` is this seat's. Every seat keeps its hand."""
    own = split_player(scenario.players[seat - 1])[1]
    if not own:
        return scenario
    hands, plain = hands_in_play(scenario), "others"
    while plain in map(str.casefold, hands):
        plain += "_"
    names = {name: "" if name == own else name or plain for name in hands}
    seated = map(split_player, scenario.players)
    changes = {
        "players": tuple(with_hand(agent, names[name]) for agent, name in seated),
        "hand": hands.pop(own),
        "hands": HandTables({names[name]: hand.model_dump() for name, hand in hands.items()}),
    }
    return scenario.model_copy(update=changes)


def _from_version_1(settings: Any) -> Any:
    """A scenario of version 1 has the flick, unless it names another hand."""
    if not isinstance(settings, Mapping) or settings.get("version") != 1:
        return settings
    hand = settings.get("hand", {})
    if isinstance(hand, BaseModel):
        hand = hand.model_dump(exclude_unset=True)
    if isinstance(hand, Mapping):
        hand = {"model": "flick", **hand}
    return {**settings, "version": 2, "hand": hand}


def stored_by_0_1(settings: Any) -> Any:
    """The settings in a record or an experiment file that stacko 0.1.0 wrote."""
    settings = _from_version_1(settings)
    if isinstance(settings, Mapping) and isinstance(players := settings.get("players"), list):
        # An experiment's own agents could have any name, and none named a hand.
        names = [name.replace("@", " at ") if isinstance(name, str) else name for name in players]
        settings = {**settings, "players": names}
    hand = settings.get("hand") if isinstance(settings, Mapping) else None
    if not isinstance(hand, Mapping) or hand.get("model") != "flick":
        return settings
    used = {key: value for key, value in hand.items() if key not in _IGNORED_BY_THE_FLICK}
    return {**settings, "hand": used}
