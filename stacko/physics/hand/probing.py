"""Feel whether a block is loose, and put it back. Every constant here is assumed."""

from stacko.physics.engine import Effect, Feel, Technique
from stacko.physics.hand.action import Action, Following, reason_for_pull
from stacko.physics.hand.fingers import STANDOFF, Grip, second_hand, spare_finger
from stacko.physics.hand.straightening import put_back_dragged
from stacko.physics.hand.touches import LENGTHWISE, touch_on
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

NUDGE_SPEED = 25 * MM  # a second
_TIGHT_WEIGHTS = 0.6  # a block is tight if it resists this much more than a lone one
_FIRMER = 1.4  # the nudge would press a block that did not move with this many times that force
_LEAST_NUDGE = 1 * MM
_LOOSE_MM = 0.5  # how far it must be seen to slip under the layer above
_HOME_MM = 0.15


def lone_friction(action: Action, layer: int) -> float:
    scene = action.scene
    return (scene.friction if layer > 1 else scene.table_friction) * GRAVITY


def tight_force(action: Action, layer: int) -> float:
    return lone_friction(action, layer) + _TIGHT_WEIGHTS * GRAVITY


def nudge_length(action: Action, layer: int) -> float:
    """Of a stroke, from the first touch, that moves a loose block and leans on a tight one."""
    stretch_for = action.person.stretch_for
    moving = _LEAST_NUDGE + stretch_for(lone_friction(action, layer))
    return max(stretch_for(_FIRMER * tight_force(action, layer)), moving)


def probe(action: Action, position: Position, technique: Technique, two_handed: bool) -> Effect:
    """The hand spans the block. A finger nudges one end, and the thumb pushes the other back."""
    stack, person, layer = action.stack, action.person, position.layer
    block, length = stack.block_at[position], nudge_length(action, layer)
    longest = length * (1 + 3 * person.aim) + 2 * person.tremor
    action.shortcuts.begin(block, layer, NUDGE_SPEED, person.muscle(longest)[0] * longest**2 / 2)
    sign = technique.direction
    ends = [touch_on(stack, person, block, LENGTHWISE, end) for end in (-sign, sign)]
    direction = ends[1].normal
    if two_handed:
        second_hand(action, layer + 1, direction)
    elif technique.brace:
        spare_finger(action, layer + 1, direction)
    above, start = Following(action, layer + 1, direction), Following.of(action, block, direction)
    below = Following(action, layer - 1, direction)
    grip = Grip(action, block, ends, direction)
    grip.stroke(STANDOFF + length, NUDGE_SPEED)
    while grip.stroking and not action.fell and grip.felt < tight_force(action, layer):
        action.beat()
    grip.wait(0.02 if not grip.stroking else 0.0)
    resistance = max(grip.as_felt(action.peak_force), 0.0)
    moved_mm = max(start.now() + action.error(person.sight), 0.0) / MM
    followed_mm = max(above.look() + action.error(person.sight) / MM, 0.0)
    loose = resistance < tight_force(action, layer) and moved_mm - followed_mm > _LOOSE_MM
    if start.now() - below.now() > _HOME_MM * MM:
        # The thumb gives under the block's friction, so it goes past the start. The block's own
        # momentum makes up about half of that, and the tremor more.
        held_back = min(resistance, tight_force(action, layer))
        past = max(person.stretch_for(held_back) / 2 - person.tremor, 0.0)
        grip.stroke(-STANDOFF - past, 2 * NUDGE_SPEED)
        grip.finish_stroke()
    grip.stroke(0.0, 2 * NUDGE_SPEED)
    grip.finish_stroke()
    put_back_dragged(action, layer)
    feel = Feel(loose, action.newtons(resistance), moved_mm, followed_mm)
    reason = reason_for_pull(action, position, feel, gave_up=True) if action.fell else None
    return action.finish(reason, feel)
