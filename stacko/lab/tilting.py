"""Tilt the table until the tower falls."""

from math import cos, radians, sin
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.inputs.arguments import checked
from stacko.lab.bench import Bench, heading
from stacko.physics.sim.settling import farthest_mm
from stacko.physics.sim.stack import Stack
from stacko.rules import Tower
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement

_MOST_SOFTNESS = 0.008  # soft contacts lower a tipping angle by one to three times this share
_LOOK_S = 0.01
_MOVING_MM_S = 0.2
_LONGEST_PAUSE_S = 1.5
_SLOWEST_DEG_S = 1.0
_GROWTH_PER_S = 0.25  # the tilt grows in proportion, so that small and large angles are as exact
_SLID_MM = 10.0


class TiltResult(NamedTuple):
    """What `tilt` measured."""

    fell: bool
    angle_deg: float
    direction_deg: float  # downhill, from +x towards +y
    slid: bool  # it slid away before anything tipped


@checked
def tilt(
    tower: Tower | Arrangement,
    *,
    direction_deg: float = 0.0,
    blocks: BlockSettings | None = None,
    physics: PhysicsSettings | None = None,
    seed: int = 0,
    table: TableSettings | None = None,
) -> TiltResult:
    """Tilt the table slowly, pausing whenever a block moves, until the tower tips or slides.

    The angle is counted from the tilt that `table` has already.

    Args:
        tower: A tower to build square, or an `Arrangement` of true poses.
        direction_deg: Downhill, from +x towards +y.
        blocks: The blocks' sizes, mass and friction. Only with a `Tower`.
        physics: The engine, which must be a simulator, and its fidelity.
        seed: Draws each block's size and mass, for a `Tower`.
        table: The table's own tilt. Only with a `Tower`.

    Raises:
        InputError: An argument is out of range, or the true poses fall untouched.
    """
    with Bench(tower, blocks, physics, seed, _MOST_SOFTNESS, table).standing() as stack:
        return tilt_until_it_falls(stack, direction_deg)


def tilt_until_it_falls(stack: Stack, direction_deg: float) -> TiltResult:
    x, y = heading(direction_deg)
    scene, (east, north, up) = stack.scene, stack.gravity
    along = east * x + north * y
    angle, paused_s, at_rest = 0.0, 0.0, scene.poses()
    moving_mm = _MOVING_MM_S * _LOOK_S
    while angle < 90 and not stack.has_fallen():
        before = stack.centres()
        sine, cosine = sin(radians(angle)), cos(radians(angle))
        added = along * (cosine - 1) - up * sine
        scene.set_gravity((east + x * added, north + y * added, up * cosine + along * sine))
        scene.run(scene.steps_in(_LOOK_S))
        moved_mm = farthest_mm(stack.centres(), before)
        if moved_mm < moving_mm:
            paused_s, at_rest = 0.0, scene.poses()
            angle += max(_SLOWEST_DEG_S, _GROWTH_PER_S * angle) * _LOOK_S
        elif _has_slid(stack, at_rest):
            return TiltResult(True, angle, direction_deg, slid=True)
        elif paused_s < _LONGEST_PAUSE_S:
            paused_s += _LOOK_S
        else:  # it neither stops nor falls, so only a faster movement means anything
            moving_mm = 2 * moved_mm
    return TiltResult(stack.has_fallen(), min(angle, 90.0), direction_deg, slid=False)


def _has_slid(stack: Stack, at_rest: Floats) -> bool:
    """Whether blocks have gone far, and farther than their turning can explain."""
    poses = stack.scene.poses()
    moved = farthest_mm(poses[:, :3], at_rest[:, :3])
    leans = [2 * np.hypot(rows[:, 3], rows[:, 4]) for rows in (poses, at_rest)]
    reach = max(stack.height * stack.settings.height_mm, stack.settings.length_mm)
    return bool(moved > _SLID_MM and np.abs(leans[0] - leans[1]).max() * reach < moved / 2)
