"""Rounds in a row, with their scores: a single round, or a match."""

from typing import Literal

from stacko.cards.deal import Shuffler, deal
from stacko.cards.moves import CardMove
from stacko.cards.round import Outcome
from stacko.cards.scenario import CardScenario
from stacko.errors import IllegalMoveError

Ending = Literal["went_out", "blocked", "target_score", "limit", "unfinished"]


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
