"""Agents that choose by chance, and never probe."""

from stacko.agents.base import BaseAgent
from stacko.game import Decision, Observation
from stacko.rules import Move


class Random(BaseAgent):
    """Makes any legal pull."""

    def pull(self, observation: Observation) -> Decision:
        return Move.pull(self.choose(observation.state.pullable))


class Safe(BaseAgent):
    """Chooses evenly among the legal pulls that leave a layer able to carry, if there are any."""

    def pull(self, observation: Observation) -> Decision:
        state = observation.state
        return Move.pull(self.choose(state.safe_pulls or state.pullable))
