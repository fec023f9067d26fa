"""Quantities that have a closed form, as the simulator gives them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise

import numpy as np

from stacko.lab.bench import AT_REST, PATIENCE_S, Bench, load_gently
from stacko.lab.tilting import tilt_until_it_falls
from stacko.lab.towers import tower_of
from stacko.physics.sim.rotations import axes
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.settling import settle
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import (
    GRAVITY,
    MM,
    Solver,
    solver_for_game,
)
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, PhysicsSettings
from stacko.stability.give import MOST_SOFTNESS

EQUAL_BLOCKS = BlockSettings(height_sd_mm=0)
_BLOCKS = BlockSettings()
_SIZE = np.array([_BLOCKS.length_mm, _BLOCKS.width_mm, _BLOCKS.height_mm]) * MM
_GAUGE_SPEED, _GAUGE_PER_S = 10 * MM, 250.0  # its spring is critically damped on one block


@contextmanager
def _as_in_a_game(tower: Tower, blocks: BlockSettings, solver: Solver) -> Iterator[Stack]:
    bench = Bench(tower, blocks, None, 0, MOST_SOFTNESS)
    with bench.settled(solver.without_sway()) as (stack, _):
        stack.scene.use(solver)
        settle(stack, AT_REST, PATIENCE_S)
        yield stack


def game_solver(tower: Tower, physics: PhysicsSettings) -> Solver:
    return solver_for_game(tower, _BLOCKS, physics)


def tilt_at_game_step_deg(tower: Tower, direction_deg: float, physics: PhysicsSettings) -> float:
    with _as_in_a_game(tower, EQUAL_BLOCKS, game_solver(tower, physics)) as stack:
        return tilt_until_it_falls(stack, direction_deg).angle_deg


def worst_support_share(tower: Tower, physics: PhysicsSettings) -> float:
    """The force under a layer over the weight from there up, where it is furthest from 1."""
    with _as_in_a_game(tower, _BLOCKS, game_solver(tower, physics)) as stack:
        shares = []
        for layer in range(1, stack.height + 1):
            contacts = (
                c for block in stack.blocks_in(layer, layer) for c in stack.scene.contacts(block)
            )
            support = sum(c.force * c.upward for c in contacts if c.upward > 0.5)
            shares.append(support / (GRAVITY * len(stack.blocks_in(layer))))
    return max(shares, key=lambda share: abs(share - 1))


def pull_force_weights(
    tower: Tower, position: Position, physics: PhysicsSettings, *, braced: bool
) -> float:
    """The steady force, in block weights, that slides a block lengthwise at 10 mm/s."""
    with _as_in_a_game(tower, EQUAL_BLOCKS, game_solver(tower, physics)) as stack:
        scene, block = stack.scene, stack.block_at[position]
        held = stack.blocks_in(position.layer + 1, position.layer + 1) if braced else []
        starts = {row: np.array(scene.pose(row)[0]) for row in (block, *held)}
        along = np.array(axes(scene.pose(block)[1])[0])
        level = np.array([1, 1, 0])
        forces = []
        for step in range(scene.steps_in(0.4)):
            for row, start in starts.items():  # a spring gauge on the block, and a rig on the rest
                centre, speed = scene.pose(row)[0], along * _GAUGE_SPEED * (row == block)
                stretch = start + speed * step * scene.dt - centre
                closing_speed = speed - scene.velocity(row)[0]
                force = level * (_GAUGE_PER_S**2 * stretch + 2 * _GAUGE_PER_S * closing_speed)
                scene.push(row, tuple(force), centre)
                if row == block:
                    forces.append(force @ along)
            scene.step()
    return float(np.mean(forces[len(forces) // 2 :])) / GRAVITY


def greatest_overhang_lengths(count: int, physics: PhysicsSettings) -> float:
    """How far a stack with the harmonic shape can reach beyond an edge, found by bisection."""
    steps = 1 / (2 * np.arange(count, 0, -1))
    solver = game_solver(tower_of(*"b" * count), physics).without_sway()
    stands, falls = 0.8, 1.2
    while falls - stands > 0.002:
        scale = (stands + falls) / 2
        stands, falls = (
            (scale, falls) if _overhang_stands(scale * steps, solver) else (stands, scale)
        )
    return stands * float(steps.sum())


def _overhang_stands(steps: np.typing.NDArray[np.float64], solver: Solver) -> bool:
    """Block 0 is held still as the table's edge. Each other juts a step beyond the one below."""
    count = len(steps) + 1
    centres = np.zeros((count, 3))
    centres[1:, 0] = np.cumsum(steps) * _SIZE[0]
    centres[:, 2] = (np.arange(count) + 5) * _SIZE[2]
    upright, sizes = np.tile([0.0, 0, 0, 1], (count, 1)), np.tile(_SIZE, (count, 1))
    with closing(Scene(centres, upright, sizes, _BLOCKS.friction, solver)) as scene:
        scene.free_only(range(1, count))
        load_gently(scene)
        scene.run(scene.steps_in(2.0))
        return bool((centres[:, 2] - scene.poses()[:, 2]).max() < _SIZE[2] / 2)


def energy_gain_mm(tower: Tower, physics: PhysicsSettings) -> float:
    """The most by which the peak energy of a half second tops that of the one before, over 5 s.

    It is given as the height through which that energy would lift the whole tower. The tower is
    watched from when it is let go, so it has a real sway to lose.
    """
    bench = Bench(tower, _BLOCKS, None, 0, MOST_SOFTNESS)
    with closing(Stack(bench.start, game_solver(tower, physics)).scene) as scene:
        peaks = [_energy(scene)]
        for _ in range(10):
            energies = []
            for _ in range(25):
                scene.run(scene.steps_in(0.02))
                energies.append(_energy(scene))
            peaks.append(max(energies))
    gain = max(0.0, *(after - before for before, after in pairwise(peaks)))
    return gain / (GRAVITY * len(scene.sizes)) / MM


def _energy(scene: Scene) -> float:
    total = 0.0
    for block, size in enumerate(scene.sizes):
        (centre, turn), (velocity, spin) = scene.pose(block), scene.velocity(block)
        inertias = ((size**2).sum() - size**2) / 12
        total += GRAVITY * centre[2] + float(np.dot(velocity, velocity)) / 2
        total += float(inertias @ (np.array(axes(turn)) @ spin) ** 2) / 2
        for contact in scene.contacts(block):
            if contact.other < block and contact.depth > 0:
                # A spring holds no more than it pushes with: just after a knock, that is less
                # than its depth would suggest.
                spring = min(contact.force, scene.solver.contact_stiffness * contact.depth)
                total += spring * contact.depth / 2
    return total
