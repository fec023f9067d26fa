"""Set the block in hand down on top of the tower. Every constant here is assumed."""

from stacko.physics.engine import Effect, Technique
from stacko.physics.hand.hovering import Miss, hover, needs_room
from stacko.physics.hand.human.fingers import Fingers
from stacko.physics.hand.human.person import PEAK_OVER_MEAN, hurry
from stacko.physics.hand.human.straightening import square_layer
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

_GENTLE_MM_S = 30.0
_HOVER_MM = 2.0
_PRESS = 1.5  # the stroke's length over the gap, since the gap is only seen roughly
_SEATED = 0.3 * GRAVITY  # the hand lets go once it feels the tower bear this much
_YAW_LENGTHS = 1.0  # the error in turning is that of placing, over this many lengths


def place(fingers: Fingers, block: int, position: Position, technique: Technique) -> Effect:
    action, person, stack = fingers.action, fingers.person, fingers.action.stack
    if needs_room(stack, position):
        square_layer(fingers, position.layer, stack.settings.gap_mm / 2, by_feel=True)
        if action.fell:
            return action.finish()
    speed = min((technique.speed_mm_s or _GENTLE_MM_S) * MM, person.limits.speed)
    spread = person.placing * hurry(speed, _GENTLE_MM_S * MM)
    length, _, height = action.scene.sizes[block].tolist()
    miss = Miss(
        technique.offset_mm * MM + fingers.error(spread),
        fingers.error(spread),
        fingers.error(spread) / (_YAW_LENGTHS * length),
    )
    if needs_room(stack, position):  # its neighbours guide it in
        miss = Miss(miss.along, 0.0)
    # A quick stroke needs room to gather speed.
    gap = max(_HOVER_MM * MM, speed * person.quickest_s / PEAK_OVER_MEAN / _PRESS)
    hover(action, block, position, miss, gap)
    action.shortcuts.before_place(block, position.layer)
    if speed > _GENTLE_MM_S * MM:  # no shortcut allows for a blow from above
        action.shortcuts.forgo(block)
    grip = fingers.grip(block, 2, -1)
    grip.carried = 1.0
    while not action.fell and grip.felt < _SEATED and grip.meant < gap + 3 * height:
        if not grip.stroking:
            grip.wait(person.reflex_s if grip.seconds else 0.0)
            if grip.felt < _SEATED:
                grip.stroke(grip.meant + _PRESS * gap, speed)
        else:
            grip.beat()
    stack.give(block, position, new_home=True)
    return action.finish()
