"""What one player can see."""

from dataclasses import dataclass, field
from typing import Literal

from stacko.cards.deck import Card
from stacko.cards.moves import CardMove
from stacko.cards.options import CardRules, team_of
from stacko.rules.blocks import Colour

Phase = Literal["turn", "drawn", "answer", "colour", "over"]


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
