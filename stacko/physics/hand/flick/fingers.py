"""The flick's two hands during one move."""

import numpy as np

from stacko.physics.hand.action import Action
from stacko.physics.hand.clasp import Clasp, Spot
from stacko.physics.hand.flick.grip import FIRM, FIRM_DAMPING, Grip
from stacko.physics.hand.limits import Limits, Tremor


class RigidPalm:
    """It trembles, but never gives."""

    stiffness, damping = FIRM, FIRM_DAMPING

    def __init__(self, limits: Limits, tremor: Tremor) -> None:
        self.most_force, self._tremor = limits.force, tremor

    def motion(self, time_s: float) -> tuple[float, float, float, float]:
        return self._tremor.shift(0, time_s), self._tremor.shift(1, time_s), 0.0, 0.0

    def bear(self, force_x: float, force_y: float, dt: float) -> None:
        """No force moves it."""


class Fingers:
    def __init__(self, action: Action, limits: Limits, rng: np.random.Generator) -> None:
        self.action, self.limits = action, limits
        self.tremor, self._other_tremor = Tremor(limits.tremor, rng), Tremor(limits.tremor, rng)

    def grip(self, block: int, axis: int, sign: int) -> Grip:
        self.action.frames.touched = [[block]]
        return Grip(self.action.scene, block, axis, sign, self.limits, self.tremor)

    def clasp(self, goals: dict[int, Spot]) -> Clasp:
        return Clasp(self.action.scene, RigidPalm(self.limits, self.tremor), goals)

    def second_hand(self, goals: dict[int, Spot]) -> Clasp:
        return Clasp(self.action.scene, RigidPalm(self.limits, self._other_tremor), goals)
