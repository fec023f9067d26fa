"""The chance that a careful pull topples the tower, from what a player sees and has felt."""

from collections.abc import Mapping

from stacko.agents.fitted_risk import Evidence, fitted_risk
from stacko.agents.situations import FATAL, NO_RISK, Risk, situations
from stacko.game import Felt, Observation
from stacko.physics.abilities import abilities
from stacko.rules import Position

_FORGETTING = 0.1  # assumed: the trust in a feel that is lost with each block moved


def pull_risks(observation: Observation) -> dict[Position, Risk]:
    """The risk of every safe block in reach, as one seat can judge it."""
    scenario, felt = observation.scenario, observation.felt
    reach = max((position.layer for position in observation.state.pullable), default=0)
    risks = {}
    for at, pull in situations(observation.tower, scenario, dict(observation.shifted), reach):
        if pull.margin <= 0:
            risks[at] = FATAL
        elif not abilities(scenario.physics).simulates:
            risks[at] = NO_RISK
        else:
            slots = (2, 1, 0) if at.slot == 2 else (0, 1, 2)
            risks[at] = fitted_risk(pull, [_evidence(felt, at._replace(slot=s)) for s in slots])
    return risks


def _evidence(felt: Mapping[Position, Felt], position: Position) -> Evidence:
    if (memory := felt.get(position)) is None:
        return Evidence()
    return Evidence(memory.gave_up or not memory.feel.loose, (1 - _FORGETTING) ** memory.age)
