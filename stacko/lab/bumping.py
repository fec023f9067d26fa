"""Jolt the table once, and see whether the tower falls and how it sways."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from math import radians, sin, sqrt, tan, tau
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.inputs.arguments import checked
from stacko.lab.bench import PATIENCE_S, Bench, Watch, heading, require_within
from stacko.physics.hand.person import PEAK_BRAKING, least_jerk
from stacko.physics.sim.settling import farthest_mm
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement, analyse

if TYPE_CHECKING:
    import pandas as pd

_HARDEST_G, _HARDEST_ASKED_G = 4, 20
_SHORTEST_MM, _FARTHEST_MM = 0.01, 1000.0
_EXACT_TO = 1.05
_LOOK_S = 0.005
_TRACE_S = 2.0  # after the stroke
_SAFE_S = 0.5  # longer than a tower that will fall takes to swing through upright
_SLIPPING_MM, _STILL_MM = 0.5, 0.05


@dataclass(frozen=True, eq=False)
class BumpResult:
    """What `bump` measured."""

    fell: bool
    distance_mm: float  # as given; or the least that felled it; or the greatest tried
    seconds: float
    direction_deg: float
    acceleration_g: float  # the table's peak
    sway_mm: float  # the most in `trace`, either way
    frequency_hz: float | None  # of a small sway; None if that is too damped to swing
    damping: float | None  # of that sway, as a share of critical
    slid: bool  # what gave way slid, and did not tip
    failed_layer: int | None  # the one under what gave way, or 1; None unless it fell
    blocks_fallen: int
    gave_way: tuple[Position, ...]
    # `time_s`, the stroke as `table_mm`, and `sway_mm`: how far the top layer has gone over the
    # table, the way of the stroke. It ends once the tower has fallen.
    trace: "pd.DataFrame" = field(repr=False)

    def _asdict(self) -> dict[str, Any]:
        """As for the named tuples of the other measurements."""
        return {**vars(self), "trace": self.trace.round(5).to_dict("list")}

    def _repr_png_(self) -> bytes:
        from stacko.views.notebook import bump_png

        return bump_png(self)


class _Jolted(NamedTuple):
    distance_mm: float
    fell: bool
    sways_mm: list[float]  # at each look
    watch: Watch


@checked
def bump(
    tower: Tower | Arrangement,
    distance_mm: float | None = None,
    seconds: float = 0.1,
    direction_deg: float | None = None,
    *,
    blocks: BlockSettings | None = None,
    physics: PhysicsSettings | None = None,
    seed: int = 0,
    table: TableSettings | None = None,
    progress: bool = True,
) -> BumpResult:
    """Move the table in one stroke of least jerk, and watch the tower sway or fall.

    A hard bump rocks a tower more slowly than it sways, so the frequency and the damping come from
    a gentle tap of their own: along the direction if one is given, or else where they are lowest.

    `tower`, `blocks`, `physics`, `seed`, `table` and `progress` are as for `rest`.

    Args:
        distance_mm: How far, up to 1000 and an acceleration of 20 g. None finds the least that
            fells the tower, to 5%, and gives up at 4 g.
        seconds: How long the stroke takes, from 0.01 to 5.
        direction_deg: Which way the table goes, from +x towards +y. None is the way that the
            tower tips most easily.

    Raises:
        InputError: An argument is out of range, or the true poses fall untouched.
    """
    import pandas as pd

    require_within("seconds, the time of the stroke,", seconds, 0.01, 5)
    mm_per_g = GRAVITY / MM * seconds**2 / PEAK_BRAKING
    if distance_mm is not None:
        most_mm = min(_HARDEST_ASKED_G * mm_per_g, _FARTHEST_MM)
        require_within(f"distance_mm, in a stroke of {seconds:g} s,", distance_mm, 0, most_mm)
    bench = Bench(tower, blocks, physics, seed, None, table)
    statics = analyse(bench.start)
    towards_deg = statics.tip_direction_deg if direction_deg is None else direction_deg
    direction = heading(towards_deg)
    slope, safe_lean = tan(radians(statics.tip_angle_deg)), sin(radians(statics.tip_angle_deg / 2))

    with bench.standing(progress) as watch:
        stack = watch.stack
        stack.scene.close()  # each jolt starts from a copy
        ringing = ring_down(deepcopy(stack), statics.tip_angle_deg, direction_deg)

        def jolt(distance_mm: float, least_s: float = _SAFE_S) -> _Jolted:
            stroke = _Stroke(distance_mm, seconds, direction)
            return _jolt(deepcopy(watch), stroke, least_s, safe_lean)

        if distance_mm is not None or stack.has_fallen():
            jolted = jolt(distance_mm or 0.0, _TRACE_S)
        else:
            holds_g = min(slope, stack.scene.friction, stack.scene.table_friction)
            start_mm = max(holds_g * mm_per_g, _SHORTEST_MM)
            jolted = _least(jolt, 2 * start_mm, min(_HARDEST_G * mm_per_g, _FARTHEST_MM))
        fall = jolted.watch.fall(jolted.fell)

    distance_mm, sways_mm = jolted.distance_mm, np.array(jolted.sways_mm)
    times = np.arange(len(sways_mm)) * stack.scene.steps_in(_LOOK_S) * stack.scene.dt
    table_mm = distance_mm * _travel(times / seconds)
    return BumpResult(
        jolted.fell,
        distance_mm,
        seconds,
        towards_deg,
        distance_mm / mm_per_g,
        float(np.abs(sways_mm).max()),
        **ringing._asdict(),
        **fall._asdict(),
        trace=pd.DataFrame({"time_s": times, "sway_mm": sways_mm, "table_mm": table_mm}),
    )


def _least(jolt: Callable[[float], _Jolted], first_mm: float, most_mm: float) -> _Jolted:
    """Double the distance until the tower falls, and then halve the doubt."""
    stood_mm, last = 0.0, jolt(min(first_mm, most_mm))
    while not last.fell and last.distance_mm < most_mm:
        stood_mm, last = last.distance_mm, jolt(min(2 * last.distance_mm, most_mm))
    while last.fell and last.distance_mm > max(_EXACT_TO * stood_mm, _SHORTEST_MM):
        tried = jolt(sqrt(stood_mm * last.distance_mm) or last.distance_mm / 2)
        stood_mm, last = (stood_mm, tried) if tried.fell else (tried.distance_mm, last)
    return last


def _travel(shares: Floats) -> Floats:
    """The share of a stroke's distance, at these shares of its time."""
    return np.array([least_jerk(share) for share in shares.clip(min=0).tolist()])


class _Stroke(NamedTuple):
    distance_mm: float
    seconds: float
    direction: tuple[float, float]

    def accelerations(self, dt: float) -> list[float]:
        """For each step. As differences of the travel, they leave the table exactly at rest."""
        shares = np.arange(-1, self.seconds / dt + 2) * dt / self.seconds
        return list(map(float, np.diff(_travel(shares), 2) * self.distance_mm * MM / dt**2))


def _jolt(watch: Watch, stroke: _Stroke, least_s: float, safe_lean: float) -> _Jolted:
    """Watch for `least_s` after the stroke, and on until the tower falls or surely will not."""
    stack, (x, y) = watch.stack, stroke.direction
    scene, top = stack.scene, stack.blocks_in(stack.height)
    scene.use(scene.solver)
    steps, pushes = scene.steps_in(_LOOK_S), stroke.accelerations(scene.dt)
    window, seen, leans, slips = round(_SAFE_S / _LOOK_S), [stack.centres()], [], []
    try:
        while not (fell := watch.has_fallen()):
            step = (len(seen) - 1) * steps
            after_s = step * scene.dt - stroke.seconds
            leans.append(watch.lean())
            slips.append(watch.slips_mm())
            if after_s > least_s and len(seen) % (window // 10) == 0:
                upright = max(leans[-window:]) < safe_lean
                gripping = np.ptp(slips[-window:], axis=0).max() < _SLIPPING_MM
                still = farthest_mm(np.array(seen[-window:]), seen[-1]) < _STILL_MM
                if (upright and gripping) or still or after_s > PATIENCE_S:
                    break
            watch.say(f"Bumping by {stroke.distance_mm:.3g} mm: {step * scene.dt:.1f} s")
            _run(stack, [(-push * x, -push * y) for push in pushes[step : step + steps]], steps)
            seen.append(stack.centres())
    finally:
        scene.close()
    along = np.array(seen)[:, top, :2].mean(axis=1) @ stroke.direction / MM
    return _Jolted(stroke.distance_mm, fell, (along - along[0]).tolist(), watch)


def _run(stack: Stack, pulls: list[tuple[float, float]], steps: int) -> None:
    """Seen from the table, its acceleration is a sideways gravity. Past `pulls` there is none."""
    scene, (east, north, up) = stack.scene, stack.gravity
    for x, y in pulls:
        scene.set_gravity((east + x, north + y, up))
        scene.step()
    scene.set_gravity(stack.gravity)
    scene.run(steps - len(pulls))


# Tapping the table, to read a tower's frequency and damping from how its sway dies.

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
    from stacko.stability.springs import lowest_mode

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
