"""The agent that looks ahead."""

from collections.abc import Mapping

import numpy as np

from stacko.agents.risk import pull_risks
from stacko.agents.search import DIE_OPEN_GAME_EXPONENT, OPEN_GAME_EXPONENT, move_values
from stacko.agents.simple import Careful
from stacko.agents.situations import Risk
from stacko.agents.skills import (
    balanced_placing,
    should_straighten,
    technique_for,
    trusted_feels,
)
from stacko.errors import InputError
from stacko.game import Felt, Observation
from stacko.game.observation import Decision
from stacko.rules import Move, Position, State
from stacko.rules.house import STANDARD
from stacko.rules.moves import COLOUR_MOVES
from stacko.solver import solve
from stacko.stability.arrangement import slot_centre_mm

NODES = 2000
_WORTH_LEANING = 0.01  # assumed: the gain in the chance to win that pays for a less even placing
_AFTER_GIVING_UP = 0.8  # assumed: a block that dragged the tower once is worth this much as another
_STAYING_IN = 0.001  # the worth of a lost position while the tower stands: anyone can slip


class Strategist(Careful):
    """Has the hands of `careful`, and chooses its blocks by searching the game with colours.

    `nodes` is about the most positions that it looks at for one pull.
    """

    def __init__(self, *, nodes: int = NODES) -> None:
        if isinstance(nodes, bool) or not isinstance(nodes, int) or nodes < 1:
            raise InputError(f"nodes must be a whole number from 1 up, not {nodes!r}")
        self._nodes = nodes
        self._searched: tuple[object, dict[Position, float]] = (None, {})

    def reset(self, rng: np.random.Generator) -> None:
        super().reset(rng)
        self._searched = (None, {})

    def pull(self, observation: Observation) -> Decision:
        state = observation.state
        if not state.safe_pulls or should_straighten(observation):
            return super().pull(observation)
        risks, feels = pull_risks(observation), trusted_feels(observation)
        position = state._replace(last_move=None, last_toucher=None)  # which no probe changes
        if self._searched[0] != position:
            self._searched = (position, pull_values(observation, self._nodes, risks))
        gave_up = {at for at, felt in feels.items() if felt.gave_up}
        worth = {
            at: value * (1 - risks[at].topple) * (_AFTER_GIVING_UP if at in gave_up else 1)
            for at, value in self._searched[1].items()
        }
        best = max(worth, key=worth.__getitem__)
        if best not in feels and risks[best].tight and observation.free_moves_left:
            return Move.probe(best)
        fallback = max((worth[at] for at in worth.keys() - gave_up - {best}), default=0.0)
        if fallback and (beside := _worth_feeling_beside(best, observation, feels)):
            return Move.probe(beside)
        may_give_up = best not in gave_up and fallback > _AFTER_GIVING_UP * worth[best]
        feel = feels[best].feel if best in feels else None
        return Move.pull(best), technique_for(
            best, feel, observation.scenario, may_give_up=may_give_up
        )

    def place(self, observation: Observation) -> Decision:
        return best_placing(observation, self._nodes)

    def name_colour(self, observation: Observation) -> Decision:
        return best_colour(observation.state, self._nodes, pull_risks(observation))


def _worth_feeling_beside(
    position: Position, observation: Observation, feels: Mapping[Position, Felt]
) -> Position | None:
    """A tight centre block is far more dangerous if the sides leave the whole load to it."""
    tight_centre = position.slot == 1 and position in feels and not feels[position].feel.loose
    if not tight_centre:
        return None
    sides = (position._replace(slot=slot) for slot in (0, 2))
    probes = observation.legal_moves
    return next((at for at in sides if at not in feels and Move.probe(at) in probes), None)


def _open_game_exponent(observation: Observation) -> float:
    return (
        DIE_OPEN_GAME_EXPONENT if observation.state.rules.edition == "die" else OPEN_GAME_EXPONENT
    )


def pull_values(
    observation: Observation, nodes: int, risks: Mapping[Position, Risk]
) -> dict[Position, float]:
    """What each safe pull is worth if the tower survives it."""
    state = observation.state
    if winning := _exactly_winning(state):
        return {at: 1.0 if at in winning else 0.5 for at in state.safe_pulls}
    values = move_values(state, nodes, risks, _open_game_exponent(observation))
    return {at: max(values[Move.pull(at)], _STAYING_IN) for at in state.safe_pulls}


def best_placing(observation: Observation, nodes: int) -> Move:
    """The balanced slot, unless it matters which block of a new layer becomes its centre."""
    state, balanced = observation.state, balanced_placing(observation)
    slots = state.open_slots
    if state.rules.house == STANDARD:
        if len(slots) < 3 or not state.rules.matching:
            return balanced
    elif len(slots) == 1:  # house rules can make any choice of slot matter
        return balanced
    values = move_values(state, nodes, pull_risks(observation), _open_game_exponent(observation))
    steady = [Move.place(slot) for slot in _slots_against_the_lean(observation) if slot in slots]
    best = max(steady, key=values.__getitem__, default=balanced)
    return best if values[best] > values[balanced] + _WORTH_LEANING else balanced


def best_colour(state: State, nodes: int, risks: Mapping[Position, Risk]) -> Move:
    values = move_values(state, nodes, risks)
    return max(COLOUR_MOVES, key=values.__getitem__)


def _slots_against_the_lean(observation: Observation) -> tuple[int, int]:
    """The centre, and the side that the tower's mass lies away from."""
    axis, blocks = observation.tower.landing(0).layer % 2, observation.scenario.blocks
    lean = sum(
        slot_centre_mm(at, blocks)[axis] + offset[axis]
        for at, offset in observation.offsets.items()
    )
    return 1, 0 if lean > 0 else 2


def _exactly_winning(state: State) -> tuple[Position, ...]:
    """The solver's pulls, in the one game that it solves."""
    rules = state.rules
    if rules.house != STANDARD:
        return ()
    if state.players != 2 or rules.matching or rules.edition != "blocks" or state.owed != 1:
        return ()
    try:
        return solve(state.tower).winning_pulls
    except InputError:  # a tower that stands on a layer which the solver counts as fallen
        return ()
