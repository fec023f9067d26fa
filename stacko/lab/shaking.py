"""Shake the table from side to side."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, sin, tau
from typing import NamedTuple

from stacko.inputs.arguments import checked
from stacko.lab.bench import (
    RIGID,
    Bench,
    falls_if_left,
    heading,
    require_within,
)
from stacko.lab.progress import Say, progress_line
from stacko.lab.watching import Watch
from stacko.physics.sim.settling import LOOK_S
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement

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

    Args:
        tower: A tower to build square, or an `Arrangement` of true poses.
        frequency_hz: From 0.5 to 50.
        amplitude_mm: How far the table goes to either side, up to an acceleration of 20 g.
        direction_deg: The line of the shaking, from +x towards +y.
        blocks: The blocks' sizes, mass and friction. Only with a `Tower`.
        physics: The engine, which must be a simulator, and its fidelity.
        seed: Draws each block's size and mass, for a `Tower`.
        table: The table's own tilt. Only with a `Tower`.
        rigid: Make the contacts far stiffer than a game's, to compare with rigid statics.
        progress: Whether a long trial says on stderr how far it has got.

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
    # Rigid or not, this trial depends on how freely the tower sways.
    bench.solver = replace(bench.solver, relaxation_per_s=1000 / bench.blocks.damping_ms)
    with progress_line(progress) as say, bench.standing(say) as watch:
        level, stack = 0.0, watch.stack
        for next_level in levels:
            if not watch.has_fallen():
                _shake_stage(watch, direction, frequency_hz, cycles, level, next_level, say)
                level = next_level
        stack.scene.set_gravity(stack.gravity)
        fell = falls_if_left(watch, say)
        return ShakeResult(fell, level / g_per_mm, frequency_hz, level, *watch.fall(fell, say))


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
    say: Say,
) -> None:
    """Seen from the table, its acceleration is a sideways gravity. One cycle fades it in."""
    scene, (x, y, z) = watch.stack.scene, watch.stack.gravity
    for step in range(scene.steps_in(cycles / frequency_hz)):
        phase = step * scene.dt * frequency_hz
        sideways = GRAVITY * (from_g + (to_g - from_g) * min(phase, 1)) * sin(tau * phase)
        scene.set_gravity((x + direction[0] * sideways, y + direction[1] * sideways, z))
        scene.step()
        if step % scene.steps_in(LOOK_S) == 0:
            say(f"Shaking at {to_g:.2g} g: {step * scene.dt:.1f} s")
            if watch.has_fallen():
                return
