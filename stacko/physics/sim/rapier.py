"""The `World` of Rapier. This is the only module that imports it."""

from collections.abc import Sequence
from math import ceil, inf, sqrt, tau
from typing import Any

from stacko.inputs.plugins import require_extra
from stacko.physics.sim.rapier_friction import OpposingFriction, Slider
from stacko.physics.sim.timestep import GRAVITY, Solver
from stacko.physics.sim.world import STILL, TABLE, UPRIGHT, Body, Contact, Quaternion, Vector

_rapier: Any = require_extra("rapier3d", "rapier")

_TABLE = Body(0, (0, 0, -1.0), UPRIGHT, (1000.0, 1000.0, 1.0))

# Rapier takes a contact's natural frequency, so its stiffness goes with the mass that is felt at
# the point. Where a block crosses the middle of another, a corner of their overlap feels
# 1 / (1 + 12 (w/2)² / (l² + h²) + 12 (w/2)² / (w² + h²)) of each. Such joints govern a sway.
_CORNER_MASS = 0.283

_SUBSTEPS_HZ = 3000  # for each unit of `Solver.refinement`: 12 in a game's step of 2 ms
_ITERATIONS_A_PASS = 10  # the two passes of a substep stand for Bullet's twenty iterations

# In so short a step no body moves, and each contact's force is that of its spring alone.
_PRIMING_S = 1e-8
_MAKING_UP_S = 0.008  # well inside a tower's quickest sway


class RapierWorld:
    def __init__(
        self,
        bodies: Sequence[Body],
        friction: float,
        solver: Solver,
        table_friction: float | None = None,
    ) -> None:
        self._world = world = _rapier.PhysicsWorld(gravity=(0, 0, -GRAVITY))
        world.set_num_threads(1)  # its own pool: the shared one hangs in a forked process
        world.physics_pipeline.counters.disable()
        _configure(world.integration_parameters, solver)
        substeps_hz = _SUBSTEPS_HZ * max(solver.refinement, 2) * solver.fineness
        self._dt, self._substeps = solver.dt, max(2, ceil(substeps_hz / solver.rate_hz))
        # Single precision rounds a height of 30 cm by a tenth of a light contact's depth, so
        # heights are kept from the middle of what moves.
        heights = [body.centre[2] for body in bodies if body.mass] or [0.0]
        self._origin = (min(heights) + max(heights)) / 2
        everything = (*bodies, _TABLE._replace(friction=table_friction))
        handles = [self._add(body, friction) for body in everything]
        self._bodies = [world.rigid_bodies[handle] for handle in handles]
        self._numbers = dict(zip(handles, (*range(len(bodies)), TABLE), strict=True))
        self._pushed: set[int] = set()
        self._shapes = [world.colliders[body.colliders[0]] for body in self._bodies]
        sliders = dict(
            zip(handles, map(Slider, self._bodies, self._shapes, everything), strict=True)
        )
        world.physics_hooks = self._friction = OpposingFriction(sliders, _rapier.ActiveHooks)
        self._places = [(s.live, s.live.translation.to_tuple()) for s in sliders.values() if s.mass]
        self._steps, self._making_up_steps = 0, ceil(_MAKING_UP_S / solver.dt)
        # Any longer than a contact takes to relax, and a block would be moved past its balance.
        self._made_up_s = min(self._making_up_steps * solver.dt, 1 / solver.relaxation_per_s)
        self._prime()

    def _add(self, body: Body, friction: float) -> Any:
        """The shape is turned, and the body is not, so that its slow turns are not rounded away."""
        x, y, z = body.centre
        builder = (
            (_rapier.RigidBody.dynamic() if body.mass else _rapier.RigidBody.fixed())
            .position(_isometry((x, y, z - self._origin), UPRIGHT))
            .linvel(tuple(body.velocity))
            .angvel(tuple(body.spin))
            .can_sleep(False)
        )
        if body.inertia:
            whole = _rapier.MassProperties(STILL, body.mass, (body.inertia,) * 3)
            builder = builder.additional_mass_properties(whole)
        shape = (
            _rapier.Collider.cuboid(*body.half_size)
            .position(_isometry(STILL, body.turn))
            .friction((body.friction or friction) / sqrt(friction))
            .friction_combine_rule(_rapier.CoefficientCombineRule.MULTIPLY)
            .mass(0 if body.inertia else body.mass)
        )
        return self._world.add_body(builder, [shape])

    def _prime(self) -> None:
        # The pass that Rapier makes without springs would take the forces out again.
        self._set_step(_PRIMING_S, 1, relaxing=False)
        self._world.step()
        self._impulses_s = _PRIMING_S

    def _set_step(
        self, seconds: float, substeps: int, warm_start: float = 1.0, *, relaxing: bool = True
    ) -> None:
        parameters = self._world.integration_parameters
        parameters.dt, parameters.num_solver_iterations = seconds, substeps
        parameters.warmstart_coefficient = warm_start
        parameters.num_internal_stabilization_iterations = int(relaxing)

    def _step_in_two(self) -> None:
        """Take the first substep apart: to scale up the priming step's impulses just once, or
        later to see the velocities that move the bodies, which the pass without springs hides.
        """
        substep_s = self._dt / self._substeps
        if self._steps:
            self._set_step(substep_s, 1, relaxing=False)
            self._world.step()
            self._make_up_lost_motion()
        else:
            self._set_step(substep_s, 1, substep_s / _PRIMING_S)
            self._world.step()
        self._impulses_s = self._dt - substep_s
        self._set_step(self._impulses_s, self._substeps - 1)
        self._world.step()
        self._set_step(self._dt, self._substeps)

    def _make_up_lost_motion(self) -> None:
        """Move each body along any axis on which rounding has swallowed all of its motion.

        At either end of a tall tower, that is any speed under 0.06 mm/s. A block would stop short
        of where its springs balance, keep its velocity, and so drive a creep for ever.
        """
        for index, (body, (a, b, c)) in enumerate(self._places):
            x, y, z = body.translation.to_tuple()
            if x == a or y == b or z == c:
                dx, dy, dz = (body.linvel * self._made_up_s).to_tuple()
                body.translation = x + dx * (x == a), y + dy * (y == b), z + dz * (z == c)
            self._places[index] = body, body.translation.to_tuple()

    def run(self, steps: int) -> None:
        for _ in range(steps):
            self._friction.begin_step()
            if self._steps % self._making_up_steps:
                self._world.step()
                self._impulses_s = self._dt
            else:
                self._step_in_two()
            self._steps += 1
            while self._pushed:  # Rapier would keep the forces on
                body = self._bodies[self._pushed.pop()]
                body.reset_forces(False)
                body.reset_torques(False)

    def set_gravity(self, gravity: Vector) -> None:
        self._world.gravity = gravity

    def pose(self, body: int) -> tuple[Vector, Quaternion]:
        x, y, z = self._bodies[body].translation.to_tuple()
        return (x, y, z + self._origin), self._shapes[body].rotation.to_tuple()

    def velocity(self, body: int) -> tuple[Vector, Vector]:
        found = self._bodies[body]
        return found.linvel.to_tuple(), found.angvel.to_tuple()

    def push(self, body: int, force: Vector, point: Vector) -> None:
        x, y, z = point
        self._bodies[body].add_force_at_point(force, (x, y, z - self._origin), False)
        self._pushed.add(body)

    def drive(
        self, body: int, force: Vector, torque: Vector, motion: tuple[Vector, Vector]
    ) -> None:
        self._bodies[body].add_force(force, False)
        self._bodies[body].add_torque(torque, False)
        self._pushed.add(body)

    def halt(self, body: int) -> None:
        self._bodies[body].linvel = self._bodies[body].angvel = STILL

    def contacts(self, body: int) -> list[Contact]:
        pairs_with = self._world.narrow_phase.contact_pairs_with
        return [
            contact
            for shape in self._bodies[body].colliders
            for pair in pairs_with(shape)
            for manifold in pair.manifolds
            for contact in self._pressing(body, manifold)
        ]

    def _pressing(self, body: int, manifold: Any) -> list[Contact]:
        points = [point for point in manifold.points if point.impulse > 0]
        if not points:
            return []
        data = manifold.data
        other, upward = self._numbers[data.rigid_body1], data.normal.z
        if other == body:  # the normal points from the first body to the second
            other, upward = self._numbers[data.rigid_body2], -upward
        return [Contact(other, upward, p.impulse / self._impulses_s, -p.dist) for p in points]

    def close(self) -> None:
        self._world, self._bodies, self._shapes, self._places = None, [], [], []
        self._friction = OpposingFriction({}, _rapier.ActiveHooks)


def _configure(parameters: Any, solver: Solver) -> None:
    parameters.contact_softness = _spring(solver, _CORNER_MASS / 2)
    parameters.static_contact_softness = _spring(solver, _CORNER_MASS)
    parameters.num_internal_pgs_iterations = ceil(solver.iterations / _ITERATIONS_A_PASS)
    # In its simpler model, a block that slides resists turning as much as one that sticks.
    parameters.friction_model = _rapier.FrictionModel.COULOMB
    parameters.friction_in_bias_pass = False  # with it, a tower at rest trembles by 0.2 mm
    parameters.normalized_allowed_linear_error = 0
    # A spring's force is its depth times its relaxation rate, and Rapier would cap that at 3 cm/s.
    parameters.normalized_max_corrective_velocity = inf
    parameters.normalized_prediction_distance = 0.05
    parameters.contact_recycling = False  # a recycled contact keeps its old depth and its old edge
    parameters.normalized_max_linear_velocity = 1e5  # so that `Scene` sees a breakdown
    parameters.max_ccd_substeps = 0


def _spring(solver: Solver, mass: float) -> Any:
    angular_hz = sqrt(solver.contact_stiffness / mass)
    return _rapier.SpringCoefficients(angular_hz / tau, angular_hz / (2 * solver.relaxation_per_s))


def _isometry(centre: Sequence[float], turn: Sequence[float]) -> Any:
    return _rapier.Isometry3(tuple(centre), _rapier.Rotation3.from_tuple(tuple(turn)))
