"""Leave a tower alone, tilt it, shake it or push it, and measure what it bears."""

from collections.abc import Iterator
from dataclasses import replace
from math import asin, ceil, cos, degrees, radians, sin, tau
from typing import NamedTuple

from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.lab.bench import RIGID, Bench, Watch, as_tower, heading, leans_of, require_within
from stacko.physics.sim.settling import LOOK_S, farthest_mm
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM, Solver
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement, stands

_LONGEST_S = 600
_MORE_ITERATIONS = 80


class RestResult(NamedTuple):
    """What `rest` measured."""

    fell: bool
    drift_mm: float  # the farthest that any block moved after settling, or until the fall
    lean_mm: float  # the farthest that any block moved sideways while settling
    fell_after_s: float | None  # from when the tower was let go
    rate_hz: int  # the step rate that gave this result
    tries: int  # 1 unless a more exact solver was needed


@checked
def rest(
    tower: Tower | Arrangement,
    seconds: float = 10.0,
    *,
    blocks: BlockSettings | None = None,
    physics: PhysicsSettings | None = None,
    seed: int = 0,
    table: TableSettings | None = None,
    progress: bool = True,
) -> RestResult:
    """Build a tower, let it settle, and then watch it untouched for `seconds`.

    If it will not settle, or falls though statics says that it stands, the solver may be to
    blame. It then starts again with more iterations, and then at half the step too.

    Args:
        tower: A tower to build square, or an `Arrangement` of true poses.
        seconds: Simulated time, up to 600.
        blocks: The blocks' sizes, mass and friction. Only with a `Tower`.
        physics: The engine, which must be a simulator, and its fidelity.
        seed: Draws each block's size and mass, for a `Tower`.
        table: The table's own tilt. Only with a `Tower`.
        progress: Whether a long measurement says on stderr how far it has got.

    Raises:
        InputError: An argument is out of range.
    """
    require_within("seconds, the time to simulate,", seconds, 0.001, _LONGEST_S)
    bench = Bench(tower, blocks, physics, seed, None, table)
    solvers = _ever_more_exact(bench)
    statics = (
        tower
        if isinstance(tower, Arrangement)
        else Arrangement.nominal(tower, blocks, bench.start.table)
    )
    for tries, solver in enumerate(solvers, start=1):
        last = tries == len(solvers)
        with bench.settled(solver, progress) as (watch, outcome):
            if outcome == "restless" and not last:
                continue
            result = _rested(watch, bench, 0.0 if outcome == "fell" else seconds, tries)
        if not (result.fell and stands(statics)):
            break
    return result


def _ever_more_exact(bench: Bench) -> list[Solver]:
    """Friction is solved afresh at each step, so too few iterations can let a loose block walk."""
    first = bench.solver.without_sway()
    second = replace(first, iterations=_MORE_ITERATIONS)
    return [first, second, replace(second, rate_hz=2 * first.rate_hz, fineness=2 * first.fineness)]


def _rested(watch: Watch, bench: Bench, seconds: float, tries: int) -> RestResult:
    stack, scene, built = watch.stack, watch.stack.scene, bench.start.centres_mm * MM
    settled = stack.centres()
    drift = farthest_mm(settled, built) if stack.has_fallen() else 0.0
    left = round(seconds / scene.dt)
    while left and not stack.has_fallen():
        steps = min(scene.steps_in(LOOK_S), left)
        watch.say(f"At rest: {seconds - left * scene.dt:.1f} of {seconds:g} s")
        scene.run(steps)
        left -= steps
        drift = max(drift, farthest_mm(stack.centres(), settled))
    fell = stack.has_fallen()
    lean = farthest_mm(settled[:, :2], built[:, :2])
    fell_after_s = scene.time_s if fell else None
    return RestResult(fell, drift, lean, fell_after_s, scene.solver.rate_hz, tries)


# Tilting the table.

_TILT_LOOK_S = 0.01
_MOVING_MM_S = 0.2
_BENDING_MM_S = 0.8  # allowed by degrees to a tower whose movements keep coming to rest
_LONGEST_PAUSE_S = 1.5
_SLOWEST_DEG_S = 1.0
_GROWTH_PER_S = 0.25  # the tilt grows in proportion, so that small and large angles are as exact
_SLIDING_MM, _SLID_MM = 1.0, 10.0
_TOPPLING_S = 0.75  # a table that came level at once could set a falling tower up again


class TiltResult(NamedTuple):
    """What `tilt` measured."""

    fell: bool
    angle_deg: float
    direction_deg: float  # downhill, from +x towards +y
    slid: bool  # what gave way slid, and did not tip
    failed_layer: int | None  # the one under what gave way, or 1; None unless it fell
    blocks_fallen: int
    gave_way: tuple[Position, ...]
    lean_deg: float  # how far downhill what gave way was leaning already, beyond the table


@checked
def tilt(
    tower: Tower | Arrangement,
    *,
    direction_deg: float = 0.0,
    blocks: BlockSettings | None = None,
    physics: PhysicsSettings | None = None,
    seed: int = 0,
    table: TableSettings | None = None,
    rigid: bool = False,
    progress: bool = True,
) -> TiltResult:
    """Tilt the table slowly, pausing whenever a block moves, until the tower tips or slides.

    The angle is counted from the tilt that `table` has already.

    `tower`, `blocks`, `physics`, `seed`, `table` and `progress` are as for `rest`.

    Args:
        direction_deg: Downhill, from +x towards +y.
        rigid: Make the contacts far stiffer than a game's, to compare with rigid statics.

    Raises:
        InputError: An argument is out of range, or the true poses fall untouched.
    """
    heading(direction_deg)
    bench = Bench(tower, blocks, physics, seed, RIGID if rigid else None, table)
    with bench.standing(progress) as watch:
        return tilt_until_it_falls(watch, direction_deg)


def tilt_until_it_falls(watch: Watch, direction_deg: float) -> TiltResult:
    stack, downhill = watch.stack, heading(direction_deg)
    angle, paused_s, at_rest = 0.0, 0.0, stack.scene.poses()
    moving_mm = _MOVING_MM_S * _TILT_LOOK_S
    while not (fell := watch.has_fallen()) and angle < 90:
        watch.say(f"Tilting: {angle:.1f}°")
        slipped_mm = watch.slips_mm().max()
        if slipped_mm > _SLIDING_MM:
            watch.note_sliding()
        if fell := slipped_mm > _SLID_MM:
            break
        moved_mm = _run_tilted(stack, angle, downhill)
        if moved_mm < moving_mm:
            if paused_s and moving_mm < _BENDING_MM_S * _TILT_LOOK_S:
                moving_mm = min(1.1 * moving_mm, _BENDING_MM_S * _TILT_LOOK_S)
            if moved_mm < _BENDING_MM_S * _TILT_LOOK_S:
                watch.mark()
            paused_s, at_rest = 0.0, stack.scene.poses()
            # The more movement is let pass, the later a slide is seen, so the slower the tilt.
            growth_per_s = _GROWTH_PER_S * _MOVING_MM_S * _TILT_LOOK_S / moving_mm
            angle += max(_SLOWEST_DEG_S, growth_per_s * angle) * _TILT_LOOK_S
        elif paused_s < _LONGEST_PAUSE_S:
            paused_s += _TILT_LOOK_S
        else:  # it neither stops nor falls, so only a faster movement means anything
            moving_mm = 2 * moved_mm
    if fell:
        _see_it_out(watch, angle, downhill)
    fall = watch.fall(bool(fell))
    leans = leans_of(at_rest[[stack.block_at[position] for position in fall.gave_way]])
    lean_deg = degrees(asin((leans.mean() / complex(*downhill)).real)) if fall.gave_way else 0.0
    return TiltResult(bool(fell), min(angle, 90.0), direction_deg, *fall, lean_deg)


def _see_it_out(watch: Watch, angle_deg: float, downhill: tuple[float, float]) -> None:
    """Go on until what slides has gone over an edge, or a length along the table."""
    stack = watch.stack
    while not watch.has_fallen():
        if angle_deg >= 90 or watch.slips_mm().max() > stack.settings.length_mm:
            return
        angle_deg += _SLOWEST_DEG_S * _TILT_LOOK_S
        _run_tilted(stack, angle_deg, downhill)
    stack.scene.run(stack.scene.steps_in(_TOPPLING_S))


def _run_tilted(stack: Stack, angle_deg: float, downhill: tuple[float, float]) -> float:
    """Simulate until the next look, and return the farthest that any block went, in mm."""
    scene, (east, north, up), (x, y) = stack.scene, stack.gravity, downhill
    along, before = east * x + north * y, stack.centres()
    sine, cosine = sin(radians(angle_deg)), cos(radians(angle_deg))
    added = along * (cosine - 1) - up * sine
    scene.set_gravity((east + x * added, north + y * added, up * cosine + along * sine))
    scene.run(scene.steps_in(_TILT_LOOK_S))
    return farthest_mm(stack.centres(), before)


# Shaking the table from side to side.

_GENTLEST_G, _HARDEST_G, _GROWTH = 0.02, 2.0, 1.15
_STAGE_S, _SINGLE_STAGE_S = 0.8, 5.0
_HARDEST_ASKED_G = 20


class ShakeResult(NamedTuple):
    """What `shake` measured."""

    fell: bool
    amplitude_mm: float  # at which it fell, or the greatest tried
    frequency_hz: float
    acceleration_g: float  # the table's peak at that amplitude
    slid: bool  # what gave way slid, and did not tip
    failed_layer: int | None  # the one under what gave way, or 1; None unless it fell
    blocks_fallen: int
    gave_way: tuple[Position, ...]


@checked
def shake(
    tower: Tower | Arrangement,
    *,
    frequency_hz: float = 5.0,
    amplitude_mm: float | None = None,
    direction_deg: float = 0.0,
    blocks: BlockSettings | None = None,
    physics: PhysicsSettings | None = None,
    seed: int = 0,
    table: TableSettings | None = None,
    rigid: bool = False,
    progress: bool = True,
) -> ShakeResult:
    """Shake for 5 s at an amplitude or, given none, 15% harder at each stage until it falls.

    `tower`, `blocks`, `physics`, `seed`, `table` and `progress` are as for `rest`.

    Args:
        frequency_hz: From 0.5 to 50.
        amplitude_mm: How far the table goes to either side, up to an acceleration of 20 g.
        direction_deg: The line of the shaking, from +x towards +y.
        rigid: Make the contacts far stiffer than a game's, to compare with rigid statics.

    Raises:
        InputError: An argument is out of range, or the true poses fall untouched.
    """
    require_within("frequency_hz", frequency_hz, 0.5, 50)
    g_per_mm = MM * (tau * frequency_hz) ** 2 / GRAVITY
    if amplitude_mm is None:
        levels, stage_s = list(_rising_levels()), _STAGE_S
    else:
        name = f"amplitude_mm, at {frequency_hz:g} Hz,"
        require_within(name, amplitude_mm, 0, _HARDEST_ASKED_G / g_per_mm)
        levels, stage_s = [amplitude_mm * g_per_mm], _SINGLE_STAGE_S
    direction = heading(direction_deg)
    cycles = max(2, ceil(stage_s * frequency_hz))
    bench = Bench(tower, blocks, physics, seed, RIGID if rigid else None, table)
    # Rigid or not, a shake depends on how freely the tower sways.
    bench.solver = replace(bench.solver, relaxation_per_s=1000 / bench.blocks.damping_ms)
    with bench.standing(progress) as watch:
        level, stack = 0.0, watch.stack
        for next_level in levels:
            if not watch.has_fallen():
                _shake_stage(watch, direction, frequency_hz, cycles, level, next_level)
                level = next_level
        stack.scene.set_gravity(stack.gravity)
        fell = watch.falls_if_left()
        return ShakeResult(fell, level / g_per_mm, frequency_hz, level, *watch.fall(fell))


def _rising_levels() -> Iterator[float]:
    level = _GENTLEST_G
    while level < _HARDEST_G:
        yield level
        level *= _GROWTH


def _shake_stage(
    watch: Watch,
    direction: tuple[float, float],
    frequency_hz: float,
    cycles: int,
    from_g: float,
    to_g: float,
) -> None:
    """Seen from the table, its acceleration is a sideways gravity. One cycle fades it in."""
    scene, (x, y, z) = watch.stack.scene, watch.stack.gravity
    for step in range(scene.steps_in(cycles / frequency_hz)):
        phase = step * scene.dt * frequency_hz
        sideways = GRAVITY * (from_g + (to_g - from_g) * min(phase, 1)) * sin(tau * phase)
        scene.set_gravity((x + direction[0] * sideways, y + direction[1] * sideways, z))
        scene.step()
        if step % scene.steps_in(LOOK_S) == 0:
            watch.say(f"Shaking at {to_g:.2g} g: {step * scene.dt:.1f} s")
            if watch.has_fallen():
                return


# Pushing one layer sideways.

_PAD_STIFFNESS, _PAD_DAMPING = 2e5, 300.0  # assumed: a fingertip's pad, for each block
_CREEP_MM, _CREEP_S = 8.0, 2.5  # the force is read here, too slowly for inertia to add to it
_SHOVE_MM_S = 50.0
_COARSEST_HZ = 1000  # for the finger's pad
_GAUGE_S = 0.05  # the force is smoothed, since a single step's is noisy


class PushResult(NamedTuple):
    """What `push` measured."""

    fell: bool
    force_n: float  # the greatest force that the tower resisted with before it gave way
    layer: int
    direction_deg: float
    slid: bool  # what gave way slid, and did not tip
    failed_layer: int | None  # the one under what gave way, or 1; None unless it fell
    blocks_fallen: int
    gave_way: tuple[Position, ...]


@checked
def push(
    tower: Tower | Arrangement,
    layer: int,
    *,
    direction_deg: float = 0.0,
    blocks: BlockSettings | None = None,
    physics: PhysicsSettings | None = None,
    seed: int = 0,
    table: TableSettings | None = None,
    rigid: bool = False,
    progress: bool = True,
) -> PushResult:
    """Advance a flat finger against a layer, until the tower falls or it has gone two lengths.

    `tower`, `blocks`, `physics`, `seed`, `table` and `progress` are as for `rest`.

    Args:
        layer: The layer to push, from 1 on the table.
        direction_deg: Which way to push, from +x towards +y.
        rigid: Make the contacts far stiffer than a game's, to compare with rigid statics.

    Raises:
        InputError: An argument is out of range, or the true poses fall untouched.
    """
    layers = as_tower(tower).layers
    if not 1 <= layer <= len(layers):
        raise InputError(f"layer, the one to push, must be from 1 to {len(layers)}: {layer}")
    if not any(layers[layer - 1]):
        raise InputError(f"layer {layer} has no block to push")
    direction = heading(direction_deg)
    bench = Bench(tower, blocks, physics, seed, RIGID if rigid else None, table)
    with bench.standing(progress) as watch:
        scene, pushed = watch.stack.scene, watch.stack.blocks_in(layer, layer)
        scene.use(replace(scene.solver, rate_hz=max(scene.solver.rate_hz, _COARSEST_HZ)))
        force_n = _advance_finger(watch, pushed, direction) / GRAVITY * bench.blocks.weight_n
        fell = watch.falls_if_left()
        return PushResult(fell, force_n, layer, direction_deg, *watch.fall(fell))


def _advance_finger(watch: Watch, pushed: list[int], direction: tuple[float, float]) -> float:
    stack, scene, (x, y) = watch.stack, watch.stack.scene, direction
    starts = [scene.pose(block)[0] for block in pushed]
    travel, gauge, peak, step = 0.0, 0.0, 0.0, 0
    while travel < 2 * stack.settings.length_mm * MM:
        if step % scene.steps_in(LOOK_S) == 0:
            watch.say(f"Pushing: {travel / MM:.1f} mm")
            if watch.has_fallen():
                break
            if watch.slips_mm()[pushed].min() > _SLIDING_MM:
                watch.note_sliding()
        creeping = step * scene.dt < _CREEP_S
        speed = MM * (2 * _CREEP_MM * step * scene.dt / _CREEP_S**2 if creeping else _SHOVE_MM_S)
        travel += speed * scene.dt
        total = 0.0
        for block, start in zip(pushed, starts, strict=True):
            centre, velocity = scene.pose(block)[0], scene.velocity(block)[0]
            dent = travel - (centre[0] - start[0]) * x - (centre[1] - start[1]) * y
            closing = speed - velocity[0] * x - velocity[1] * y
            if dent > 0:
                force = max(0.0, _PAD_STIFFNESS * dent + _PAD_DAMPING * closing)
                scene.push(block, (force * x, force * y, 0.0), centre)
                total += force
        if creeping:
            gauge += (total - gauge) * scene.dt / _GAUGE_S
            peak = max(peak, gauge)
        scene.step()
        step += 1
    return peak
