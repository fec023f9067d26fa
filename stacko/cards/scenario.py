"""The settings of a card game."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from stacko.cards.options import CardRules, require_seats
from stacko.errors import InputError
from stacko.game.catalogue import read_scenario
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.overrides import apply_overrides, split_names
from stacko.inputs.validation import TupleOf, validate
from stacko.rules.seats import check_player_count
from stacko.settings import Section


class CardLimits(Section):
    """The rules let players keep a game going for ever, so a played game has a limit."""

    moves: int = Field(100_000, ge=1, le=1_000_000)


class CardScenario(Section):
    """Everything about a card game but its seed."""

    game: Literal["cards"] = "cards"
    version: Literal[1] = 1
    name: str = "custom"
    description: str = ""
    players: TupleOf[str] = ("careful",) * 4
    mode: Literal["round", "match"] = "round"
    target_score: int = Field(500, ge=1, le=10_000)  # ends a match
    forget_uno: float = Field(0.0, ge=0, le=1)  # the chance that an agent leaves out a call
    rules: CardRules = CardRules()
    limits: CardLimits = CardLimits()

    @field_validator("players", mode="before")
    @classmethod
    def _names_or_a_count(cls, players: Any) -> Any:
        if type(players) is int:
            return ("careful",) * check_player_count(players)
        return split_names(players) if isinstance(players, str) else players

    @model_validator(mode="after")
    def _seats_suit_the_rules(self) -> Self:
        require_seats(len(self.players), self.rules)
        return self

    def with_settings(self, overrides: Mapping[str, Any]) -> "CardScenario":
        """A copy with some keys changed, such as `{"rules.partners": True}`.

        Raises InputError if `overrides` has an unknown key, or a value out of range.
        """
        return validate(CardScenario, apply_overrides(self.model_dump(), overrides))


@checked
def load_scenario(
    name_or_path: CardScenario | PathLike = "cards", overrides: Mapping[str, Any] | None = None
) -> CardScenario:
    """Read a bundled scenario or a TOML file, and change the dotted keys in `overrides`.

    Raises InputError if `name_or_path` is not a card scenario, or a key or value is refused.
    """
    if isinstance(name_or_path, CardScenario):
        return name_or_path.with_settings(overrides) if overrides else name_or_path
    raw = read_scenario(name_or_path)
    if raw.game != "cards":
        raise InputError(
            f'{raw.where}: a card scenario has game = "cards"; play a tower with stacko play'
        )
    where = f"{raw.where} (with the settings given)" if overrides else raw.where
    return validate(CardScenario, raw.settings(overrides), where)
