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
        self.rng = rng

    def act(self, observation: Observation) -> Decision:
        phase = observation.state.phase
        if phase == "pull":
            return self.pull(observation)
        return self.place(observation) if phase == "place" else self.name_colour(observation)

    @abstractmethod
    def pull(self, observation: Observation) -> Decision:
        """The move to make with an empty hand: a pull, or a probe or straightening before it."""

    def place(self, observation: Observation) -> Decision:
        return Move.place(self.choose(observation.state.open_slots))

    def name_colour(self, observation: Observation) -> Decision:
        return self.choose(COLOUR_MOVES)

    def react(self, observation: Observation) -> Move | None:
        noticed = self.rng.random() < observation.scenario.agents.notice_foul
        return self.choose(observation.legal_moves) if noticed else None

    def choose(self, items: Sequence[Item]) -> Item:
        """One of `items`, evenly. Unlike `rng.choice`, it keeps tuples whole, and is quick."""
        return items[int(self.rng.random() * len(items))]
