"""Set the block in hand down on top of the tower. Every constant here is assumed."""

import numpy as np

from stacko.errors import SolverError
from stacko.physics.engine import Effect, Technique
from stacko.physics.hand.action import Action
from stacko.physics.hand.grip import Grip
from stacko.physics.hand.hovering import Miss, hover, needs_room
from stacko.physics.hand.person import PEAK_OVER_MEAN, hurry
from stacko.physics.hand.props import second_hand
from stacko.physics.hand.straightening import square_layer
from stacko.physics.hand.touches import LENGTHWISE, SIDEWAYS, touch_on
from stacko.physics.sim.rotations import axes
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

_GENTLE_MM_S = 30.0
_HOVER_MM = 2.0
_PRESS = 1.25  # the stroke's length over the gap, since the gap is only seen roughly
_SEATED = 0.3 * GRAVITY  # the hand lets go once it feels the tower bear this much
_YAW_LENGTHS = 1.0  # the error in turning is that of placing, over this many lengths
_CROOKED_MM = 2.0
_TRIES = 8  # before the hand straightens the layer, and again after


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
    while not action.fell and grip.felt < _SEATED and grip.meant < gap + 3 * height:
        if grip.stroking:
            action.beat()
            continue
        grip.wait(person.reflex_s if grip.seconds else 0.0)
        if grip.felt < _SEATED:
            grip.stroke(grip.meant + _PRESS * gap / (2 if grip.seconds else 1), speed)
    grip.release()
    action.withdraw()
