"""Tap the table, and read a tower's frequency and damping from how its sway dies."""

from dataclasses import replace
from math import radians, sqrt, tan, tau
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.lab.bench import heading
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY

_TAP = 0.08  # of the slope that would tip the tower
_PERIODS, _LOOKS_A_PERIOD = 2, 40
_LONGEST_PERIOD_S = 2.0
# Bullet's friction lags unless it has many iterations, which slows a quick sway the most.
_ITERATIONS_PER_HZ, _MOST_ITERATIONS = 16, 200


class Ringing(NamedTuple):
    frequency_hz: float | None = None  # as it would be with no damping
    damping: float | None = None  # as a share of critical


def ring_down(stack: Stack, tip_angle_deg: float, direction_deg: float | None = None) -> Ringing:
    """Along a line, by default that of the slowest sway. Statics aims and times the tap."""
    from stacko.stability.sway import lowest_mode

    if stack.has_fallen():
        return Ringing()
    scene, (x, y, z), mode = stack.scene, stack.gravity, lowest_mode(stack.arrangement())
    if tau * mode.frequency_hz >= 2 * scene.solver.relaxation_per_s:
        return Ringing()  # past critical damping nothing swings, and a fit would find only noise
    line = heading(mode.direction_deg if direction_deg is None else direction_deg)
    period_s, slope = 1 / max(mode.frequency_hz, 1 / _LONGEST_PERIOD_S), tan(radians(tip_angle_deg))
    iterations = min(round(_ITERATIONS_PER_HZ / period_s), _MOST_ITERATIONS)
    scene.use(replace(scene.solver, iterations=max(iterations, scene.solver.iterations)))
    # Weighted by mass and height, the blocks' shifts hold little of the faster ways to sway.
    weights, sideways = scene.masses * stack.centres()[:, 2], _TAP * slope * GRAVITY
    steps, sways = scene.steps_in(period_s / _LOOKS_A_PERIOD), []
    try:
        scene.run(scene.steps_in(period_s))  # a tower stirs a little in a new world
        scene.set_gravity((x + line[0] * sideways, y + line[1] * sideways, z))
        scene.run(scene.steps_in(period_s / 2))
        scene.set_gravity(stack.gravity)
        for _ in range(_PERIODS * _LOOKS_A_PERIOD):
            scene.run(steps)
            sways.append(weights @ stack.centres()[:, :2] @ line)
    finally:
        scene.close()
    return fitted(np.array(sways), steps * scene.dt)


def fitted(sways: Floats, seconds: float) -> Ringing:
    """The oscillator that best explains evenly spaced readings, if it swings at all.

    Its equation is integrated twice, which smooths the noise and leaves a linear fit. The cubic
    takes up how the sway began, where it rests, and any steady creep.
    """
    from scipy.integrate import cumulative_trapezoid

    sways, times = sways - sways[-1], np.linspace(0, 1, len(sways))
    if not sways.any():
        return Ringing()
    sways /= np.abs(sways).max()
    once = cumulative_trapezoid(sways, times, initial=0)
    terms = np.column_stack(
        [once, cumulative_trapezoid(once, times, initial=0), np.vander(times, 4)]
    )
    drag, spring = np.linalg.lstsq(terms, -sways, rcond=None)[0][:2].tolist()
    if drag**2 >= 4 * spring:
        return Ringing()
    return Ringing(sqrt(spring) / (seconds * (len(sways) - 1)) / tau, drag / (2 * sqrt(spring)))
