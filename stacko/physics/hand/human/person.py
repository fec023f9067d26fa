"""A person's fingers and errors, in simulation units. docs/hands.md has each figure's source."""

from math import expm1, log1p, radians, sqrt

from stacko.physics.hand.limits import Limits
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.settings import BlockSettings, HandSettings

BEAT_S = 0.01
COARSEST_HZ = 500

_FINGER_G = 12.0  # assumed: the mass that moves with a fingertip
_FINGER_N_M, _STIFFENING_PER_M = 92.5, 40.9  # assumed: stiffness when slack, and more for each N
_PAD_N_M = 900.0  # assumed: the flesh of the fingertip
_UNHURRIED_MM_S = 150.0  # assumed: above this, errors grow as the root of the speed
_FAINTEST_N = 0.003  # assumed: the error in a felt force, however small the force
_STABLE_RAD = 0.85  # of a spring's cycle in one step; this softens it only for tiny blocks

EYE = 0.1 * MM  # assumed: the error in seeing one block's edge move against another's
PEAK_OVER_MEAN = 1.875  # of the speed in a stroke of least jerk


class Person:
    def __init__(self, hand: HandSettings, blocks: BlockSettings) -> None:
        self.limits = Limits.of(hand, blocks)
        self.reflex_s, self.reaction_s = hand.reflex_s, hand.reaction_s
        self.aim, self.placing = radians(hand.aim_deg), hand.place_mm * MM
        self.force_sense = hand.force_sense
        self.faintest = _FAINTEST_N / blocks.weight_n * GRAVITY
        self.quickest_s = 0.5 / hand.tap_hz  # a stroke is at least the half of a tap
        # A correction that is felt late must be made slowly, or it overshoots.
        self.correcting_s = 2 * (hand.reflex_s + BEAT_S)
        block_kg = blocks.mass_g / 1000
        self.finger_mass = _FINGER_G / blocks.mass_g
        self.slack_stiffness = _FINGER_N_M / block_kg
        self._stiffening = _STIFFENING_PER_M / 1000 / MM
        reduced_mass = self.finger_mass / (1 + self.finger_mass)
        self.pad_stiffness = stable(_PAD_N_M / block_kg, reduced_mass)
        self.pad_damping = sqrt(self.pad_stiffness * reduced_mass)

    def muscle_force(self, stretch: float, closing: float) -> float:
        """Of a finger this far behind where it is meant to be: a critically damped spring."""
        growth = expm1(min(self._stiffening * abs(stretch), 20.0))
        spring = self.slack_stiffness * growth / self._stiffening
        stiffness = self.slack_stiffness + self._stiffening * min(spring, self.limits.force)
        damper = 2 * sqrt(stable(stiffness, self.finger_mass) * self.finger_mass) * closing
        return damper + (spring if stretch > 0 else -spring)

    def stretch_for(self, force: float) -> float:
        return log1p(force * self._stiffening / self.slack_stiffness) / self._stiffening

    def stroke_s(self, distance: float, speed: float) -> float:
        """How long a stroke takes that peaks at no more than this speed."""
        return max(PEAK_OVER_MEAN * abs(distance) / min(speed, self.limits.speed), self.quickest_s)


def hurry(speed: float, unhurried: float = _UNHURRIED_MM_S * MM) -> float:
    """How many times larger an error is at this speed."""
    return sqrt(max(speed / unhurried, 1.0))


def stable(stiffness: float, mass: float) -> float:
    return min(stiffness, mass * (_STABLE_RAD * COARSEST_HZ) ** 2)


def least_jerk(share: float) -> tuple[float, float]:
    """At this share of a stroke's time: the share of its length, and the rate of that."""
    if share >= 1:
        return 1.0, 0.0
    return share**3 * (10 + share * (6 * share - 15)), 30 * (share * (1 - share)) ** 2
