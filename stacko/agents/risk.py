"""The chance that a careful pull topples the tower, from what a player sees and has felt.

A probe finds a block tight or loose, and the pull and the placing then topple the tower or not.
Each step is a logistic model. `benchmarks/advice_calibration.py` fits both, and checks them.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import exp, log
from typing import NamedTuple

from stacko.game import Felt, Observation, Offset, Scenario
from stacko.physics.abilities import abilities
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings
from stacko.stability.arrangement import slot_centre_mm

# Fitted to simulated pulls of the default blocks, in the order of the terms of a Situation.
TIGHT_WEIGHTS = (0.69, -0.48, -0.55, 0.22)
TOPPLE_WEIGHTS = (-8.72, 4.29, 0.68, -0.36, 0.26, 0.18, 1.79, 2.27)
SLOWEST_MM_S, FASTEST_MM_S = 100, 600  # the hands of the fit; no technique asks for more speed

_FORGETTING = 0.1  # assumed: the trust in a feel that is lost with each block moved


class Risk(NamedTuple):
    tight: float  # the chance that the block is tight
    if_tight: float  # the chance of toppling the tower if it is
    if_loose: float

    @property
    def topple(self) -> float:
        return self.tight * self.if_tight + (1 - self.tight) * self.if_loose


NO_RISK, FATAL = Risk(0.0, 0.0, 0.0), Risk(1.0, 1.0, 1.0)


class Situation(NamedTuple):
    """The mechanics of one pull that leaves its layer able to carry."""

    centre: bool
    from_pair: bool  # a side block, whose going leaves the centre block alone
    blocks_above: int
    margin: float  # from the centre of mass above to the edge of what is left, in block widths
    layers: int  # of the whole tower
    speed_mm_s: float  # the hand's limit

    def tight_terms(self) -> tuple[float, ...]:
        return 1.0, self.centre, self.from_pair, log(self.blocks_above / 20)

    def topple_terms(self, tight: bool) -> tuple[float, ...]:
        _, centre, from_pair, weight = self.tight_terms()
        height, slowness = log(self.layers / 20), max(log(FASTEST_MM_S / self.speed_mm_s), 0)
        return 1.0, tight, centre, from_pair, weight, self.margin - 0.5, height, slowness

    def risk(self) -> Risk:
        if self.margin <= 0:
            return FATAL
        if not self.blocks_above:  # it lies on top, where only house rules reach, and is loose
            return self._replace(blocks_above=1).risk()._replace(tight=0.0)
        return Risk(
            _logistic(TIGHT_WEIGHTS, self.tight_terms()),
            _logistic(TOPPLE_WEIGHTS, self.topple_terms(tight=True)),
            _logistic(TOPPLE_WEIGHTS, self.topple_terms(tight=False)),
        )


def situations(
    tower: Tower,
    scenario: Scenario,
    offsets: Mapping[Position, Offset] | None = None,
    reach: int = 0,
) -> Iterator[tuple[Position, Situation]]:
    """Every safe block in reach, whatever its label, from the top down.

    `reach` is the highest layer in reach, if house rules put it above the usual one.
    """
    offsets, reach = offsets or {}, max(reach, tower.reach)
    blocks, speed = scenario.blocks, scenario.hand.max_speed_mm_s
    above, moment = 0, [0.0, 0.0]
    lean = scenario.table.slope * blocks.height_mm  # of a plumb line, in the height of a layer
    for layer in range(tower.height, 0, -1):
        here = [at for slot in range(3) if tower[at := Position(layer, slot)]]
        seen = {at: _seen_centre_mm(at, blocks, offsets) for at in here}
        across = layer % 2
        for at in here if layer <= reach and not above else ():
            yield at, Situation(at.slot == 1, False, 0, 1.0, tower.height, speed)
        for at in filter(tower.is_safe, here if layer <= reach and above else ()):
            left = [seen[other][across] - moment[across] / above for other in here if other != at]
            margin = 0.5 + min(-left[0], left[-1]) / blocks.width_mm
            yield at, Situation(at.slot == 1, len(here) == 2, above, margin, tower.height, speed)
        shift, above = lean * (above + len(here) / 2), above + len(here)
        moment = [
            moment[axis] + sum(centre[axis] for centre in seen.values()) + downhill
            for axis, downhill in enumerate((shift.real, shift.imag))
        ]


def pull_risks(observation: Observation) -> dict[Position, Risk]:
    """The risk of every safe block in reach, as one seat can judge it."""
    scenario, felt = observation.scenario, observation.felt
    reach = max((position.layer for position in observation.state.pullable), default=0)
    found = situations(observation.tower, scenario, dict(observation.shifted), reach)
    if not abilities(scenario.physics).simulates:
        return {at: NO_RISK if situation.margin > 0 else FATAL for at, situation in found}
    return {at: _knowing(situation.risk(), felt.get(at)) for at, situation in found}


def _knowing(risk: Risk, felt: Felt | None) -> Risk:
    if felt is None:
        return risk
    trust = (1 - _FORGETTING) ** felt.age
    tight = felt.gave_up or not felt.feel.loose
    return risk._replace(tight=trust * tight + (1 - trust) * risk.tight)


def _seen_centre_mm(
    position: Position, blocks: BlockSettings, offsets: Mapping[Position, Offset]
) -> tuple[float, float]:
    x, y = slot_centre_mm(position, blocks)
    shift = offsets.get(position)
    return (x + shift.x_mm, y + shift.y_mm) if shift else (x, y)


def _logistic(weights: Sequence[float], terms: Sequence[float]) -> float:
    return 1 / (1 + exp(-sum(weight * term for weight, term in zip(weights, terms, strict=True))))
