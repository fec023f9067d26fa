"""Why a move is illegal, in words that name the rule and what was allowed."""

from stacko.cards.deck import Card
from stacko.cards.moves import CardMove, Kind
from stacko.cards.observation import Phase
from stacko.errors import IllegalMoveError
from stacko.rules.blocks import Colour

_WAITING_FOR = {
    "drawn": "has drawn, and must play the drawn card or pass",
    "answer": "must answer the Wild Draw Four with accept or challenge",
    "colour": "must first name the opening Wild's colour, as in 'colour red'",
}
_NO_OCCASION = {
    "pass": "must draw before passing",
    "accept": "has no Wild Draw Four to accept",
    "challenge": "has no Wild Draw Four to challenge",
    "colour": "has no opening Wild to name; a played Wild is written 'play W red'",
}


def out_of_phase(phase: Phase, kind: Kind, seat: int) -> IllegalMoveError:
    if phase == "over":
        return IllegalMoveError("the round is over, and no move is legal after its end")
    why = _WAITING_FOR.get(phase) or _NO_OCCASION.get(kind, "must play or draw")
    return IllegalMoveError(f"seat {seat} {why}")


def not_the_drawn_card(drawn: Card | None) -> IllegalMoveError:
    if drawn is None:
        return IllegalMoveError("there was no card to draw, so the only move left is pass")
    return IllegalMoveError(f"after a draw only the drawn card, {drawn}, may be played")


def unplayable(
    card: Card | None, seat: int, hand: list[Card], top: Card, colour: Colour | None
) -> IllegalMoveError:
    if card not in hand:
        return IllegalMoveError(f"seat {seat} does not hold {card}")
    face = f", a card with the face of {top}" if top.colour else ""
    return IllegalMoveError(f"{card} does not fit: play a {colour} card{face} or a Wild, or draw")


def wrong_colour_word(card: Card) -> IllegalMoveError:
    if card.colour:
        return IllegalMoveError(f"only a Wild names a colour, and {card} is not one")
    return IllegalMoveError(f"a Wild must name a colour, as in 'play {card} red'")


def nothing_to_catch(seat: int) -> IllegalMoveError:
    return IllegalMoveError(
        f"seat {seat} cannot be caught: a catch must come straight after it plays its last card "
        "but one without calling UNO, and not after a 0 or 7 that moves hands"
    )


def seated(seat: int | None, players: int) -> int:
    if seat is None or not 1 <= seat <= players:
        raise IllegalMoveError(f"there is no seat {seat}: the seats are 1 to {players}")
    return seat


def check_swap(move: CardMove, mover: int, players: int, *, due: bool) -> None:
    if move.seat is None:
        if due:
            raise IllegalMoveError("in Seven-O a 7 swaps hands: add 'swap SEAT' to the play")
    elif not due:
        raise IllegalMoveError("only a 7 in Seven-O swaps hands, and not as a last card")
    elif seated(move.seat, players) == mover:
        raise IllegalMoveError(f"seat {mover} cannot swap hands with itself")
