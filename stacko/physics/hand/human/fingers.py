"""A person's two hands during one move."""

from math import sqrt

import numpy as np

from stacko.physics.hand.action import Action
from stacko.physics.hand.clasp import Clasp, Spot
from stacko.physics.hand.human.grip import Grip
from stacko.physics.hand.human.person import Person
from stacko.physics.hand.human.senses import Delayed
from stacko.physics.hand.limits import Tremor

_CLASPING_FINGERS = 4  # assumed


class SoftPalm:
    """It has the mass and the give of several fingers, and pushes back once it feels a force."""

    def __init__(self, person: Person, rng: np.random.Generator) -> None:
        self.stiffness, self.damping = person.pad_stiffness, person.pad_damping
        self.most_force = person.limits.force
        self._mass = _CLASPING_FINGERS * person.finger_mass
        self._spring = _CLASPING_FINGERS * person.slack_stiffness
        self._damper = 2 * sqrt(self._spring * self._mass)
        self._tremor, self._time_s = Tremor(person.limits.tremor, rng), 0.0
        self._correcting_s = person.correcting_s
        self._gain = 1 + person.force_sense * float(rng.standard_normal())
        self._feeling = Delayed(person.reflex_s, 0j)
        self._place = self._velocity = self._bracing = 0j

    def motion(self, time_s: float) -> tuple[float, float, float, float]:
        self._time_s = time_s
        return self._place.real, self._place.imag, self._velocity.real, self._velocity.imag

    def bear(self, force_x: float, force_y: float, dt: float) -> None:
        force, time_s = complex(force_x, force_y), self._time_s
        felt = self._gain * self._feeling.tell(time_s, self._place) * self._spring
        self._bracing -= felt * dt / self._correcting_s
        meant = complex(self._tremor.shift(0, time_s), self._tremor.shift(1, time_s))
        muscle = (
            self._spring * (meant - self._place) - self._damper * self._velocity + self._bracing
        )
        if abs(muscle) > self.most_force:
            muscle *= self.most_force / abs(muscle)
        self._velocity += (muscle - force) / self._mass * dt
        self._place += self._velocity * dt


class Fingers:
    def __init__(self, action: Action, person: Person, rng: np.random.Generator) -> None:
        self.action, self.person, self._rng = action, person, rng

    def error(self, spread: float) -> float:
        return spread * float(self._rng.standard_normal())

    def grip(self, block: int, axis: int, sign: int) -> Grip:
        self.action.frames.touched = [[block]]
        return Grip(self.action, self.person, self._rng, block, axis, sign)

    def clasp(self, goals: dict[int, Spot]) -> Clasp:
        return Clasp(self.action.scene, SoftPalm(self.person, self._rng), goals)
