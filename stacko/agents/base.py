"""What the built-in agents have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from stacko.game import Decision, Observation
from stacko.rules import Move
from stacko.rules.moves import COLOUR_MOVES

Item = TypeVar("Item")


class BaseAgent(ABC):
    """Write `pull`, and this places, names colours and calls fouls at random."""

    rng: np.random.Generator

    def reset(self, rng: np.random.Generator) -> None:
        """Start a game, and keep `rng` as `self.rng`, the source of all this agent's chances."""
        self.rng = rng

    def act(self, observation: Observation) -> Decision:
        """Pass `observation` to `pull`, `place` or `name_colour`, whichever is due."""
        phase = observation.state.phase
        if phase == "pull":
            return self.pull(observation)
        return self.place(observation) if phase == "place" else self.name_colour(observation)

    @abstractmethod
    def pull(self, observation: Observation) -> Decision:
        """The move to make with an empty hand: a pull, or a probe or straightening before it.

        Return one of `observation.legal_moves`, alone or paired with a `Technique`.
        """

    def place(self, observation: Observation) -> Decision:
        """Where to put the block in hand: one of `observation.state.open_slots`, as a move."""
        return Move.place(self.choose(observation.state.open_slots))

    def name_colour(self, observation: Observation) -> Decision:
        """The colour for the Wild just placed, as one of `observation.legal_moves`."""
        return self.choose(COLOUR_MOVES)

    def react(self, observation: Observation) -> Move | None:
        """After another's foul: one of `observation.legal_moves` to call UNO, or None."""
        noticed = self.rng.random() < observation.scenario.agents.notice_foul
        return self.choose(observation.legal_moves) if noticed else None

    def choose(self, items: Sequence[Item]) -> Item:
        """One of `items`, evenly. Unlike `rng.choice`, it keeps tuples whole, and is quick."""
        return items[int(self.rng.random() * len(items))]
