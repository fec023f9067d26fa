"""Make Rapier's sliding friction oppose the slip.

Rapier finds the impulse that would stop a point's slip u, which is -K⁻¹u for the point's inverse
mass K, and cuts it to the length that friction allows. At a block's corner K is far from round,
so a block that slides sideways has its friction 32 degrees askew, and 16% of it cancels out.

A contact can be given a conveyor belt's velocity, which Rapier adds to u. The least one that
makes the sum parallel to Ku turns the impulse to -u. It shrinks with the slip, so it is zero at a
point that sticks, and the impulse's length is still Rapier's own.
"""

from math import hypot
from typing import Any

from stacko.physics.sim.timestep import MM
from stacko.physics.sim.world import Body

# Speeds, each just above the noise in a resting tower: of a body, and of one against another.
_MOVING, _SLIPPING = 0.2 * MM, 0.05 * MM
_STEPS_A_SEARCH = 4


class Slider:
    """One of Rapier's bodies, and how it yields to an impulse."""

    def __init__(self, live: Any, shape: Any, body: Body) -> None:
        self.live, self.shape, self.mass = live, shape, body.mass
        self.reach = hypot(*body.half_size)
        self.speed = 0.0  # at most, of any of its points
        self.hooked, self.hooked_until = False, 0
        self._inertias = [
            body.inertia or body.mass * (self.reach**2 - half**2) / 3 for half in body.half_size
        ]

    def response(self, point: Any, impulse: Any) -> Any:
        """The velocity that a point gains from an impulse there."""
        if not self.mass:
            return impulse * 0
        a, b, c = self._inertias
        turn, arm = self.shape.rotation, point - self.live.center_of_mass
        x, y, z = turn.inverse().transform_vector(arm.cross(impulse)).to_tuple()
        return impulse / self.mass + turn.transform_vector((x / a, y / b, z / c)).cross(arm)


class OpposingFriction:
    """A world's `physics_hooks`. `flags` are Rapier's `ActiveHooks`."""

    def __init__(self, sliders: dict[Any, Slider], flags: Any) -> None:
        self._sliders, self._step = sliders, 0
        self._free = [slider for slider in sliders.values() if slider.mass]
        self._off, self._on = flags.NONE, flags.MODIFY_SOLVER_CONTACTS

    def begin_step(self) -> None:
        """A call from Rapier costs five times what a pair's step does, so few bodies ask for it.

        They are those that have just begun to move or have lately slipped, and now and then all
        that move, since a block that sways with its tower may begin to slip.
        """
        self._step = step = self._step + 1
        searching = step % _STEPS_A_SEARCH == 0
        for slider in self._free:
            live, was_still = slider.live, slider.speed <= _MOVING
            slider.speed = live.linvel.norm() + live.angvel.norm() * slider.reach
            suspect = (searching or was_still) and slider.speed > _MOVING
            hooked = suspect or step <= slider.hooked_until
            if hooked != slider.hooked:
                slider.hooked, slider.shape.active_hooks = hooked, self._on if hooked else self._off

    def modify_solver_contacts(self, pair: Any) -> None:
        first, second = self._sliders[pair.rigid_body1], self._sliders[pair.rigid_body2]
        normal, faster = pair.normal, first if first.speed > second.speed else second
        for index, contact in enumerate(pair.solver_contacts):
            point = contact.point
            slip = first.live.velocity_at_point(point) - second.live.velocity_at_point(point)
            slip -= normal * normal.dot(slip)
            if slip.norm() > _SLIPPING:
                faster.hooked_until = self._step + _STEPS_A_SEARCH
                way = first.response(point, slip) + second.response(point, slip)
                way -= normal * normal.dot(way)
                belt = way * (way.dot(slip) / way.norm_squared()) - slip
                pair.set_solver_contact(index, tangent_velocity=belt)
