"""The rest of a fall, from when it is certain until the blocks lie still."""

from collections.abc import Callable

from stacko.physics.sim.settling import LOOK_S, Stillness, wait_for_rest
from stacko.physics.sim.stack import Stack

_LYING_STILL = Stillness(within_mm=0.1, for_s=4 * LOOK_S)
_LONGEST_S = 10.0


def tumble(stack: Stack, run: Callable[[int], None]) -> None:
    """Every block is free, the one that was in hand too."""
    scene = stack.scene
    scene.free_only(range(len(scene.sizes)))
    try:
        wait_for_rest(stack, _LYING_STILL, _LONGEST_S, run, lambda: False)
    finally:
        scene.close()
