"""Agents that feel their way."""

from stacko.agents.base import BaseAgent
from stacko.agents.skills import (
    balanced_placing,
    easiest,
    probing_order,
    should_straighten,
    technique_for,
    trusted_feels,
)
from stacko.game import Decision, Observation
from stacko.physics.engine import Feel
from stacko.rules import Move
from stacko.rules.moves import STRAIGHTEN


class Careful(BaseAgent):
    """Probes the safe legal blocks until one is loose, and pulls the easiest as suits it."""

    def pull(self, observation: Observation) -> Decision:
        state, scenario = observation.state, observation.scenario
        safe, feels = state.safe_pulls, trusted_feels(observation)
        if not safe:  # the tower falls whichever block it is, so a probe has nothing to tell
            doomed = easiest(state.pullable, feels)
            return Move.pull(doomed), technique_for(doomed, None, scenario)
        if should_straighten(observation):
            return STRAIGHTEN
        best = easiest(safe, feels)
        felt = feels.get(best)
        unfelt = [position for position in safe if position not in feels]
        found_loose = felt is not None and felt.feel.loose and not felt.gave_up
        if unfelt and not found_loose and observation.free_moves_left:
            return Move.probe(probing_order(observation, unfelt)[0])
        untried = [at for at in safe if at != best and not (at in feels and feels[at].gave_up)]
        feel = felt.feel if felt else None
        move = Move.pull(best, two_handed=self._uses_two_hands(feel))
        return move, technique_for(best, feel, scenario, may_give_up=bool(untried))

    def place(self, observation: Observation) -> Decision:
        return balanced_placing(observation)

    def _uses_two_hands(self, feel: Feel | None) -> bool:
        return False


class Cheat(Careful):
    """Plays as `careful`, but steadies the tower with its other hand when a block is tight."""

    def _uses_two_hands(self, feel: Feel | None) -> bool:
        return feel is not None and not feel.loose
