"""Moves and their notation."""

import operator
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, cast

from stacko.cards.deck import CARDS, Card
from stacko.errors import InputError
from stacko.inputs.spelling import british, quoted, suggest
from stacko.rules.blocks import Colour

Kind = Literal[
    "play", "draw", "pass", "accept", "challenge", "colour", "catch", "prompt", "misplay"
]

_CARD = r"(?P<card>\S+)"
_COLOUR = f"(?P<colour>{'|'.join(Colour)})"
_SEAT = r"(?P<seat>[0-9]{1,9})"
_FORMS = {
    "play": (
        "play CARD [COLOUR] [swap SEAT] [uno]",
        f"{_CARD}(?: {_COLOUR})?(?: swap {_SEAT})?(?P<uno> uno!?)?",
    ),
    "draw": ("draw", ""),
    "pass": ("pass", ""),
    "accept": ("accept", ""),
    "challenge": ("challenge", ""),
    "colour": ("colour COLOUR", _COLOUR),
    "catch": ("catch SEAT", _SEAT),
    "prompt": ("prompt SEAT", _SEAT),
    "misplay": ("misplay CARD", _CARD),
}


def _match(kind: str, rest: str, text: str) -> re.Match[str]:
    if kind not in _FORMS:
        raise InputError(f"cannot read {quoted(text)}: unknown move; {suggest(kind, _FORMS)}")
    usage, pattern = _FORMS[kind]
    found = re.fullmatch(pattern, rest)
    if found is None:
        colours = f", where COLOUR is one of {', '.join(Colour)}" if "COLOUR" in usage else ""
        raise InputError(f"cannot read {quoted(text)}: write '{usage}'{colours}")
    return found


@dataclass(frozen=True, slots=True)
class CardMove:
    """One move. `seat` is the seat that it names: the one swapped with, caught or fined."""

    kind: Kind
    card: Card | None = None
    colour: Colour | None = None
    seat: int | None = None
    uno: bool = False
    _text: str = field(init=False, compare=False)  # made once, since records write every move

    def __post_init__(self) -> None:
        # The rules trust these types, and an agent may have built the move from plain text.
        if self.card is not None:
            object.__setattr__(self, "card", Card(self.card))
        if self.colour is not None:
            object.__setattr__(self, "colour", Colour(self.colour))
        if self.seat is not None:
            object.__setattr__(self, "seat", operator.index(self.seat))
        words: list[str] = [word for word in (self.kind, self.card, self.colour) if word]
        if self.seat is not None:
            words.append(f"swap {self.seat}" if self.kind == "play" else str(self.seat))
        if self.uno:
            words.append("uno")
        text = " ".join(words)
        _match(self.kind, text.partition(" ")[2].lower(), text)
        object.__setattr__(self, "_text", text)

    @staticmethod
    def parse(text: str) -> "CardMove":
        """Read a move such as `play W blue uno`, in any case. It need not be legal.

        Raises InputError if `text` is not a move.
        """
        return _parse(text)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<CardMove {self}>"


DRAW, PASS = CardMove("draw"), CardMove("pass")
ACCEPT, CHALLENGE = CardMove("accept"), CardMove("challenge")
ANSWERS = (ACCEPT, CHALLENGE)
NAMINGS = tuple(CardMove("colour", colour=colour) for colour in Colour)


def _parse(text: str) -> CardMove:
    word, _, rest = " ".join(text.lower().split()).partition(" ")
    kind = british(word)
    found = _match(kind, rest, text)
    parts = {name: value for name, value in found.groupdict().items() if value}
    return CardMove(
        cast(Kind, kind),
        Card(parts["card"].upper()) if "card" in parts else None,
        Colour(parts["colour"]) if "colour" in parts else None,
        int(parts["seat"]) if "seat" in parts else None,
        "uno" in parts,
    )


@cache
def _ways_to_play(swaps: tuple[int, ...], uno: bool) -> dict[Card, tuple[CardMove, ...]]:
    """Every way to lay each card, built once so that listing the legal moves creates none."""

    def ways(card: Card) -> tuple[CardMove, ...]:
        if card.colour is None:
            return tuple(CardMove("play", card, colour, uno=uno) for colour in Colour)
        if card.face == "7" and swaps:
            return tuple(CardMove("play", card, seat=seat, uno=uno) for seat in swaps)
        return (CardMove("play", card, uno=uno),)

    return {card: ways(card) for card in CARDS.values()}


@cache
def plays_by_hand_size(
    swaps: tuple[int, ...],
) -> tuple[dict[Card, tuple[CardMove, ...]], ...]:
    """The plays from a hand of one card (no swap), of two (with the call) and of more."""
    return _ways_to_play((), False), _ways_to_play(swaps, True), _ways_to_play(swaps, False)
