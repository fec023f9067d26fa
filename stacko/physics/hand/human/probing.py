"""Feel whether a block is loose, and put it back. Every constant here is assumed."""

from stacko.physics.engine import Effect, Feel, Technique
from stacko.physics.hand.human.fingers import Fingers
from stacko.physics.hand.human.person import EYE
from stacko.physics.hand.pulled_block import Following
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

_NUDGE_MM, _NUDGE_MM_S = 1.0, 20.0
_TIGHT_WEIGHTS = 0.6  # a block is tight if it resists this much more than a lone one
_LOOSE_MM = 0.5  # how far it must be seen to slip under the layer above


def lone_friction(fingers: Fingers) -> float:
    return fingers.action.scene.friction * GRAVITY


def tight_force(fingers: Fingers) -> float:
    return lone_friction(fingers) + _TIGHT_WEIGHTS * GRAVITY


def nudge(fingers: Fingers) -> tuple[float, float]:
    """The length and the speed of a stroke that moves a loose block by a little."""
    lag = fingers.person.stretch_for(lone_friction(fingers))
    return _NUDGE_MM * MM + 1.5 * lag, _NUDGE_MM_S * MM


def probe(fingers: Fingers, position: Position, technique: Technique, two_handed: bool) -> Effect:
    action, person = fingers.action, fingers.person
    block, (length, speed) = action.stack.block_at[position], nudge(fingers)
    most = min(person.muscle_force(length, 0.0), person.limits.force)
    action.shortcuts.before_probe(block, position.layer, most, length)
    grip = fingers.grip(block, 0, technique.direction)
    if two_handed:
        action.brace(position.layer + 1, fingers.clasp)
    above = Following(action, position.layer + 1, grip.direction)
    grip.stroke(length, speed)
    while grip.stroking and not action.fell and grip.felt < tight_force(fingers):
        grip.beat()
    resistance = max(grip.as_felt(action.peak_force), 0.0)
    moved_mm = max(grip.travel + fingers.error(EYE), 0.0) / MM
    followed_mm = max(above.look() + fingers.error(EYE) / MM, 0.0)
    loose = resistance < tight_force(fingers) and moved_mm - followed_mm > _LOOSE_MM
    # The finger must go past the start by as much as it gives under the block's friction.
    grip.stroke(-person.stretch_for(lone_friction(fingers)), speed)
    grip.finish_stroke()
    return action.finish(Feel(loose, action.newtons(resistance), moved_mm, followed_mm))
