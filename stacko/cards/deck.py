"""The 108 cards, which of them fits on which, and the two piles that they lie in."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Self

from stacko.errors import InputError
from stacko.inputs.spelling import quoted
from stacko.rules.blocks import Colour

ACTION_POINTS, WILD_POINTS = 20, 50


class Card(str):
    """A card is its own notation, so `Card("r5") == "R5"`. The two Wilds have no colour."""

    __slots__ = ("colour", "face", "points")
    colour: Colour | None
    face: str
    points: int

    def __new__(cls, token: str) -> Self:
        card = CARDS.get(token.upper())
        if not isinstance(card, cls):
            raise InputError(
                f"unknown card {quoted(token)}: write a colour (R, Y, G or B) and a face "
                "(0 to 9, S, R or D), such as R5 or GS, or else W or W4"
            )
        return card

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (str(self),)


def _printed(colour: Colour | None, face: str) -> Card:
    card = str.__new__(Card, colour.letter + face if colour else face)
    card.colour, card.face = colour, face
    card.points = int(face) if face.isdigit() else ACTION_POINTS if colour else WILD_POINTS
    return card


WILD, WILD_FOUR = _printed(None, "W"), _printed(None, "W4")
_COPIES = {
    _printed(colour, face): 1 if face == "0" else 2 for colour in Colour for face in "0123456789SRD"
} | {WILD: 4, WILD_FOUR: 4}

# There is one object for each kind of card, so the rules may compare cards with `is`.
CARDS: dict[str, Card] = {card: card for card in _COPIES}
DECK = tuple(card for card, copies in _COPIES.items() for _ in range(copies))

# FITTING[colour in force][top card] is the set of cards that may be played.
FITTING = {
    colour: {
        top: frozenset(c for c in _COPIES if c.colour in (None, colour) or c.face == top.face)
        for top in _COPIES
        if top.colour in (None, colour)
    }
    for colour in Colour
}


def parse_cards(text: str) -> list[Card]:
    """Read cards that are set apart by spaces, commas or semicolons."""
    return [Card(token) for token in text.replace(",", " ").replace(";", " ").split()]


def require_one_deck(cards: Iterable[Card]) -> None:
    for card, count in Counter(cards).items():
        if count > _COPIES[card]:
            raise InputError(f"there are {count} copies of {card}; the deck holds {_COPIES[card]}")


# Given the discards less the top card (perhaps none), returns the new draw pile, top first.
Refill = Callable[[list[Card]], Sequence[Card]]


class Piles:
    """Both piles. They are given top first, and kept top last."""

    def __init__(self, discard: Sequence[Card], draw: Sequence[Card], refill: Refill) -> None:
        self.discard = list(reversed(discard))
        self.draw = list(reversed(draw))
        self._refill = refill

    def take(self) -> Card | None:
        """The next card, or None if there is none even after a refill."""
        if not self.draw:
            self.draw.extend(reversed(self._refill(self.discard[:-1])))
            del self.discard[:-1]
        return self.draw.pop() if self.draw else None

    def give(self, hand: list[Card], count: int) -> None:
        """Add `count` cards to a hand, or what there is."""
        for _ in range(count):
            card = self.take()
            if card is None:
                return
            hand.append(card)
