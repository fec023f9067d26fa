"""Wait until a tower has come to rest or fallen."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM
from stacko.stability.arrangement import Floats

LOOK_S = 0.025
Outcome = Literal["rest", "fell", "restless"]


class Stillness(NamedTuple):
    """Rest, as net movement over a time. Velocities would not do: each step's are noisy."""

    within_mm: float
    for_s: float


def farthest_mm(centres: Floats, before: Floats) -> float:
    return float(np.sqrt(((centres - before) ** 2).sum(axis=-1).max())) / MM


def settle(
    stack: Stack,
    stillness: Stillness,
    patience_s: float,
    run: Callable[[int], None] | None = None,
) -> Outcome:
    """Integrate until no block strays from where it was, or one falls, or patience runs out."""
    world = stack.world
    run = run or world.run
    looks_needed = round(stillness.for_s / LOOK_S)
    recent = [stack.centres()]
    for _ in range(round(patience_s / LOOK_S)):
        run(world.steps_in(LOOK_S))
        if stack.has_fallen():
            return "fell"
        now = stack.centres()
        if len(recent) == looks_needed and farthest_mm(np.array(recent), now) < stillness.within_mm:
            return "rest"
        recent = [*recent, now][-looks_needed:]
    return "restless"
