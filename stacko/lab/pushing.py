"""Push one layer sideways."""

from dataclasses import replace
from typing import NamedTuple

from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.lab.bench import RIGID, Bench, as_tower, falls_if_left, heading
from stacko.lab.progress import Say, progress_line
from stacko.lab.watching import Watch
from stacko.physics.sim.settling import LOOK_S
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement

_PAD_STIFFNESS, _PAD_DAMPING = 2e5, 300.0  # assumed: a fingertip's pad, for each block
_CREEP_MM, _CREEP_S = 8.0, 2.5  # the force is read here, too slowly for inertia to add to it
_SHOVE_MM_S = 50.0
_SLIDING_MM = 1.0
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

    Args:
        tower: A tower to build square, or an `Arrangement` of true poses.
        layer: The layer to push, from 1 on the table.
        direction_deg: Which way to push, from +x towards +y.
        blocks: The blocks' sizes, mass and friction. Only with a `Tower`.
        physics: The engine, which must be a simulator, and its fidelity.
        seed: Draws each block's size and mass, for a `Tower`.
        table: The table's own tilt. Only with a `Tower`.
        rigid: Make the contacts far stiffer than a game's, to compare with rigid statics.
        progress: Whether a long trial says on stderr how far it has got.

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
    with progress_line(progress) as say, bench.standing(say) as watch:
        scene, pushed = watch.stack.scene, watch.stack.blocks_in(layer, layer)
        scene.use(replace(scene.solver, rate_hz=max(scene.solver.rate_hz, _COARSEST_HZ)))
        force_n = _advance_finger(watch, pushed, direction, say) / GRAVITY * bench.blocks.weight_n
        fell = falls_if_left(watch, say)
        return PushResult(fell, force_n, layer, direction_deg, *watch.fall(fell, say))


def _advance_finger(
    watch: Watch, pushed: list[int], direction: tuple[float, float], say: Say
) -> float:
    stack, scene, (x, y) = watch.stack, watch.stack.scene, direction
    starts = [scene.pose(block)[0] for block in pushed]
    travel, gauge, peak, step = 0.0, 0.0, 0.0, 0
    while travel < 2 * stack.settings.length_mm * MM:
        if step % scene.steps_in(LOOK_S) == 0:
            say(f"Pushing: {travel / MM:.1f} mm")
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
