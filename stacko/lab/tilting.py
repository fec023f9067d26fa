"""Tilt the table until the tower falls."""

from math import asin, cos, degrees, radians, sin
from typing import NamedTuple

from stacko.inputs.arguments import checked
from stacko.lab.bench import RIGID, Bench, heading
from stacko.lab.progress import Say, progress_line, say_nothing
from stacko.lab.watching import Watch, leans_of
from stacko.physics.sim.settling import farthest_mm
from stacko.physics.sim.stack import Stack
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement

_LOOK_S = 0.01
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

    Args:
        tower: A tower to build square, or an `Arrangement` of true poses.
        direction_deg: Downhill, from +x towards +y.
        blocks: The blocks' sizes, mass and friction. Only with a `Tower`.
        physics: The engine, which must be a simulator, and its fidelity.
        seed: Draws each block's size and mass, for a `Tower`.
        table: The table's own tilt. Only with a `Tower`.
        rigid: Make the contacts far stiffer than a game's, to compare with rigid statics.
        progress: Whether a long trial says on stderr how far it has got.

    Raises:
        InputError: An argument is out of range, or the true poses fall untouched.
    """
    heading(direction_deg)
    bench = Bench(tower, blocks, physics, seed, RIGID if rigid else None, table)
    with progress_line(progress) as say, bench.standing(say) as watch:
        return _tilted(watch, direction_deg, say)


def tilt_until_it_falls(stack: Stack, direction_deg: float) -> TiltResult:
    return _tilted(Watch(stack), direction_deg, say_nothing)


def _tilted(watch: Watch, direction_deg: float, say: Say) -> TiltResult:
    stack, downhill = watch.stack, heading(direction_deg)
    angle, paused_s, at_rest = 0.0, 0.0, stack.scene.poses()
    moving_mm = _MOVING_MM_S * _LOOK_S
    while not (fell := watch.has_fallen()) and angle < 90:
        say(f"Tilting: {angle:.1f}°")
        slipped_mm = watch.slips_mm().max()
        if slipped_mm > _SLIDING_MM:
            watch.note_sliding()
        if fell := slipped_mm > _SLID_MM:
            break
        moved_mm = _run_tilted(stack, angle, downhill)
        if moved_mm < moving_mm:
            if paused_s and moving_mm < _BENDING_MM_S * _LOOK_S:
                moving_mm = min(1.1 * moving_mm, _BENDING_MM_S * _LOOK_S)
            if moved_mm < _BENDING_MM_S * _LOOK_S:
                watch.mark()
            paused_s, at_rest = 0.0, stack.scene.poses()
            # The more movement is let pass, the later a slide is seen, so the slower the tilt.
            growth_per_s = _GROWTH_PER_S * _MOVING_MM_S * _LOOK_S / moving_mm
            angle += max(_SLOWEST_DEG_S, growth_per_s * angle) * _LOOK_S
        elif paused_s < _LONGEST_PAUSE_S:
            paused_s += _LOOK_S
        else:  # it neither stops nor falls, so only a faster movement means anything
            moving_mm = 2 * moved_mm
    if fell:
        _see_it_out(watch, angle, downhill)
    fall = watch.fall(bool(fell), say)
    leans = leans_of(at_rest[[stack.block_at[position] for position in fall.gave_way]])
    lean_deg = degrees(asin((leans.mean() / complex(*downhill)).real)) if fall.gave_way else 0.0
    return TiltResult(bool(fell), min(angle, 90.0), direction_deg, *fall, lean_deg)


def _see_it_out(watch: Watch, angle_deg: float, downhill: tuple[float, float]) -> None:
    """Go on until what slides has gone over an edge, or a length along the table."""
    stack = watch.stack
    while not watch.has_fallen():
        if angle_deg >= 90 or watch.slips_mm().max() > stack.settings.length_mm:
            return
        angle_deg += _SLOWEST_DEG_S * _LOOK_S
        _run_tilted(stack, angle_deg, downhill)
    stack.scene.run(stack.scene.steps_in(_TOPPLING_S))


def _run_tilted(stack: Stack, angle_deg: float, downhill: tuple[float, float]) -> float:
    """Simulate until the next look, and return the farthest that any block went, in mm."""
    scene, (east, north, up), (x, y) = stack.scene, stack.gravity, downhill
    along, before = east * x + north * y, stack.centres()
    sine, cosine = sin(radians(angle_deg)), cos(radians(angle_deg))
    added = along * (cosine - 1) - up * sine
    scene.set_gravity((east + x * added, north + y * added, up * cosine + along * sine))
    scene.run(scene.steps_in(_LOOK_S))
    return farthest_mm(stack.centres(), before)
