"""A block that is sent sliding over the table stops in v² / 2µg."""

import numpy as np

from stacko.lab.bench import Bench, heading
from stacko.lab.measurements import EQUAL_BLOCKS
from stacko.lab.towers import tower_of
from stacko.physics.sim.settling import farthest_mm
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.settings import PhysicsSettings

_SPEED = 500 * MM
_STOPPING_S = _SPEED / (EQUAL_BLOCKS.friction * GRAVITY)
EXPECTED_MM = _SPEED * _STOPPING_S / 2 / MM


def simulated_mm(direction_deg: float, physics: PhysicsSettings) -> float:
    """With a game's step and contacts. The block lies along x."""
    bench = Bench(tower_of("b"), EQUAL_BLOCKS, physics, 0, None)
    with bench.settled(bench.solver) as (stack, _):
        scene, start = stack.scene, stack.centres()
        scene.reset(scene.poses(), _SPEED * np.array([[*heading(direction_deg), 0, 0, 0, 0]]), 0)
        scene.use(bench.solver)
        scene.run(scene.steps_in(3 * _STOPPING_S))
        return farthest_mm(stack.centres(), start)
