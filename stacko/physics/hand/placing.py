"""Set the block in hand down on top of the tower. Every constant here is assumed."""

from math import pi
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.physics.engine import Effect, Technique
from stacko.physics.hand.action import Action
from stacko.physics.hand.fingers import Grip, second_hand
from stacko.physics.hand.person import PEAK_OVER_MEAN, hurry
from stacko.physics.hand.straightening import square_layer
from stacko.physics.hand.touches import LENGTHWISE, SIDEWAYS, touch_on
from stacko.physics.sim.geometry import axes, turned
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.physics.sim.world import Quaternion
from stacko.rules import Position

_GENTLE_MM_S = 30.0
_HOVER_MM = 2.0
_PRESS = 1.25  # the stroke's length over the gap, since the gap is only seen roughly
_SEATED = 0.3 * GRAVITY  # the hand lets go once it feels the tower bear this much
_YAW_LENGTHS = 1.0  # the error in turning is that of placing, over this many lengths
_CROOKED_MM = 2.0
_TRIES = 8  # before the hand straightens the layer, and again after
_BESIDE_MM = 0.05  # the least gap left to a neighbour


class Miss(NamedTuple):
    """How far from the true slot the hand brings a block, in the block's own directions."""

    along: float
    across: float
    yaw: float = 0.0


def place(action: Action, position: Position, technique: Technique, two_handed: bool) -> Effect:
    """A block that drops off by itself is picked up, and put down again with more care."""
    stack, block = action.stack, action.block
    assert block is not None
    if needs_room(stack, position):
        square_layer(action, position.layer, stack.settings.gap_mm / 2, by_feel=True)
    for tried in range(2 * _TRIES):
        if tried == _TRIES:  # its neighbours are so far out that the slot overhangs
            square_layer(action, position.layer, _CROOKED_MM)
        if not action.fell:
            _lower(action, block, position, technique, two_handed)
        stack.give(block, position, new_home=True)
        action.settle()
        if action.fell or not stack.has_dropped(block):
            return action.finish("knocked" if action.brushed else "off_balance")
        stack.take(position)
        action.let_it_land()
        if action.fell:
            return action.finish("knocked")
        action.carry_away()
        action.frames.finish(at_once=False)
        technique = Technique()
    raise SolverError(f"the block fell off {position} each time that it was placed")


def _lower(
    action: Action, block: int, position: Position, technique: Technique, two_handed: bool
) -> None:
    stack, scene, person = action.stack, action.scene, action.person
    speed = min((technique.speed_mm_s or _GENTLE_MM_S) * MM, person.top_speed)
    spread = person.placing * hurry(speed, _GENTLE_MM_S * MM)
    length, _, height = scene.sizes[block].tolist()
    along, across, yaw = (action.error(spread) for _ in range(3))
    miss = Miss(along + technique.offset_mm * MM, across, yaw / (_YAW_LENGTHS * length))
    if needs_room(stack, position):  # its neighbours guide it in
        miss = Miss(miss.along, 0.0)
    # A quick stroke needs room to gather speed.
    gap = max(_HOVER_MM * MM, speed * person.quickest_s / PEAK_OVER_MEAN / _PRESS)
    if two_handed:
        way = np.array(axes(scene.pose(stack.blocks_in(position.layer - 1)[0])[1])[SIDEWAYS])
        second_hand(action, position.layer - 1, way, -way)
    hover(action, block, position, miss, gap)
    action.shortcuts.begin(block, position.layer, speed)
    if speed > _GENTLE_MM_S * MM:  # no shortcut allows for a blow from above
        action.shortcuts.forgo()
    ends = [touch_on(stack, person, block, LENGTHWISE, end) for end in (-1, 1)]
    down = -np.array(axes(scene.pose(block)[1])[2])
    grip = Grip(action, block, ends, down, standoff=0.0)
    grip.carried = 1.0
    grip.already_pinching(2 * GRAVITY * scene.masses[block])
    while not action.fell and grip.felt < _SEATED and grip.advance < gap + 3 * height:
        if grip.stroking:
            action.beat()
            continue
        grip.wait(person.reflex_s if grip.seconds else 0.0)
        if grip.felt < _SEATED:
            grip.stroke(grip.advance + _PRESS * gap / (2 if grip.seconds else 1), speed)
    grip.release()
    action.withdraw()


def needs_room(stack: Stack, position: Position) -> bool:
    """Whether the slot is between two blocks, which must be eased into line first."""
    return len(stack.blocks_in(position.layer, position.layer)) == 2 and position.slot == 1


def hover(action: Action, block: int, position: Position, miss: Miss, gap: float) -> None:
    stack, scene = action.stack, action.scene
    held, stack.held_away = scene.poses()[block].copy(), False
    below = stack.blocks_in(position.layer - 1, position.layer - 1)  # none, on the table
    beside = stack.blocks_in(position.layer, position.layer)
    centre, turn = _aim(action, position, below, beside)
    turn = turned(turn, miss.yaw) if miss.yaw else turn
    along, across, up = np.array(axes(turn))
    height = scene.sizes[block, 2]
    centre = centre + along * miss.along + across * miss.across + up * height / 2

    def gap_at(point: Floats, others: list[int]) -> float:
        scene.carry(block, point.tolist(), turn)
        return scene.distance(block, others, height)

    seated = min(gap, height / 4)  # low enough to meet the neighbours' sides
    centre -= up * ((gap_at(centre, below) if below else centre[2] - height / 2) - seated)
    for neighbour in beside:  # the fingers feel a neighbour's side, and go round it
        overlap = _BESIDE_MM * MM - gap_at(centre, [neighbour])
        if overlap > 0:
            centre += across * np.sign((centre - stack.centres()[neighbour]) @ across) * overlap
    centre += up * (gap - seated)
    while gap_at(centre, below + beside) <= 0:
        centre += up * seated
    action.frames.show_carry(block, held)


def _aim(
    action: Action, position: Position, below: list[int], beside: list[int]
) -> tuple[Floats, Quaternion]:
    """A player lines a block up with its neighbour or, in a new layer, with the layer below."""
    stack, settings = action.stack, action.stack.settings
    centres, odd = stack.centres(), position.layer % 2
    middle = centres[below or beside].mean(axis=0)
    if beside:
        slot, guide = min(
            ((at.slot, block) for at, block in stack.block_at.items() if block in beside),
            key=lambda pair: abs(pair[0] - position.slot),
        )
        turn = action.scene.pose(guide)[1]
        along = np.array(axes(turn)[0])
        origin = centres[guide] + along * ((middle - centres[guide]) @ along)
    else:
        # House rules can empty the top layer, over one that has lost its centre.
        slot, guide = 1, stack.block_at.get(Position(position.layer - 1, 1), below[0])
        turn = turned(action.scene.pose(guide)[1], -pi / 2 if odd else pi / 2)
        origin = middle + np.array(axes(turn)[2]) * settings.height_mm * MM
    towards_c = np.array(axes(turn)[1]) * (1 if odd else -1)
    return origin + towards_c * (position.slot - slot) * settings.pitch_mm * MM, turn
