"""Agents that choose by chance, and never probe."""

from stacko.agents.base import BaseAgent
from stacko.agents.skills import technique_for
from stacko.game import Decision, Observation
from stacko.physics.abilities import abilities
from stacko.rules import Move


class Random(BaseAgent):
    """Makes any legal pull."""

    def pull(self, observation: Observation) -> Decision:
        return Move.pull(self.choose(observation.state.pullable))


class Safe(BaseAgent):
    """Chooses evenly among the safe legal pulls, if any, and starts each layer in its centre."""

    def pull(self, observation: Observation) -> Decision:
        state = observation.state
        position, scenario = self.choose(state.safe_pulls or state.pullable), observation.scenario
        if not abilities(scenario.physics).simulates:
            return Move.pull(position)
        return Move.pull(position), technique_for(position, None, scenario)

    def place(self, observation: Observation) -> Decision:
        # Which block becomes a centre one shapes later play: any slot would shorten games by 1.4%.
        slots = observation.state.open_slots
        return Move.place(1 if 1 in slots else self.choose(slots))
