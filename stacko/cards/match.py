"""Dealing a round, and rounds in a row with their scores: a single round, or a match."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

import numpy as np

from stacko.cards.deck import DECK, WILD_FOUR, Card, Piles
from stacko.cards.moves import CardMove
from stacko.cards.round import Outcome, Round
from stacko.cards.scenario import CardRules, CardScenario
from stacko.errors import IllegalMoveError

HAND_SIZE = 7
_DECK = np.array(DECK, dtype=object)

Ending = Literal["went_out", "blocked", "target_score", "limit", "unfinished"]


class Shuffler(Protocol):
    """The source of all that is left to chance: a seed in a game, the record in a replay."""

    def new_deal(self, players: int) -> tuple[int, Sequence[Card]]:
        """The dealer's seat, and the deck, top first."""

    def refill(self, discards: list[Card], /) -> Sequence[Card]:
        """The same cards as a new draw pile, top first."""


class RandomShuffler:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def new_deal(self, players: int) -> tuple[int, Sequence[Card]]:
        dealer = draw_for_dealer(players, self._shuffled_deck)
        deck = self._shuffled_deck()
        turned_up = players * HAND_SIZE
        while deck[turned_up] is WILD_FOUR:
            deck[turned_up:] = self.refill(deck[turned_up:])
        return dealer, deck

    def refill(self, discards: list[Card], /) -> Sequence[Card]:
        return [discards[index] for index in self._rng.permutation(len(discards)).tolist()]

    def _shuffled_deck(self) -> list[Card]:
        deck = _DECK.copy()
        self._rng.shuffle(deck)
        cards: list[Card] = deck.tolist()
        return cards


def draw_for_dealer(players: int, shuffled_deck: Callable[[], Sequence[Card]]) -> int:
    """Each seat draws a card and the highest deals. Only numbers count; those tied draw again."""
    seats = list(range(1, players + 1))
    while len(seats) > 1:
        drawn = shuffled_deck()[: len(seats)]
        values = [card.points if card.face.isdigit() else 0 for card in drawn]
        highest = max(values)
        seats = [seat for seat, value in zip(seats, values, strict=True) if value == highest]
    return seats[0]


def deal(players: int, rules: CardRules, shuffler: Shuffler, scores: tuple[int, ...] = ()) -> Round:
    """Deal one card at a time from the dealer's left, and turn up the next."""
    dealer, deck = shuffler.new_deal(players)
    dealt = players * HAND_SIZE
    hands = [deck[(index - dealer) % players : dealt : players] for index in range(players)]
    piles = Piles([deck[dealt]], deck[dealt + 1 :], shuffler.refill)
    new_round = Round(hands, piles, rules, to_move=dealer, scores=scores)
    new_round.open_with_top_card()
    return new_round


class Match:
    """Deals each round when the last one ends, until the game has an `ending`."""

    def __init__(self, scenario: CardScenario, shuffler: Shuffler) -> None:
        self.scenario = scenario
        self.scores = (0,) * len(scenario.players)
        self.ending: Ending | None = None
        self.length = 0
        self._shuffler = shuffler
        self.round = deal(len(self.scores), scenario.rules, shuffler)
        self.rounds = [self.round]

    def step(self, move: CardMove) -> None:
        if self.ending:
            raise IllegalMoveError("the game is over, and no move is legal after its end")
        self.round.step(move)
        self.length += 1
        if self.round.outcome:
            self._finish_round(self.round.outcome)

    def _finish_round(self, outcome: Outcome) -> None:
        self.scores = tuple(
            score + outcome.score * (seat in outcome.winners)
            for seat, score in enumerate(self.scores, 1)
        )
        if self.scenario.mode == "round":
            self.ending = "went_out" if outcome.winner else "blocked"
        elif max(self.scores) >= self.scenario.target_score:
            self.ending = "target_score"
        else:
            self.round = deal(len(self.scores), self.scenario.rules, self._shuffler, self.scores)
            self.rounds.append(self.round)
