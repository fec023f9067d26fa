"""A trained policy as a player."""

from collections.abc import Callable
from typing import SupportsIndex

import numpy as np

from stacko.env.spaces import Encoded, encode, legal_move, technique
from stacko.errors import InputError
from stacko.game import Observation
from stacko.game.observation import Decision
from stacko.rules import Move


class PolicyAgent:
    """Plays as a policy would in the environment, with the same observations, actions and hands.

    Give it a function from an observation to an action. For `--players module:Class`, subclass it
    and write `policy`. A policy that takes its chances from `self.rng` repeats with the seed.
    """

    rng: np.random.Generator

    def __init__(self, policy: Callable[[Encoded], SupportsIndex] | None = None) -> None:
        self._policy = policy

    def reset(self, rng: np.random.Generator) -> None:
        """Start a game, and keep `rng` as `self.rng`."""
        self.rng = rng

    def policy(self, observation: Encoded) -> SupportsIndex:
        """An action that `observation["action_mask"]` allows."""
        if self._policy is None:
            raise InputError("give PolicyAgent a policy, or subclass it and write policy()")
        return self._policy(observation)

    def act(self, observation: Observation) -> Decision:
        """The policy's move for `observation`, made with the environment's technique."""
        move = self.react(observation)
        assert move is not None, "the seat to move cannot pass"
        hands = technique(move, observation)
        return (move, hands) if hands else move

    def react(self, observation: Observation) -> Move | None:
        """The policy's call of UNO for `observation`, or None if it passes."""
        return legal_move(self.policy(encode(observation)), observation)
