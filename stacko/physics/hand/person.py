"""A person's fingers and errors, in simulation units. Sources: docs/reference/hands.md."""

from collections import deque
from math import expm1, log1p, radians, sin, sqrt, tau
from typing import Generic, TypeVar

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.shortcuts import COARSEST_HZ
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.settings import BlockSettings, HandSettings

BEAT_S = 0.01  # the hand decides what to do this often
PEAK_OVER_MEAN = 1.875  # of the speed in a stroke of least jerk
PEAK_BRAKING = 10 / sqrt(3)  # of that stroke, as a multiple of its length over its time squared

# Every one of these is assumed.
_SKIN_G = 4.0  # the part of a finger's mass that is outside its pad
_STIFFENING_PER_M = 40.9  # a finger is this much stiffer for each newton
_PAD_N_S_M = 1.3
_PAD_RADIUS_MM = 6.0  # at which the pad's springs and mass resist a turn
_THICKNESS = 0.5  # of a fingertip, over its breadth
_NARROWEST = np.array([np.inf, 0.9, 0.8])  # small blocks get the tapered end of the finger
_FAINTEST_N = 0.003  # the error in a felt force, however small the force

_TREMOR_HZ = (8.0, 12.0)  # measured: the band of physiological tremor
_STABLE_RAD = 0.85  # of a spring's cycle in one step

News = TypeVar("News")


class Person:
    def __init__(self, hand: HandSettings, blocks: BlockSettings) -> None:
        newton, block_kg = GRAVITY / blocks.weight_n, blocks.mass_g / 1000
        self.most_force, self.top_speed = hand.max_force_n * newton, hand.max_speed_mm_s * MM
        self.tremor = hand.tremor_mm * MM
        self.reflex_s, self.reaction_s = hand.reflex_s, hand.reaction_s
        self.aim, self.placing = radians(hand.aim_deg), hand.place_mm * MM
        self.touching, self.sight = hand.touch_mm * MM, hand.sight_mm * MM
        self.unhurried, self.resting_gap = hand.unhurried_mm_s * MM, hand.brace_mm * MM
        self.force_sense, self.faintest = hand.force_sense, _FAINTEST_N * newton
        self.quickest_s = 0.5 / hand.tap_hz  # a stroke is at least the half of a tap
        # A correction that is felt late must be made slowly, or it overshoots.
        self.correcting_s = 2 * (hand.reflex_s + 2 * BEAT_S)
        self.skin_friction, self.lightest_pinch = hand.skin_friction, hand.pinch_n * newton
        self.pinch_margin = hand.pinch_margin

        size = hand.finger_mm * np.array([_THICKNESS, 1, _THICKNESS])
        room = _NARROWEST * (blocks.length_mm, blocks.width_mm, blocks.height_mm)
        self.tip_size: Floats = np.minimum(size, room) * MM  # deep, broad and thick
        self.skin_mass = _SKIN_G / blocks.mass_g
        self.bone_mass = (hand.finger_g - _SKIN_G) / blocks.mass_g
        self.pad_stiffness, self.pad_damping = hand.pad_n_m / block_kg, _PAD_N_S_M / block_kg
        self.pad_radius = _PAD_RADIUS_MM * MM
        self.slack_stiffness = hand.finger_n_m / block_kg
        self._stiffening = _STIFFENING_PER_M / 1000 / MM
        self._stiffest = self.bone_mass * (_STABLE_RAD * COARSEST_HZ) ** 2

    def muscle(self, stretch: float) -> tuple[float, float]:
        """The spring and the critical damper of a finger this far from where it is meant to be."""
        growth = min(self._stiffening * stretch, 20.0) + 1e-9
        spring = min(self.slack_stiffness * expm1(growth) / growth, self._stiffest)
        return spring, 2 * sqrt(spring * (self.skin_mass + self.bone_mass))

    def stretch_for(self, force: float) -> float:
        """How far the finger and its pad give under a steady force."""
        muscle = log1p(force * self._stiffening / self.slack_stiffness) / self._stiffening
        return muscle + force / self.pad_stiffness

    def stroke_s(self, distance: float, speed: float) -> float:
        """How long a stroke takes that peaks at no more than this speed."""
        return max(PEAK_OVER_MEAN * abs(distance) / min(speed, self.top_speed), self.quickest_s)


class Tremor:
    """One hand's shaking: a sine along each axis, with its own frequency and phase."""

    def __init__(self, rms: float, rng: np.random.Generator) -> None:
        self._amplitude = rms * sqrt(2)
        self._rates = (tau * rng.uniform(*_TREMOR_HZ, 3)).tolist()
        self._phases = rng.uniform(0, tau, 3).tolist()

    def shift(self, time_s: float) -> list[float]:
        waves = zip(self._rates, self._phases, strict=True)
        size = self._amplitude * min(time_s / (5 * BEAT_S), 1.0)  # so that it starts with no jump
        return [size * sin(rate * time_s + phase) for rate, phase in waves]


def hurry(speed: float, unhurried: float) -> float:
    """How many times larger an error is at this speed."""
    return sqrt(max(speed / unhurried, 1.0))


def least_jerk(share: float) -> float:
    """The share of a stroke's length that has been covered at this share of its time."""
    return 1.0 if share >= 1 else share**3 * (10 + share * (6 * share - 15))


class Delayed(Generic[News]):
    def __init__(self, delay_s: float, at_first: News) -> None:
        self.known = at_first
        self._delay_s = delay_s
        self._on_the_way: deque[tuple[float, News]] = deque()

    def tell(self, time_s: float, news: News) -> News:
        """Send what is so now, and return the latest that has arrived."""
        waiting = self._on_the_way
        waiting.append((time_s + self._delay_s, news))
        while waiting and waiting[0][0] <= time_s + 1e-9:
            self.known = waiting.popleft()[1]
        return self.known
