"""What a player can see of each safe pull, and the form in which its risk is stated."""

from collections.abc import Iterator, Mapping, Sequence
from math import exp, log
from typing import NamedTuple

from stacko.game import Offset, Scenario
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings
from stacko.stability.arrangement import slot_centre_mm

FASTEST_MM_S = 600  # no technique asks for more speed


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
    gaps: float  # the share of the tower's slots that are empty

    @property
    def weight(self) -> float:
        return log(max(self.blocks_above, 1) / 20)

    @property
    def slowness(self) -> float:
        return max(log(FASTEST_MM_S / self.speed_mm_s), 0)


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
    blocks, count = scenario.blocks, sum(1 for _ in tower.items())
    whole = tower.height, scenario.hand.max_speed_mm_s, 1 - count / (3 * tower.height)
    above, moment = 0, [0.0, 0.0]
    lean = scenario.table.slope * blocks.height_mm  # of a plumb line, in the height of a layer
    for layer in range(tower.height, 0, -1):
        here = [at for slot in range(3) if tower[at := Position(layer, slot)]]
        seen = {at: _seen_centre_mm(at, blocks, offsets) for at in here}
        across = layer % 2
        for at in here if layer <= reach and not above else ():
            yield at, Situation(at.slot == 1, False, 0, 1.0, *whole)
        for at in filter(tower.is_safe, here if layer <= reach and above else ()):
            left = [seen[other][across] - moment[across] / above for other in here if other != at]
            margin = 0.5 + min(-left[0], left[-1]) / blocks.width_mm
            yield at, Situation(at.slot == 1, len(here) == 2, above, margin, *whole)
        shift, above = lean * (above + len(here) / 2), above + len(here)
        moment = [
            moment[axis] + sum(centre[axis] for centre in seen.values()) + downhill
            for axis, downhill in enumerate((shift.real, shift.imag))
        ]


def _seen_centre_mm(
    position: Position, blocks: BlockSettings, offsets: Mapping[Position, Offset]
) -> tuple[float, float]:
    x, y = slot_centre_mm(position, blocks)
    shift = offsets.get(position)
    return (x + shift.x_mm, y + shift.y_mm) if shift else (x, y)


def score(weights: Sequence[float], terms: Sequence[float]) -> float:
    return sum(weight * term for weight, term in zip(weights, terms, strict=True))


def logistic(weights: Sequence[float], terms: Sequence[float]) -> float:
    return 1 / (1 + exp(-score(weights, terms)))
