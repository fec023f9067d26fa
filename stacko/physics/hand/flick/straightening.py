"""Square a tower up, a layer at a time. Every constant here is assumed."""

from stacko.physics.engine import Effect
from stacko.physics.hand.flick.fingers import Fingers
from stacko.physics.hand.flick.grip import BEAT_S
from stacko.physics.hand.squaring import farthest_to_go, held_below, squared
from stacko.physics.sim.timestep import MM

_VISIBLE_MM = 0.5  # a smaller step between two layers is left alone
_EASING_MM_S = 20.0
_HOLD_S = 0.05


def straighten(fingers: Fingers, two_handed: bool) -> Effect:
    for layer in range(1, fingers.action.stack.height + 1):
        square_layer(fingers, layer, _VISIBLE_MM, two_handed)
    return fingers.action.finish()


def square_layer(fingers: Fingers, layer: int, beyond_mm: float, two_handed: bool = False) -> None:
    """Ease a layer into line, if a block's end is over `beyond_mm` out of place."""
    action, stack = fingers.action, fingers.action.stack
    goals = squared(stack, layer)
    distance = farthest_to_go(stack, goals)
    if action.fell or distance < beyond_mm * MM:
        return
    action.shortcuts.forgo()
    action.frames.touched = [list(goals)]
    if two_handed:
        action.brace(layer - 2, fingers.second_hand)
    clasp = fingers.clasp(goals | held_below(stack, layer))
    seconds = distance / min(_EASING_MM_S * MM, fingers.limits.speed)
    beats = round((seconds + _HOLD_S) / BEAT_S)
    action.ease(clasp, beats, lambda elapsed_s: min(elapsed_s / seconds, 1.0))
