"""The base of every card agent, the `random` one, and the `careful` family player."""

import random
from collections import Counter

import numpy as np

from stacko.cards.deck import WILD_FOUR, Card
from stacko.cards.moves import ACCEPT, CHALLENGE, DRAW, CardMove
from stacko.cards.round import CardObservation
from stacko.cards.scenario import is_bluff
from stacko.rules.blocks import DRAW_TWO, REVERSE, SKIP, Colour
from stacko.rules.seats import next_seat

ABOUT_TO_GO_OUT = 2  # cards in hand
BLUFF_RATE = 0.25
CATCH_RATE = 0.8  # below 1, or a player who never calls UNO could never go out
CHANCE_OF_A_MATCH = 0.3  # roughly the share of the deck that matches a card, Wilds aside

# What a play is worth, in cards of the colour that it leaves in force.
_ATTACK = {DRAW_TWO: 30.0, WILD_FOUR.face: 45.0, SKIP: 20.0, REVERSE: 15.0}
_KEEP_WILD = 20.0
_FREE_TURN = 5.0
_CARD_SAVED_BY_SWAP = 3.0


class CardAgent:
    """A player. Subclass this and write `act`; any class with these methods will do too."""

    def reset(self, rng: np.random.Generator) -> None:
        """Start a game. Take all chance from `rng`, so that the game repeats from its seed."""
        self.rng = rng

    def act(self, observation: CardObservation) -> CardMove | str:
        """Choose one of `observation.legal_moves`, or give a move as text."""
        raise NotImplementedError("an agent must define act(observation)")

    def react(self, observation: CardObservation) -> CardMove | str | None:
        """Another player has forgotten to call UNO: return `catch SEAT`, or None to let it go.

        The seat that forgot is `observation.catchable`.
        """
        return None


class RandomCardAgent(CardAgent):
    """Makes any legal play with equal chance, and draws or passes only when it has none.

    It tosses a coin to answer a Wild Draw Four, and to catch a forgotten call.
    """

    def reset(self, rng: np.random.Generator) -> None:
        super().reset(rng)
        # One number from a Generator costs as much as a whole move.
        self._chance = random.Random(rng.random()).random

    def act(self, observation: CardObservation) -> CardMove:
        moves = observation.legal_moves
        # After any plays comes `draw` or `pass`, which is left out.
        choices = len(moves) - 1 if moves[0].card else len(moves)
        return moves[int(self._chance() * choices)]

    def react(self, observation: CardObservation) -> CardMove | None:
        return catch_opponent(observation) if self._chance() < 0.5 else None


def catch_opponent(observation: CardObservation) -> CardMove | None:
    offender = observation.catchable
    return None if offender in observation.team else CardMove("catch", seat=offender)


class CarefulCardAgent(CardAgent):
    """Keeps its Wilds, follows its longest colour, and attacks a player about to go out."""

    def act(self, observation: CardObservation) -> CardMove:
        if observation.phase == "answer":
            return CHALLENGE if self.rng.random() < _suspicion(observation) else ACCEPT
        moves = observation.legal_moves
        choices = [move for move in moves if move.card or move.colour]
        if self._shuns_wild_four(observation):
            choices = [move for move in choices if move.card is not WILD_FOUR]
        if not choices:
            return moves[-1]
        lengths = Counter(card.colour for card in observation.hand)
        # Ties go by the order of the hand, so that no colour is a favourite.
        order = list(lengths)
        choices.sort(key=lambda move: order.index(move.colour) if move.colour in order else 9)
        return max(choices, key=lambda move: _worth(move, observation, lengths))

    def react(self, observation: CardObservation) -> CardMove | None:
        return catch_opponent(observation) if self.rng.random() < CATCH_RATE else None

    def _shuns_wild_four(self, seen: CardObservation) -> bool:
        if WILD_FOUR not in seen.hand or not is_bluff(seen.hand, seen.colour, seen.top, seen.rules):
            return False
        return not (_next_is_about_to_go_out(seen) and self.rng.random() < BLUFF_RATE)


def _suspicion(seen: CardObservation) -> float:
    """The chance that a hand the size of the player's holds a match, unless it had to draw."""
    player = next_seat(seen.seat, -seen.direction, len(seen.hand_sizes))
    if (player, DRAW) in seen.history[-2:]:
        return 0.0
    return 1 - (1 - CHANCE_OF_A_MATCH) ** seen.hand_sizes[player - 1]


def _next_is_about_to_go_out(seen: CardObservation) -> bool:
    following = next_seat(seen.seat, seen.direction, len(seen.hand_sizes))
    return seen.hand_sizes[following - 1] <= ABOUT_TO_GO_OUT


def _worth(move: CardMove, seen: CardObservation, lengths: Counter[Colour | None]) -> float:
    card = move.card
    if card is None:
        return lengths[move.colour]
    # Between equals, shed the card that would cost most at the end.
    worth = lengths[card.colour or move.colour] + card.points / 100
    if card.colour is None:
        worth -= _KEEP_WILD
    elif len(seen.hand_sizes) == 2 and card.face in _ATTACK and lengths[card.colour] > 1:
        worth += _FREE_TURN
    if _next_is_about_to_go_out(seen):
        worth += _ATTACK.get(card.face, 0)
    return worth + _CARD_SAVED_BY_SWAP * _cards_saved(move, card, seen)


def _cards_saved(move: CardMove, card: Card, seen: CardObservation) -> int:
    """How much smaller the hand is that a 7 or a 0 brings in Seven-O."""
    giver = move.seat
    if seen.rules.seven_zero and card.face == "0":
        giver = next_seat(seen.seat, -seen.direction, len(seen.hand_sizes))
    if giver is None or giver in seen.team:
        return 0
    return len(seen.hand) - 1 - seen.hand_sizes[giver - 1]
