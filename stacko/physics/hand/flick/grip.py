"""The flick's fingers on a block: bounded forces, applied anew at every step."""

from math import hypot, sqrt

from stacko.physics.hand.action import Action
from stacko.physics.hand.limits import Limits, Tremor, clamped
from stacko.physics.sim.rotations import axes, turn_between, turned
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.timestep import GRAVITY
from stacko.physics.sim.world import Quaternion, Vector

BEAT_S = 0.005

# Every gain is assumed, and is for unit mass or inertia.
_DRIVE_PER_S = 700.0  # how hard the fingers correct their speed
_FEEL_PER_S = 500.0  # how soon they feel a change in resistance
_SOFT, _SOFT_DAMPING = 2000.0, 70.0  # across the motion; a stiff grip would jack up the tower
FIRM, FIRM_DAMPING = 1e5, 500.0


class Grip:
    """Drives one block along one of its own axes (0 length, 1 width, 2 height)."""

    def __init__(
        self, scene: Scene, block: int, axis: int, sign: int, limits: Limits, tremor: Tremor
    ) -> None:
        self.block, self.axis, self.sign = block, axis, sign
        self.travel = 0.0
        self.resistance = 0.0  # what the fingers feel: their force, less what accelerates the block
        self.force = 0.0
        self.impulse = 0.0  # passed on to the tower
        self.carried = 0.0  # the share of the block's weight that the hand bears
        self.yaw = 0.0  # to which the fingers turn the block
        self.wrench = False  # whether the wrist rolls the block
        self._effort = 0.0  # the torque that the wrist has built up against resistance
        self._scene, self._limits, self._tremor = scene, limits, tremor
        self._origin, self._turn = scene.pose(block)
        self.axes = axes(self._turn)
        x, y, z = self.axes[axis]
        self.direction = (sign * x, sign * y, sign * z)
        length, width, height = scene.sizes[block].tolist()
        self._inertias = [
            (a * a + b * b) / 12 for a, b in ((width, height), (length, height), (length, width))
        ]
        self._weight = GRAVITY * float(scene.masses[block])
        self._most_torque = limits.force * length / 2
        self._speed, self.seconds = 0.0, 0.0

    @property
    def level_force(self) -> float:
        return 0.0 if self.axis == 2 else abs(self.resistance)

    @property
    def stroke_force(self) -> tuple[float, float]:
        return self.resistance * self.direction[0], self.resistance * self.direction[1]

    def beat(self, action: Action, speed: float | None, most_force: float) -> None:
        """One beat of moving the block."""
        action.beat(lambda: self.drive(speed, most_force))
        action.peak_force = max(action.peak_force, min(abs(self.resistance), most_force))
        action.show_feel(min(self.level_force, most_force))
        action.watch(self)

    def drive(self, speed: float | None, most_force: float) -> None:
        """Apply one step's forces. A speed of None only brakes the block, between taps."""
        scene, tremor, time_s = self._scene, self._tremor, self.seconds
        centre, turn = scene.pose(self.block)
        (vx, vy, vz), spin = scene.velocity(self.block)
        dx, dy, dz = (
            centre[0] - self._origin[0],
            centre[1] - self._origin[1],
            centre[2] - self._origin[2],
        )
        fx, fy, fz = 0.0, 0.0, self.carried * self._weight
        for index, (x, y, z) in enumerate(self.axes):
            offset, velocity = dx * x + dy * y + dz * z, vx * x + vy * y + vz * z
            if index == self.axis:
                self.travel = self.sign * offset
                force = self.sign * self._drive_force(speed, self.sign * velocity, most_force)
            else:
                force = _SOFT * (tremor.shift(index, time_s) - offset) - _SOFT_DAMPING * velocity
            fx, fy, fz = fx + force * x, fy + force * y, fz + force * z
        size = hypot(fx, fy, fz)
        if size > self._limits.force:
            scale = self._limits.force / size
            fx, fy, fz = fx * scale, fy * scale, fz * scale
        scene.push(self.block, (fx, fy, fz), centre)
        scene.twist(self.block, self._torque(turn, spin))
        self.seconds = time_s + scene.dt

    def _drive_force(self, wanted: float | None, speed: float, most: float) -> float:
        dt, fastest = self._scene.dt, self._limits.speed
        felt = self.force - (speed - self._speed) / dt if self.seconds else 0.0
        self.impulse += felt * dt
        self._speed = speed
        if wanted is None:
            self.resistance, wanted = 0.0, 0.0
        else:
            self.resistance += (felt - self.resistance) * _FEEL_PER_S * dt
            wanted = clamped(wanted + self._tremor.speed(self.axis, self.seconds), fastest)
        self.force = clamped(self.resistance + _DRIVE_PER_S * (wanted - speed), most)
        return self.force

    def _torque(self, turn: Quaternion, spin: Vector) -> Vector:
        ex, ey, ez = turn_between(turned(self._turn, self.yaw) if self.yaw else self._turn, turn)
        tx = ty = tz = 0.0
        for index, (x, y, z) in enumerate(self.axes):
            error, rate = ex * x + ey * y + ez * z, spin[0] * x + spin[1] * y + spin[2] * z
            # A block drawn out sideways is held by both ends, so it cannot slew.
            firm = index == 2 and self.axis == 1
            spring, damper = (FIRM, FIRM_DAMPING) if firm else (_SOFT, _SOFT_DAMPING)
            torque = -self._inertias[index] * (spring * error + damper * rate)
            if self.wrench and index == 0:
                torque = self._wrenching_torque(rate)
            torque = clamped(torque, self._most_torque)
            tx, ty, tz = tx + torque * x, ty + torque * y, tz + torque * z
        return tx, ty, tz

    def _wrenching_torque(self, rate: float) -> float:
        """Roll at a rate that keeps the block's edges within the hand's speed."""
        inertia: float = self._inertias[0]
        correction = inertia * _DRIVE_PER_S * (self._limits.speed / sqrt(inertia) / 4 - rate)
        self._effort += correction * _FEEL_PER_S / 2 * self._scene.dt
        self._effort = clamped(self._effort, self._most_torque)
        return self._effort + correction
