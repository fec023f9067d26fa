"""The settings of a card game, and the small rules that turn on its `[rules]` table."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from stacko.cards.deck import Card
from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.overrides import apply_overrides
from stacko.inputs.scenario_files import read_scenario
from stacko.inputs.validation import TupleOf, validate
from stacko.rules.blocks import Colour
from stacko.rules.seats import check_player_count, player_names
from stacko.settings import Section


class CardRules(Section):
    """The options and variants of card UNO."""

    draw_two_skips: bool = True
    wild_four: Literal["colour_or_face", "colour"] = "colour_or_face"
    partners: bool = False
    seven_zero: bool = False


def require_seats(players: int, rules: CardRules) -> None:
    check_player_count(players)
    if rules.partners and (players < 4 or players % 2):
        raise InputError(f"rules.partners needs an even number of players from 4, not {players}")


def is_bluff(hand: Iterable[Card], colour: Colour | None, top: Card, rules: CardRules) -> bool:
    """Whether a Wild Draw Four from this hand is dishonest. Wilds in it do not count."""
    face = None if rules.wild_four == "colour" else top.face
    return any(card.colour and (card.colour == colour or card.face == face) for card in hand)


def team_of(seat: int, players: int, rules: CardRules) -> tuple[int, ...]:
    """The seats that win together with this one, itself included, in order."""
    if not rules.partners:
        return (seat,)
    across = players // 2
    return (seat, seat + across) if seat <= across else (seat - across, seat)


class CardLimits(Section):
    """The rules let players keep a game going for ever, so a played game has a limit."""

    moves: int = Field(100_000, ge=1, le=1_000_000)


class CardScenario(Section):
    """Everything about a card game but its seed."""

    game: Literal["cards"] = "cards"
    version: Literal[1] = 1
    name: str = "custom"
    description: str = ""
    players: Annotated[TupleOf[str], BeforeValidator(player_names)] = ("careful",) * 4
    mode: Literal["round", "match"] = "round"
    target_score: int = Field(500, ge=1, le=10_000)  # ends a match
    forget_uno: float = Field(0.0, ge=0, le=1)  # the chance that an agent leaves out a call
    rules: CardRules = CardRules()
    limits: CardLimits = CardLimits()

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
    return raw.checked(CardScenario, overrides)
