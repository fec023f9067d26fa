"""The base of every agent, and the built-in ones that do not look ahead."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from stacko.agents.skills import (
    balanced_placing,
    easiest,
    probing_order,
    should_straighten,
    technique_for,
    trusted_feels,
)
from stacko.game import Observation
from stacko.game.observation import Decision
from stacko.physics.abilities import abilities
from stacko.physics.engine import Feel
from stacko.rules import Move
from stacko.rules.moves import COLOUR_MOVES, STRAIGHTEN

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
