"""Square a tower up, a layer at a time. Every constant here is assumed."""

from math import ceil

from stacko.physics.engine import Effect
from stacko.physics.hand.clasp import Spot
from stacko.physics.hand.human.fingers import Fingers
from stacko.physics.hand.human.person import BEAT_S, least_jerk
from stacko.physics.hand.squaring import farthest_to_go, held_below, squared
from stacko.physics.sim.timestep import MM

_WORTH_MENDING_MM = 3.0  # a smaller step between two layers is no worse than a placing
_EASING_MM_S = 30.0
_TRIES = 2
_SQUEEZED = 0.3  # of the error in placing: the edges of the layer below guide the fingers


def straighten(fingers: Fingers, two_handed: bool) -> Effect:
    for layer in range(1, fingers.action.stack.height + 1):
        square_layer(fingers, layer, _WORTH_MENDING_MM, two_handed=two_handed)
    return fingers.action.finish()


def square_layer(
    fingers: Fingers,
    layer: int,
    beyond_mm: float,
    *,
    two_handed: bool = False,
    by_feel: bool = False,
) -> None:
    """Ease a layer into line, if a block's end is over `beyond_mm` out of place, and look again."""
    action, person, stack = fingers.action, fingers.person, fingers.action.stack
    for _ in range(_TRIES):
        goals = squared(stack, layer)
        distance = farthest_to_go(stack, goals)
        if action.fell or distance < beyond_mm * MM:
            return
        action.shortcuts.forgo()
        action.frames.touched = [list(goals)]
        if two_handed:
            action.brace(layer - 2, fingers.clasp)
        x, y = (fingers.error(0.0 if by_feel else _SQUEEZED * person.placing) for _ in "xy")
        goals = {block: at._replace(x=at.x + x, y=at.y + y) for block, at in goals.items()}
        _ease(fingers, goals | held_below(stack, layer), distance)


def _ease(fingers: Fingers, goals: dict[int, Spot], distance: float) -> None:
    """The hand stays on until the eye has caught up with it."""
    action, person, clasp = fingers.action, fingers.person, fingers.clasp(goals)
    seconds = person.stroke_s(distance, _EASING_MM_S * MM)
    beats = ceil((seconds + person.reaction_s) / BEAT_S)
    action.ease(clasp, beats, lambda elapsed_s: least_jerk(elapsed_s / seconds)[0])
