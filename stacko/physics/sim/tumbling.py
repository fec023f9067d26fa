"""The rest of a fall, from when it is certain until the blocks lie still."""

from collections.abc import Callable

from stacko.physics.sim.settling import LYING_STILL, wait_for_rest
from stacko.physics.sim.stack import Stack

_LONGEST_S = 10.0


def tumble(stack: Stack, run: Callable[[int], None]) -> None:
    """Every block is free, the one that was in hand too."""
    scene = stack.scene
    scene.free_only(range(len(scene.sizes)))
    try:
        wait_for_rest(stack, LYING_STILL, _LONGEST_S, run, lambda: False)
    finally:
        scene.close()
