"""The draw pile and the discards."""

from collections.abc import Callable, Sequence

from stacko.cards.deck import Card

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
