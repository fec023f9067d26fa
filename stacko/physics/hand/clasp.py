"""A hand round several blocks: the second hand, and the one that straightens."""

from math import hypot
from typing import NamedTuple, Protocol

from stacko.physics.sim.rotations import wrapped, yaw
from stacko.physics.sim.scene import Scene


class Spot(NamedTuple):
    """Where a block lies, seen from above."""

    x: float
    y: float
    yaw: float


def spot_of(scene: Scene, block: int) -> Spot:
    centre, turn = scene.pose(block)
    return Spot(centre[0], centre[1], yaw(turn))


class Palm(Protocol):
    """What the clasping fingers are mounted on."""

    stiffness: float  # of the fingers on each block
    damping: float
    most_force: float

    def motion(self, time_s: float) -> tuple[float, float, float, float]:
        """How far it has strayed along x and y, and how fast."""

    def bear(self, force_x: float, force_y: float, dt: float) -> None:
        """Take the reaction to one step's force on the blocks."""


class Clasp:
    """Holds blocks where they were, or eases them on to their goals."""

    def __init__(self, scene: Scene, palm: Palm, goals: dict[int, Spot]) -> None:
        self.blocks = list(goals)
        self.force = self.peak_force = 0.0
        self._scene, self._palm = scene, palm
        self._paths = [(block, spot_of(scene, block), goal) for block, goal in goals.items()]
        self.seconds = 0.0

    def hold(self, progress: float = 0.0) -> None:
        """Apply one step's forces, towards the given share of the way to the goals."""
        scene, palm = self._scene, self._palm
        shift_x, shift_y, speed_x, speed_y = palm.motion(self.seconds)
        spring, damper = palm.stiffness, palm.damping
        efforts, total, net_x, net_y = [], 0.0, 0.0, 0.0
        for block, start, goal in self._paths:
            centre, turn = scene.pose(block)
            velocity, spin = scene.velocity(block)
            length, width, _ = scene.sizes[block].tolist()
            x = start.x + progress * (goal.x - start.x) + shift_x
            y = start.y + progress * (goal.y - start.y) + shift_y
            slew = wrapped(start.yaw + progress * wrapped(goal.yaw - start.yaw) - yaw(turn))
            fx = spring * (x - centre[0]) - damper * (velocity[0] - speed_x)
            fy = spring * (y - centre[1]) - damper * (velocity[1] - speed_y)
            torque = (length**2 + width**2) / 12 * (spring * slew - damper * spin[2])
            efforts.append((block, centre, fx, fy, torque))
            total += hypot(fx, fy) + abs(torque) / length
            net_x, net_y = net_x + fx, net_y + fy
        scale = min(1.0, palm.most_force / total) if total else 1.0
        for block, centre, fx, fy, torque in efforts:
            scene.push(block, (fx * scale, fy * scale, 0.0), centre)
            scene.twist(block, (0.0, 0.0, torque * scale))
        palm.bear(net_x * scale, net_y * scale, scene.dt)
        self.force = total * scale
        self.peak_force = max(self.peak_force, self.force)
        self.seconds += scene.dt
