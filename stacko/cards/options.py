"""The `[rules]` table of the card game, and the small rules that turn on it."""

from collections.abc import Iterable
from typing import Literal

from stacko.cards.deck import Card
from stacko.errors import InputError
from stacko.rules.blocks import Colour
from stacko.rules.seats import check_player_count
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
