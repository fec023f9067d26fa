"""Free boxes on a table. This is the only module that talks to PyBullet."""

import importlib
import os
import weakref
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from stacko.errors import SolverError
from stacko.physics.sim.timestep import GRAVITY, MM, Solver
from stacko.stability.arrangement import Floats

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

TABLE = -1
_TABLE_HALF_SIZE = (1000.0, 1000.0, 10.0)
_STILL = (0.0, 0.0, 0.0)
_UPRIGHT = (0.0, 0.0, 0.0, 1.0)
_FASTEST = 1e4  # 100 m/s: nothing that falls off a tower or leaves a hand comes near it


def _import_quietly() -> Any:
    """PyBullet writes its build time to the process's stderr when it is imported."""
    try:
        saved = os.dup(2)
    except OSError:  # a windowed program has no stderr
        return importlib.import_module("pybullet")
    try:
        with open(os.devnull, "w") as sink:  # noqa: PTH123
            os.dup2(sink.fileno(), 2)
            return importlib.import_module("pybullet")
    finally:
        os.dup2(saved, 2)
        os.close(saved)


_bullet = _import_quietly()
_spare_clients: list[int] = []  # connecting costs as much as 100 steps, so one client is kept


def _take_client() -> int:
    try:
        client = _spare_clients.pop()
    except IndexError:
        client = None
    if client is not None and _bullet.isConnected(client):
        return client
    client = int(_bullet.connect(_bullet.DIRECT))
    if client < 0:
        raise SolverError("PyBullet has no room for another world; close the games that are over")
    _bullet.resetSimulation(physicsClientId=client)  # so that a new client is like a used one
    return client


def _release_client(client: int) -> None:
    if not _bullet.isConnected(client):
        return
    if _spare_clients:
        _bullet.disconnect(client)
    else:
        _bullet.resetSimulation(physicsClientId=client)
        _spare_clients.append(client)


class Contact(NamedTuple):
    other: int  # a block, or TABLE
    upward: float  # the vertical part of the normal: 1 for a floor, -1 for a ceiling
    force: float
    depth: float


class World:
    """Blocks are numbered from 0 in the order given. Everything is in simulation units."""

    def __init__(
        self, centres: Floats, quaternions: Floats, sizes: Floats, friction: float, solver: Solver
    ) -> None:
        self.sizes = sizes
        self.friction = friction
        self.dt = 1 / solver.rate_hz
        self.steps = 0
        self.frozen: set[int] = set()
        self.solver = solver
        self._client = _take_client()
        self.close = weakref.finalize(self, _release_client, self._client)
        self._configure()
        self._add_box(0, (0, 0, -_TABLE_HALF_SIZE[2]), _UPRIGHT, _TABLE_HALF_SIZE)
        for centre, quaternion, size in zip(centres, quaternions, sizes, strict=True):
            self._add_box(1, centre.tolist(), quaternion.tolist(), (size / 2).tolist())
        self._poses = np.hstack([centres, quaternions])
        self._poses_read_at = 0

    def _configure(self) -> None:
        self.set_gravity((0, 0, -GRAVITY))
        _bullet.setPhysicsEngineParameter(
            fixedTimeStep=self.dt,
            numSolverIterations=self.solver.iterations,
            # With anything less than 1 the resting forces depend on the order of the contacts,
            # and that feeds a sway that never dies.
            warmStartingFactor=1.0,
            frictionERP=self.solver.friction_erp,
            solverResidualThreshold=0,
            physicsClientId=self._client,
        )

    def _add_box(
        self, mass: float, centre: Sequence[float], turn: Sequence[float], half: Sequence[float]
    ) -> None:
        client = self._client
        body = _bullet.createMultiBody(
            mass,
            _bullet.createCollisionShape(
                _bullet.GEOM_BOX, halfExtents=half, physicsClientId=client
            ),
            basePosition=centre,
            baseOrientation=turn,
            useMaximalCoordinates=True,  # only plain rigid bodies keep their contact forces
            physicsClientId=client,
        )
        # Bullet multiplies two bodies' friction, joins their springs in series and adds dampers.
        _bullet.changeDynamics(
            body,
            -1,
            lateralFriction=sqrt(self.friction),
            contactStiffness=2 * self.solver.contact_stiffness,
            contactDamping=self.solver.contact_damping / 2,
            frictionAnchor=1,
            linearDamping=0,
            angularDamping=0,
            physicsClientId=client,
        )

    @property
    def time_s(self) -> float:
        return self.steps * self.dt

    def steps_in(self, seconds: float) -> int:
        return max(1, round(seconds / self.dt))

    def step(self) -> None:
        _bullet.stepSimulation(self._client)
        self.steps += 1

    def run(self, steps: int) -> None:
        step, client = _bullet.stepSimulation, self._client
        for _ in range(steps):
            step(client)
        self.steps += steps

    def set_gravity(self, gravity: Vector) -> None:
        _bullet.setGravity(*gravity, self._client)

    def pose(self, block: int) -> tuple[Vector, Quaternion]:
        return _bullet.getBasePositionAndOrientation(block + 1, self._client)  # type: ignore[no-any-return]

    def velocity(self, block: int) -> tuple[Vector, Vector]:
        return _bullet.getBaseVelocity(block + 1, self._client)  # type: ignore[no-any-return]

    def poses(self) -> Floats:
        """A row of centre and quaternion for each block. Raises SolverError if they are absurd."""
        if self._poses_read_at != self.steps:
            before, seconds = self._poses, (self.steps - self._poses_read_at) * self.dt
            poses = before.copy()
            free = [block for block in range(len(poses)) if block not in self.frozen]
            if free:
                poses[free] = [centre + turn for centre, turn in map(self.pose, free)]
            # Written so that a NaN fails.
            if not (np.abs(poses - before).max() < _FASTEST * seconds and poses[:, 2].min() > -MM):
                raise SolverError(
                    f"the simulation broke down after {self.time_s:.3f} s: a block has no "
                    "position, an impossible speed, or is under the table"
                )
            self._poses, self._poses_read_at = poses, self.steps
        return self._poses

    def push(self, block: int, force: Vector, point: Vector) -> None:
        """Apply a force for the next step."""
        _bullet.applyExternalForce(block + 1, -1, force, point, _bullet.WORLD_FRAME, self._client)

    def twist(self, block: int, torque: Vector) -> None:
        _bullet.applyExternalTorque(block + 1, -1, torque, _bullet.WORLD_FRAME, self._client)

    def contacts(self, block: int) -> list[Contact]:
        points = _bullet.getContactPoints(block + 1, physicsClientId=self._client)
        return [
            Contact(point[2] - 1, point[7][2], point[9], -point[8])
            for point in points
            if point[9] > 0
        ]

    def distance(self, block: int, others: Iterable[int], most: float) -> float:
        """The gap between a block and the nearest of some others, or `most` if that is less."""
        gaps = (
            point[8]
            for other in others
            for point in _bullet.getClosestPoints(
                block + 1, other + 1, most, physicsClientId=self._client
            )
        )
        return min((most, *gaps))

    def free_only(self, blocks: Iterable[int]) -> None:
        """Integrate these blocks, and hold the rest still. Contacts keep their forces."""
        self.poses()
        frozen = set(range(len(self.sizes))).difference(blocks)
        for block in sorted(frozen - self.frozen):
            _bullet.resetBaseVelocity(block + 1, _STILL, _STILL, self._client)
            self._set_mass(block, 0, _bullet.ACTIVATION_STATE_SLEEP)
        for block in sorted(self.frozen - frozen):
            # Not WAKE_UP: that lets a still block fall asleep, deaf to the hand and to gravity.
            self._set_mass(block, 1, _bullet.ACTIVATION_STATE_DISABLE_SLEEPING)
        self.frozen = frozen

    def halt(self) -> None:
        """Bring every block to a stop where it is."""
        for block in range(len(self.sizes)):
            if block not in self.frozen:
                _bullet.resetBaseVelocity(block + 1, _STILL, _STILL, self._client)

    def _set_mass(self, block: int, mass: float, activation: int) -> None:
        _bullet.changeDynamics(
            block + 1, -1, mass=mass, activationState=activation, physicsClientId=self._client
        )

    def carry(self, block: int, centre: Sequence[float], quaternion: Sequence[float]) -> None:
        """Move a block without simulation. Only for one that is wholly clear of the others."""
        poses = self.poses().copy()
        poses[block] = (*centre, *quaternion)
        self._poses = poses
        _bullet.resetBasePositionAndOrientation(block + 1, centre, quaternion, self._client)
