"""The `World` of PyBullet. This is the only module that talks to it."""

import importlib
import os
import threading
import weakref
from collections.abc import Sequence
from math import sqrt
from typing import Any

from stacko.errors import SolverError, StackoError
from stacko.physics.sim.timestep import GRAVITY, Solver
from stacko.physics.sim.world import STILL, UPRIGHT, Body, Contact, Quaternion, Vector

_TABLE = Body(0, (0, 0, -10.0), UPRIGHT, (1000.0, 1000.0, 10.0))

# Bullet keeps a contact point, and its force, until it has drifted by this share of a body's
# radius. Its default, the long one, goes on holding a block that has slid 0.8 mm off an edge. But
# with the short one a quick block loses its contacts' forces at every step, and they lag.
_SHORT_MEMORY, _LONG_MEMORY = 0.002, 0.02

# In so short a step no body moves, and each contact's force is that of its spring alone.
_PRIMING_S = 1e-8
_FIRST_STEP_EFFORT = 4  # times the iterations, since its dampers' forces start from nothing


def _import_quietly() -> Any:
    """PyBullet writes its build time to the process's stderr when it is imported."""
    try:
        saved = os.dup(2)
    except OSError:  # a windowed program has no stderr
        return _import()
    try:
        with open(os.devnull, "w") as sink:  # noqa: PTH123
            os.dup2(sink.fileno(), 2)
            return _import()
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _import() -> Any:
    try:
        return importlib.import_module("pybullet")
    except ImportError as error:
        raise StackoError(
            f"PyBullet cannot be imported: {error}. A build made for numpy 1 fails with numpy 2; "
            "pip install --upgrade pybullet replaces it"
        ) from error


_bullet = _import_quietly()
_spare_clients: list[int] = []  # connecting costs as much as 100 steps, so one client is kept
# One setting of the contacts' memory serves every client of the process. So a world holds this lock
# while it builds or steps, and sets its own value if another has been there since.
_lock = threading.RLock()
_contact_memory: list[float | None] = [None]


def _reset(client: int) -> None:
    _bullet.resetSimulation(_bullet.RESET_USE_DISCRETE_DYNAMICS_WORLD, client)  # no soft bodies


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
    _reset(client)  # so that a new client is like a used one
    return client


def _release_client(client: int) -> None:
    with _lock:
        if not _bullet.isConnected(client):
            return
        if _spare_clients:
            _bullet.disconnect(client)
        else:
            _reset(client)
            _spare_clients.append(client)


class BulletWorld:
    def __init__(
        self,
        bodies: Sequence[Body],
        friction: float,
        solver: Solver,
        table_friction: float | None = None,
    ) -> None:
        self._solver, self._friction, self._primed = solver, friction, True
        self._memory = _LONG_MEMORY if solver.sliding else _SHORT_MEMORY
        self._gains = {  # of speed and of spin in a step, for each unit of force and of torque
            number: (solver.dt / body.mass, solver.dt / body.inertia)
            for number, body in enumerate(bodies)
            if body.inertia
        }
        with _lock:
            self._client = _take_client()
            self._release = weakref.finalize(self, _release_client, self._client)
            self._build([_TABLE._replace(friction=table_friction), *bodies], solver)

    def _build(self, bodies: Sequence[Body], solver: Solver) -> None:
        self.set_gravity((0, 0, -GRAVITY))
        self._configure(
            fixedTimeStep=_PRIMING_S,
            numSolverIterations=solver.iterations,
            # With anything less than 1 the resting forces depend on the order of the contacts,
            # and that feeds a sway that never dies.
            warmStartingFactor=1.0,
            frictionERP=solver.friction_erp,
            solverResidualThreshold=0,
        )
        self._use_own_memory()
        for body in bodies:
            self._add(body)
        self._configure(numSolverIterations=1)
        _bullet.stepSimulation(self._client)
        # Only now do they move. A damper's force lasts far less than a step, so the priming force
        # of one that was closing would throw its block.
        for number, body in enumerate(bodies):
            if any(body.velocity) or any(body.spin):
                _bullet.resetBaseVelocity(number, body.velocity, body.spin, self._client)

    def _configure(self, **parameters: float) -> None:
        _bullet.setPhysicsEngineParameter(physicsClientId=self._client, **parameters)

    def _use_own_memory(self) -> None:
        self._configure(contactBreakingThreshold=self._memory)
        _contact_memory[0] = self._memory

    def _add(self, body: Body) -> None:
        client = self._client
        added = _bullet.createMultiBody(
            body.mass,
            _bullet.createCollisionShape(
                _bullet.GEOM_BOX, halfExtents=body.half_size, physicsClientId=client
            ),
            basePosition=body.centre,
            baseOrientation=body.turn,
            useMaximalCoordinates=True,  # only plain rigid bodies keep their contact forces
            physicsClientId=client,
        )
        # Bullet multiplies two bodies' friction, joins their springs in series and adds dampers.
        _bullet.changeDynamics(
            added,
            -1,
            lateralFriction=(body.friction or self._friction) / sqrt(self._friction),
            contactStiffness=2 * self._solver.contact_stiffness,
            contactDamping=self._solver.contact_damping / 2,
            frictionAnchor=1,
            linearDamping=0,
            angularDamping=0,
            physicsClientId=client,
            # An inertia that is given without its mass sets the mass to 0.
            **(
                {"mass": body.mass, "localInertiaDiagonal": [body.inertia] * 3}
                if body.inertia
                else {}
            ),
        )

    def run(self, steps: int) -> None:
        with _lock:
            if _contact_memory[0] != self._memory:
                self._use_own_memory()
            if self._primed and steps:
                self._primed, steps = False, steps - 1
                self._take_first_step()
            for _ in range(steps):
                _bullet.stepSimulation(self._client)

    def _take_first_step(self) -> None:
        """Scale the priming step's impulses up to a real step's."""
        self._configure(
            fixedTimeStep=self._solver.dt,
            numSolverIterations=_FIRST_STEP_EFFORT * self._solver.iterations,
            warmStartingFactor=self._solver.dt / _PRIMING_S,
        )
        _bullet.stepSimulation(self._client)
        self._configure(numSolverIterations=self._solver.iterations, warmStartingFactor=1.0)

    def set_gravity(self, gravity: Vector) -> None:
        _bullet.setGravity(*gravity, self._client)

    def pose(self, body: int) -> tuple[Vector, Quaternion]:
        return _bullet.getBasePositionAndOrientation(body + 1, self._client)  # type: ignore[no-any-return]

    def velocity(self, body: int) -> tuple[Vector, Vector]:
        return _bullet.getBaseVelocity(body + 1, self._client)  # type: ignore[no-any-return]

    def push(self, body: int, force: Vector, point: Vector) -> None:
        _bullet.applyExternalForce(body + 1, -1, force, point, _bullet.WORLD_FRAME, self._client)

    def drive(
        self, body: int, force: Vector, torque: Vector, motion: tuple[Vector, Vector]
    ) -> None:
        # Bullet works out a step's friction without that step's torque, so a pinch would chatter.
        (fx, fy, fz), (tx, ty, tz), ((vx, vy, vz), (wx, wy, wz)) = force, torque, motion
        a, b = self._gains[body]
        velocity = vx + fx * a, vy + fy * a, vz + fz * a
        spin = wx + tx * b, wy + ty * b, wz + tz * b
        _bullet.resetBaseVelocity(body + 1, velocity, spin, self._client)

    def halt(self, body: int) -> None:
        _bullet.resetBaseVelocity(body + 1, STILL, STILL, self._client)

    def contacts(self, body: int) -> list[Contact]:
        points = _bullet.getContactPoints(body + 1, physicsClientId=self._client)
        return [
            Contact(point[2] - 1, point[7][2], point[9], -point[8])
            for point in points
            if point[9] > 0
        ]

    def close(self) -> None:
        self._release()
