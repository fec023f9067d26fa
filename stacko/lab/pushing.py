"""Push one layer sideways."""

from typing import NamedTuple

from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.lab.bench import AT_REST, PATIENCE_S, Bench, as_tower, heading
from stacko.physics.sim.settling import LOOK_S, settle
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Tower
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement

_MOST_SOFTNESS = 0.05
_PAD_STIFFNESS, _PAD_DAMPING = 2e5, 300.0  # assumed: a fingertip's pad, for each block
_CREEP_MM, _CREEP_S = 8.0, 2.5  # the force is read here, too slowly for inertia to add to it
_SHOVE_MM_S = 50.0
_GAUGE_S = 0.05  # the force is smoothed, since a single step's is noisy


class PushResult(NamedTuple):
    """What `push` measured."""

    fell: bool
    force_n: float  # the greatest force that the tower resisted with before it gave way
    layer: int
    direction_deg: float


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

    Raises:
        InputError: An argument is out of range, or the true poses fall untouched.
    """
    layers = as_tower(tower).layers
    if not 1 <= layer <= len(layers):
        raise InputError(f"the layer to push must be from 1 to {len(layers)}: {layer}")
    if not any(layers[layer - 1]):
        raise InputError(f"layer {layer} has no block to push")
    direction = heading(direction_deg)
    bench = Bench(tower, blocks, physics, seed, _MOST_SOFTNESS, table)
    with bench.standing() as stack:
        peak = _advance_finger(stack, stack.blocks_in(layer, layer), direction)
        fell = settle(stack, AT_REST, PATIENCE_S) == "fell"
    return PushResult(fell, peak / GRAVITY * bench.blocks.weight_n, layer, direction_deg)


def _advance_finger(stack: Stack, pushed: list[int], direction: tuple[float, float]) -> float:
    scene, (x, y) = stack.scene, direction
    starts = [scene.pose(block)[0] for block in pushed]
    travel, gauge, peak, step = 0.0, 0.0, 0.0, 0
    while travel < 2 * stack.settings.length_mm * MM:
        if step % scene.steps_in(LOOK_S) == 0 and stack.has_fallen():
            break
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
