"""One moment of a card game as a case."""

from collections.abc import Sequence
from typing import Any

from stacko.cards.deck import Card
from stacko.cards.judge import Case, first_illegal, set_out, verdict_of
from stacko.cards.match import Match
from stacko.cards.moves import CardMove
from stacko.cards.record import CardRecord, RecordedShuffler
from stacko.cards.round import Round
from stacko.cases.writing import case_text
from stacko.errors import InputError

_SPARE_CARDS = 6  # as many as any one move can take, for a move that is added later


class _Shuffler(RecordedShuffler):
    """A case cannot refill its pile, so it is given the refills as part of the pile."""

    refilled: list[Card]

    def refill(self, discards: list[Card], /) -> Sequence[Card]:
        pile = super().refill(discards)
        self.refilled += pile
        return pile


def card_excerpt(record: CardRecord, number: int, note: str) -> str:
    """The case that ends with move `number`. The moves before that one must be legal."""
    shuffler, rules = _Shuffler(record.rounds), record.settings.rules
    match = Match(record.settings, shuffler)
    for index, text in enumerate(record.moves[:number]):
        if not match.round.log or match.round.hides_nothing:
            first, played, keys = index, match.round, _keys(match.round)
            pile, shuffler.refilled = played.piles.draw[::-1], []
        if index < number - 1:
            match.step(CardMove.parse(text))
    first_illegal(record.moves[number - 1 : number], match.step)
    drawn = len(pile) + len(shuffler.refilled) - len(played.piles.draw)
    # A refill may hold cards that the case has elsewhere, so none of it is kept as spare.
    draw = [*pile, *shuffler.refilled][: max(drawn, min(drawn + _SPARE_CARDS, len(pile)))]
    keys |= {"draw": " ".join(draw), "moves": record.moves[first:number]}
    try:
        again = set_out(Case(**keys, rules=rules))
        illegal = first_illegal(keys["moves"], again.step)
    except InputError:
        raise InputError(
            f"move {number} turns on a draw pile that has run out, which a case cannot give"
        ) from None
    if illegal:
        notes = [note, f"It is illegal: {illegal['reason']}."]
        return case_text(notes, keys, rules, {"legal": False, "move": illegal["move"]})
    return case_text([note], keys, rules, verdict_of(again) | {"direction": again.direction})


def _keys(played: Round) -> dict[str, Any]:
    named = {"colour": played.colour.value} if played.colour and not played.top.colour else {}
    return {
        "hands": [" ".join(hand) for hand in played.hands],
        "discard": str(played.top),
        "to_move": played.to_move,
        "direction": played.direction,
        **named,
    }
