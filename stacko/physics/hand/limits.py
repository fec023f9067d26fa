"""What bounds and shakes any hand, in simulation units."""

from math import cos, sin, sqrt, tau
from typing import NamedTuple

import numpy as np

from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.settings import BlockSettings, HandSettings

_TREMOR_HZ = (8.0, 12.0)  # the band of physiological tremor; docs/hands.md has the source


class Limits(NamedTuple):
    force: float
    speed: float
    tremor: float  # rms, along each axis

    @classmethod
    def of(cls, hand: HandSettings, blocks: BlockSettings) -> "Limits":
        force = hand.max_force_n / blocks.weight_n * GRAVITY
        return cls(force, hand.max_speed_mm_s * MM, hand.tremor_mm * MM)


class Tremor:
    """One move's shaking: a sine along each axis, with its own frequency and phase."""

    def __init__(self, rms: float, rng: np.random.Generator) -> None:
        self._amplitude = rms * sqrt(2)
        self._rates = (tau * rng.uniform(*_TREMOR_HZ, 3)).tolist()
        self._phases = rng.uniform(0, tau, 3).tolist()
        self.start = tuple(self._amplitude * sin(phase) for phase in self._phases)

    def shift(self, axis: int, time_s: float) -> float:
        """How far the hand has strayed since it took hold."""
        now = self._amplitude * sin(self._rates[axis] * time_s + self._phases[axis])
        return now - self.start[axis]

    def speed(self, axis: int, time_s: float) -> float:
        rate: float = self._rates[axis]
        return self._amplitude * rate * cos(rate * time_s + self._phases[axis])


def clamped(value: float, most: float) -> float:
    return most if value > most else -most if value < -most else value
