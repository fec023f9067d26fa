"""Set the block in hand down on top of the tower. Every constant here is assumed."""

from stacko.physics.engine import Effect, Technique
from stacko.physics.hand.flick.fingers import Fingers
from stacko.physics.hand.flick.grip import BEAT_S
from stacko.physics.hand.flick.straightening import square_layer
from stacko.physics.hand.hovering import Miss, hover, needs_room
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

_HOVER_MM = 0.4
_LOWERING_MM_S = 10.0
_SEATED = 0.5 * GRAVITY  # the hand lets go once the tower bears this much


def place(fingers: Fingers, block: int, position: Position, technique: Technique) -> Effect:
    action = fingers.action
    stack, scene = action.stack, action.scene
    if needs_room(stack, position):
        square_layer(fingers, position.layer, stack.settings.gap_mm / 2)
        if action.fell:
            return action.finish()
    along, across, _ = fingers.tremor.start
    hover(action, block, position, Miss(technique.offset_mm * MM + along, across), _HOVER_MM * MM)
    action.shortcuts.before_place(block, position.layer)
    speed = min((technique.speed_mm_s or _LOWERING_MM_S) * MM, fingers.limits.speed)
    if speed > _LOWERING_MM_S * MM:  # no shortcut allows for a blow from above
        action.shortcuts.forgo(block)
    grip = fingers.grip(block, 2, -1)
    grip.carried = 1.0
    for _ in range(round(2 * scene.sizes[block, 2] / speed / BEAT_S) + 1):
        grip.beat(action, speed, max(GRAVITY, speed / BEAT_S))
        if action.fell or grip.resistance > _SEATED:
            break
    stack.give(block, position, new_home=True)
    return action.finish()
