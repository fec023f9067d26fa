"""The base of every card agent, and the `random` one."""

import random

import numpy as np

from stacko.cards.moves import CardMove
from stacko.cards.observation import CardObservation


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
