"""A block that stands on end, and rocks about the edges of its narrow side.

The closed forms are those of Housner, "The behavior of inverted pendulum structures during
earthquakes" (1963), for a slender rigid block that neither slides nor bounces.
"""

from collections.abc import Iterator
from contextlib import closing
from math import acosh, atan, atan2, cos, hypot, pi, sin, sqrt

import numpy as np

from stacko.physics.sim.scene import Scene
from stacko.physics.sim.timestep import GRAVITY, MM, Solver
from stacko.settings import BlockSettings

_BLOCKS = BlockSettings()
_SIZE = np.array([_BLOCKS.length_mm, _BLOCKS.width_mm, _BLOCKS.height_mm]) * MM
_TIPPING = atan(_BLOCKS.height_mm / _BLOCKS.length_mm)
_RADIUS = hypot(_BLOCKS.height_mm, _BLOCKS.length_mm) / 2 * MM
_RELEASE_SHARE = 0.5  # of the lean at which it would tip over
_PATIENCE_S = 1.0


def expected_period_s(impacts: int) -> float:
    """The period at the amplitude that is left after so many impacts."""
    kept = (1 - 1.5 * sin(_TIPPING) ** 2) ** 2  # of the energy, by angular momentum
    energy = kept**impacts * (1 - (1 - _RELEASE_SHARE) ** 2)
    return 4 * acosh(1 / sqrt(1 - energy)) / sqrt(3 * GRAVITY / (4 * _RADIUS))


def simulated_period_s(impacts: int, solver: Solver) -> float:
    """From the quarter swing before the first impact, or the half swing after a later one."""
    lean = _RELEASE_SHARE * _TIPPING
    centre = np.array([[0, 0, _RADIUS * cos(_TIPPING - lean)]])
    turn = np.array([[0, sin((pi / 2 + lean) / 2), 0, cos((pi / 2 + lean) / 2)]])
    with closing(Scene(centre, turn, _SIZE[None], _BLOCKS.friction, solver)) as scene:
        times = list(_times_upright(scene, lean))
    if len(times) <= impacts:
        return float("inf")
    return 2 * (times[impacts] - times[impacts - 1]) if impacts else 4 * times[0]


def _times_upright(scene: Scene, lean: float) -> Iterator[float]:
    for _ in range(scene.steps_in(_PATIENCE_S)):
        scene.step()
        _, y, _, w = scene.pose(0)[1]
        before, lean = lean, 2 * atan2(y, w) - pi / 2
        if before * lean < 0:
            yield scene.time_s - scene.dt * lean / (lean - before)
