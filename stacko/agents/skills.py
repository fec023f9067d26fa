"""A careful player's hands: what to probe first, how to pull, and where to place."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

from stacko.game import Felt, Observation, Scenario
from stacko.physics.abilities import abilities
from stacko.physics.engine import Feel, Style, Technique
from stacko.rules import Move, Position, Tower
from stacko.stability.arrangement import slot_centre_mm

GIVE_UP_MM = 4.0  # how far the layer above may follow, while there is another block to try
_GENTLE_MM_S = 80.0  # slow enough for the fingers to feel a loose block's way, and follow it
_STEADY_MM_S = 150.0
_TIGHT_WEIGHTS = 1.0  # beyond the friction under a lone block: too tight to push out
_STAYS_TIGHT = 12  # blocks moved; a tight block seldom comes loose sooner
_CROOKED_WIDTHS = 1 / 3  # a step between two layers that is worth straightening
_LOOSE, _UNKNOWN, _TIGHT = range(3)

Speed = Literal["slow", "steady", "fast"]
SPEEDS_MM_S: dict[Speed, float | None] = {"slow": 60.0, "steady": 250.0, "fast": None}


def technique_for(
    position: Position, feel: Feel | None, scenario: Scenario, *, may_give_up: bool = False
) -> Technique:
    """How to pull a block with this scenario's hand.

    A loose block is drawn gently. A side block that may be tight goes in one quick stroke, which is
    over before its friction has moved the tower. A centre block has too far to go for that, so a
    spare finger holds back whatever it drags.
    """
    give_up_mm = GIVE_UP_MM if may_give_up else None
    loose = feel is not None and feel.loose
    if position.slot != 1:
        return Technique("slide", 1, _GENTLE_MM_S if loose else None, give_up_mm)
    blocks = scenario.blocks
    feel_first = feel is None and may_give_up  # and leave it if it is tight
    give_up_n = (blocks.friction + _TIGHT_WEIGHTS) * blocks.weight_n if feel_first else None
    speed_mm_s = _GENTLE_MM_S if loose else _STEADY_MM_S
    return Technique("push", 1, speed_mm_s, give_up_mm, give_up_n=give_up_n, brace=True)


def fresh_feels(observation: Observation) -> dict[Position, Felt]:
    """What this seat has felt since a block last moved."""
    return {position: felt for position, felt in observation.felt.items() if felt.age == 0}


def trusted_feels(observation: Observation) -> dict[Position, Felt]:
    """The feels that need no new probe. A person's probe leans on the tower, so fewer are made."""
    if not abilities(observation.scenario.physics).simulates:
        return fresh_feels(observation)
    return {
        position: felt
        for position, felt in observation.felt.items()
        if felt.age <= (0 if felt.feel.loose else _STAYS_TIGHT)
    }


def should_straighten(observation: Observation) -> bool:
    """Whether a layer is seen to be well out of line. It is asked once, before any other move."""
    scenario = observation.scenario
    first = observation.free_moves_left == scenario.limits.free_moves > 1
    if not (first and observation.shifted):
        return False
    layers: dict[int, list[complex]] = {}
    for position, offset in observation.offsets.items():
        layers.setdefault(position.layer, []).append(complex(offset.x_mm, offset.y_mm))
    middles = [sum(shifts) / len(shifts) for _, shifts in sorted(layers.items())]
    step_mm = max((abs(upper - lower) for lower, upper in pairwise(middles)), default=0.0)
    return step_mm > _CROOKED_WIDTHS * scenario.blocks.width_mm


def probing_order(observation: Observation, positions: Iterable[Position]) -> list[Position]:
    """The blocks most likely to be loose come first.

    Heights do not change, so an old feel is a good guide. A side block is free when it is lower
    than the centre one, and a centre block only when it is below the line between both sides.
    Higher blocks have less above them to upset.
    """
    felt = observation.felt

    def promise(position: Position) -> tuple[int, bool, int]:
        memory = felt.get(position)
        known = _UNKNOWN if memory is None else _LOOSE if memory.feel.loose else _TIGHT
        return known, position.slot == 1, -position.layer

    return sorted(positions, key=promise)


def easiest(positions: Iterable[Position], feels: dict[Position, Felt]) -> Position:
    """The best block to pull: a loose one, else a side block, and then the one that gave most."""

    def difficulty(position: Position) -> tuple[bool, bool, bool, float, int]:
        felt = feels.get(position)
        if felt is None:
            return False, True, position.slot == 1, float("inf"), -position.layer
        tight = not felt.feel.loose
        centre = tight and position.slot == 1
        return felt.gave_up, tight, centre, felt.feel.resistance_n, -position.layer

    return min(positions, key=difficulty)


def balanced_placing(observation: Observation) -> Move:
    """The open slot that leaves the mass nearest the middle of every layer's support."""
    tower, slots = observation.tower, observation.state.open_slots
    if len(slots) == 1:
        return Move.place(slots[0])
    offsets, settings = observation.offsets, observation.scenario.blocks
    axis = tower.landing(0).layer % 2  # the choice of slot moves mass along this axis alone
    slope = observation.scenario.table.slope
    lean = (slope.real, slope.imag)[axis] * settings.height_mm
    seen = {at: slot_centre_mm(at, settings)[axis] + offsets[at][axis] for at in offsets}

    def margin(slot: int) -> float:
        added = slot_centre_mm(tower.landing(slot), settings)[axis]
        return _least_margin(tower, seen, added, axis, lean)

    # The centre wins a tie, as it leaves the next player both sides.
    return Move.place(max(slots, key=lambda slot: (round(margin(slot), 6), slot == 1)))


def _least_margin(
    tower: Tower, seen: dict[Position, float], added: float, axis: int, lean: float
) -> float:
    """How far inside the outer blocks' centres the mass above stays, at the worst layer.

    `lean` is how far downhill a plumb line moves in the height of a layer.
    """
    least, total, count = float("inf"), added, 1
    top = tower.landing(0).layer
    total += lean * (top - tower.height - 0.5)
    for layer in range(tower.height, 0, -1):
        centres = [seen[at] for slot in range(3) if (at := Position(layer, slot)) in seen]
        if centres and layer < top and layer % 2 == axis:
            least = min(least, total / count - centres[0], centres[-1] - total / count)
        total += sum(centres) + lean * (count + len(centres) / 2)
        count += len(centres)
    return least


class Choices(NamedTuple):
    """What a terminal or a page lets a person choose of a pull. The rest is as `careful` does."""

    style: Style | None = None
    speed: Speed | None = None
    gently: bool = False  # give up if the tower follows
    back: bool = False  # go the other way
    brace: bool | None = None  # rest a spare finger on the layer above

    def technique(self, position: Position, observation: Observation) -> Technique:
        felt = observation.felt.get(position)
        suited = technique_for(
            position, felt.feel if felt else None, observation.scenario, may_give_up=self.gently
        )
        return replace(
            suited,
            style=self.style or suited.style,
            speed_mm_s=SPEEDS_MM_S[self.speed] if self.speed else suited.speed_mm_s,
            direction=-1 if self.back else suited.direction,
            brace=suited.brace if self.brace is None else self.brace,
        )
