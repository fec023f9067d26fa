"""Agents that choose by chance, and never probe."""

from stacko.agents.base import BaseAgent
from stacko.game import Decision, Observation
from stacko.rules import Move


class Random(BaseAgent):
    """Makes any legal pull."""

    def pull(self, observation: Observation) -> Decision:
        return Move.pull(self.choose(observation.state.pullable))


class Safe(BaseAgent):
    """Chooses evenly among the safe legal pulls, if any, and starts each layer in its centre."""

    def pull(self, observation: Observation) -> Decision:
        state = observation.state
        return Move.pull(self.choose(state.safe_pulls or state.pullable))

    def place(self, observation: Observation) -> Decision:
        # Which block becomes a centre one shapes later play: any slot would shorten games by 1.4%.
        slots = observation.state.open_slots
        return Move.place(1 if 1 in slots else self.choose(slots))
