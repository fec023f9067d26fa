"""One round of card UNO: its state, what a player sees of it, and every rule that changes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from stacko.cards.deck import FITTING, WILD, WILD_FOUR, Card, Piles
from stacko.cards.moves import ANSWERS, DRAW, NAMINGS, PASS, CardMove, Kind, plays_by_hand_size
from stacko.cards.scenario import CardRules, is_bluff, team_of
from stacko.errors import IllegalMoveError
from stacko.rules.blocks import DRAW_TWO, REVERSE, SKIP, Colour
from stacko.rules.seats import ANTICLOCKWISE, CLOCKWISE, next_seat

Phase = Literal["turn", "drawn", "answer", "colour", "over"]

FINE = 2
_NOTHING: frozenset[Card] = frozenset()
_ONLY_DRAW, _ONLY_PASS = (DRAW,), (PASS,)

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


@dataclass(slots=True)
class CardObservation:
    """A copy of one seat's hand and of what is public. It holds no way back to the round."""

    seat: int
    hand: tuple[Card, ...]
    legal_moves: tuple[CardMove, ...]  # empty unless this seat is to move
    phase: Phase
    to_move: int
    direction: int  # 1 clockwise, -1 anticlockwise
    top: Card
    colour: Colour | None
    hand_sizes: tuple[int, ...]  # seat 1 first
    draw_pile: int
    discards: tuple[Card, ...]  # the top card last
    catchable: int | None  # the seat that forgot to call UNO, while it can be caught
    must_miss: tuple[int, ...]  # culprits with a turn to miss
    shown: tuple[Card, ...] | None  # the hand that this seat's last challenge showed it
    scores: tuple[int, ...]  # before this round
    rules: CardRules
    # The log only grows, so its length stands in for a copy at every move.
    _log: list[tuple[int, CardMove]] = field(repr=False, compare=False)
    _log_length: int = field(repr=False)

    @property
    def history(self) -> list[tuple[int, CardMove]]:
        """Each move of the round so far, with the seat that was to move at the time."""
        return self._log[: self._log_length]

    @property
    def team(self) -> tuple[int, ...]:
        """This seat, and its partner if it has one."""
        return team_of(self.seat, len(self.hand_sizes), self.rules)


class Outcome(NamedTuple):
    """The seat that went out (None in a blocked round), its team, and the round's points."""

    winner: int | None
    winners: tuple[int, ...]
    score: int


class Round:
    """A round in play. It starts with `to_move` to move and the top card's effect spent.

    An illegal move raises IllegalMoveError and changes nothing.
    """

    def __init__(
        self,
        hands: Sequence[Sequence[Card]],
        piles: Piles,
        rules: CardRules,
        *,
        to_move: int = 1,
        scores: tuple[int, ...] = (),
        direction: int = CLOCKWISE,
        colour: Colour | None = None,  # named for a Wild on top
    ) -> None:
        self.hands = [list(hand) for hand in hands]
        self.piles = piles
        self.rules = rules
        self.to_move = to_move
        self.direction = direction
        self.top = piles.discard[-1]
        self.colour: Colour | None = self.top.colour or colour
        self.phase: Phase = "turn" if self.colour else "colour"
        self.catchable: int | None = None
        self.outcome: Outcome | None = None
        self.log: list[tuple[int, CardMove]] = []
        self._players = len(hands)
        self._scores = scores or (0,) * self._players
        self._fitting = FITTING[self.colour][self.top] if self.colour else _NOTHING
        self._drawn: Card | None = None
        self._wild_four_by, self._bluffed = 0, False
        self._must_miss: tuple[int, ...] = ()
        self._blocked: tuple[int, ...] = ()  # seats that passed in a row with nothing to draw
        self._shown: list[tuple[Card, ...] | None] = [None] * self._players
        self._seven_zero = rules.seven_zero
        seats = range(1, self._players + 1)
        self._plays = [
            plays_by_hand_size(tuple(s for s in seats if s != seat) if rules.seven_zero else ())
            for seat in seats
        ]

    @property
    def hides_nothing(self) -> bool:
        """Whether a new Round with the same cards, colour, seat and direction would play alike."""
        pending = self.catchable or self._must_miss or self._blocked
        return self.phase in ("turn", "colour") and not pending

    def legal_moves(self) -> tuple[CardMove, ...]:
        """The choices of the seat to move: plays (with any call due), then `draw` or `pass`.

        Catches and fines are legal too at times, but are not listed.
        """
        phase, index = self.phase, self.to_move - 1
        if phase != "turn" and phase != "drawn":
            return ANSWERS if phase == "answer" else NAMINGS if phase == "colour" else ()
        hand, fitting = self.hands[index], self._fitting
        plays = self._plays[index][2 if len(hand) > 2 else len(hand) - 1]
        if phase == "drawn":
            return plays[self._drawn] + _ONLY_PASS if self._drawn in fitting else _ONLY_PASS
        moves: tuple[CardMove, ...] = ()
        listed = []
        for card in hand:
            if card in fitting and card not in listed:
                listed.append(card)
                moves += plays[card]
        return moves + _ONLY_DRAW

    def observe(self, seat: int | None = None) -> CardObservation:
        """What a seat sees; by default the seat to move."""
        to_move, hands, piles = self.to_move, self.hands, self.piles
        if seat is None:
            seat = to_move
        return CardObservation(
            seat,
            tuple(hands[seat - 1]),
            self.legal_moves() if seat == to_move else (),
            self.phase,
            to_move,
            self.direction,
            self.top,
            self.colour,
            tuple(map(len, hands)),
            len(piles.draw),
            tuple(piles.discard),
            self.catchable,
            self._must_miss,
            self._shown[seat - 1],
            self._scores,
            self.rules,
            self.log,
            len(self.log),
        )

    def step(self, move: CardMove) -> None:
        kind, seat = move.kind, self.to_move
        handler = self._HANDLERS[self.phase].get(kind)
        if handler is None:
            raise _out_of_phase(self.phase, kind, seat)
        handler(self, move)
        if kind != "play" and kind != "prompt":
            self.catchable = None
        self.log.append((seat, move))

    def open_with_top_card(self) -> None:
        """Give the card turned up its effect, as if the dealer, who is to move, had played it."""
        if self.top.face == REVERSE:
            self.direction = ANTICLOCKWISE
        else:
            self._act(self.top.face)

    def _play(self, move: CardMove) -> None:
        seat, card = self.to_move, move.card
        hand = self.hands[seat - 1]
        if self.phase == "drawn" and card is not self._drawn:
            raise _not_the_drawn_card(self._drawn)
        if card not in self._fitting or card not in hand:
            raise _unplayable(card, seat, hand, self.top, self.colour)
        colour = card.colour or move.colour
        if colour is None or (card.colour and move.colour):
            raise _wrong_colour_word(card)
        moves_hands = self._seven_zero and card.face in "07" and len(hand) > 1
        if moves_hands or move.seat is not None:
            _check_swap(move, seat, self._players, due=moves_hands and card.face == "7")

        hand.remove(card)
        if card is WILD_FOUR:
            self._wild_four_by = seat
            self._bluffed = is_bluff(hand, self.colour, self.top, self.rules)
        self.piles.discard.append(card)
        self.top, self.colour, self._fitting = card, colour, FITTING[colour][card]
        self.catchable = seat if len(hand) == 1 and not (move.uno or moves_hands) else None
        self._blocked = ()
        if not hand:
            self._go_out(card)
            return
        if moves_hands:
            self._move_hands(move.seat)
        self.phase = "turn"
        self._act(card.face)

    def _move_hands(self, swap_with: int | None) -> None:
        hands, index = self.hands, self.to_move - 1
        if swap_with is None:
            hands[:] = hands[-self.direction :] + hands[: -self.direction]
        else:
            hands[index], hands[swap_with - 1] = hands[swap_with - 1], hands[index]

    def _act(self, face: str) -> None:
        """Apply the face of the card that the seat to move has laid, and pass the turn on."""
        if face == WILD_FOUR:
            self.to_move, self.phase = self._next(), "answer"
            return
        skips = face == SKIP
        if face == REVERSE:
            self.direction = -self.direction
            skips = self._players == 2
        elif face == DRAW_TWO:
            self._give(self._next(), 2)
            skips = self.rules.draw_two_skips
        self.to_move = self._next()
        if skips:
            self._lose_turn()
        elif self._must_miss:
            self._pass_over_culprits()

    def _next(self) -> int:
        return next_seat(self.to_move, self.direction, self._players)

    def _lose_turn(self) -> None:
        """The seat to move gives up its turn, which pays off any turn that it had to miss."""
        if self._must_miss:
            self._must_miss = tuple(seat for seat in self._must_miss if seat != self.to_move)
        self.to_move, self.phase = self._next(), "turn"
        if self._must_miss:
            self._pass_over_culprits()

    def _pass_over_culprits(self) -> None:
        if self.to_move in self._must_miss:
            self._lose_turn()

    def _give(self, seat: int, count: int) -> None:
        self.piles.give(self.hands[seat - 1], count)

    def _go_out(self, last_card: Card) -> None:
        if last_card is WILD_FOUR or last_card.face == DRAW_TWO:
            self._give(self._next(), 4 if last_card is WILD_FOUR else 2)
        team = team_of(self.to_move, self._players, self.rules)
        others = (hand for seat, hand in enumerate(self.hands, 1) if seat not in team)
        score = sum(card.points for hand in others for card in hand)
        self.outcome, self.phase = Outcome(self.to_move, team, score), "over"

    def _draw(self, _: CardMove) -> None:
        self._drawn = card = self.piles.take()
        if card is not None:
            self.hands[self.to_move - 1].append(card)
        self.phase = "drawn"

    def _pass(self, _: CardMove) -> None:
        self._blocked = () if self._drawn else (*self._blocked, self.to_move)
        if self._blocked and len(set(self._blocked)) == self._players:
            self.outcome, self.phase = Outcome(None, (), 0), "over"
        else:
            self._lose_turn()

    def _name_colour(self, move: CardMove) -> None:
        if move.colour is None:
            raise _wrong_colour_word(WILD)
        self.colour, self._fitting, self.phase = move.colour, FITTING[move.colour][WILD], "turn"

    def _accept(self, _: CardMove) -> None:
        self._give(self.to_move, 4)
        self._lose_turn()

    def _challenge(self, _: CardMove) -> None:
        self._shown[self.to_move - 1] = tuple(self.hands[self._wild_four_by - 1])
        if not self._bluffed:
            self._give(self.to_move, 6)
            self._lose_turn()
        else:
            self._give(self._wild_four_by, 4)
            self._must_miss += (self._wild_four_by,)
            self.phase = "turn"
            self._pass_over_culprits()

    def _catch(self, move: CardMove) -> None:
        seat = _seated(move.seat, self._players)
        if seat != self.catchable:
            raise _nothing_to_catch(seat)
        self._give(seat, FINE)

    def _prompt(self, move: CardMove) -> None:
        self._give(_seated(move.seat, self._players), FINE)

    def _misplay(self, move: CardMove) -> None:
        hand = self.hands[self.to_move - 1]
        if move.card not in hand:
            raise _unplayable(move.card, self.to_move, hand, self.top, self.colour)
        if move.card in self._fitting:
            raise IllegalMoveError(f"{move.card} fits, so laying it is a play and not a misplay")
        self._give(self.to_move, FINE)
        self._blocked = ()
        self._lose_turn()

    _HANDLERS: ClassVar[dict[Phase, dict[str, Callable[["Round", CardMove], None]]]] = {
        "turn": {
            "play": _play,
            "draw": _draw,
            "misplay": _misplay,
            "catch": _catch,
            "prompt": _prompt,
        },
        "drawn": {"play": _play, "pass": _pass, "catch": _catch, "prompt": _prompt},
        "answer": {"accept": _accept, "challenge": _challenge, "catch": _catch, "prompt": _prompt},
        "colour": {"colour": _name_colour, "prompt": _prompt},
        "over": {},
    }


def _out_of_phase(phase: Phase, kind: Kind, seat: int) -> IllegalMoveError:
    if phase == "over":
        return IllegalMoveError("the round is over, and no move is legal after its end")
    why = _WAITING_FOR.get(phase) or _NO_OCCASION.get(kind, "must play or draw")
    return IllegalMoveError(f"seat {seat} {why}")


def _not_the_drawn_card(drawn: Card | None) -> IllegalMoveError:
    if drawn is None:
        return IllegalMoveError("there was no card to draw, so the only move left is pass")
    return IllegalMoveError(f"after a draw only the drawn card, {drawn}, may be played")


def _unplayable(
    card: Card | None, seat: int, hand: list[Card], top: Card, colour: Colour | None
) -> IllegalMoveError:
    if card not in hand:
        return IllegalMoveError(f"seat {seat} does not hold {card}")
    face = f", a card with the face of {top}" if top.colour else ""
    return IllegalMoveError(f"{card} does not fit: play a {colour} card{face} or a Wild, or draw")


def _wrong_colour_word(card: Card) -> IllegalMoveError:
    if card.colour:
        return IllegalMoveError(f"only a Wild names a colour, and {card} is not one")
    return IllegalMoveError(f"a Wild must name a colour, as in 'play {card} red'")


def _nothing_to_catch(seat: int) -> IllegalMoveError:
    return IllegalMoveError(
        f"seat {seat} cannot be caught: a catch must come straight after it plays its last card "
        "but one without calling UNO, and not after a 0 or 7 that moves hands"
    )


def _seated(seat: int | None, players: int) -> int:
    if seat is None or not 1 <= seat <= players:
        raise IllegalMoveError(f"there is no seat {seat}: the seats are 1 to {players}")
    return seat


def _check_swap(move: CardMove, mover: int, players: int, *, due: bool) -> None:
    if move.seat is None:
        if due:
            raise IllegalMoveError("in Seven-O a 7 swaps hands: add 'swap SEAT' to the play")
    elif not due:
        raise IllegalMoveError("only a 7 in Seven-O swaps hands, and not as a last card")
    elif _seated(move.seat, players) == mover:
        raise IllegalMoveError(f"seat {mover} cannot swap hands with itself")
