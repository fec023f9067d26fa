"""Quantities that have a closed form: as theory gives them, and as the simulator does."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from math import acosh, atan, atan2, cos, hypot, inf, pi, sin, sqrt, tau

import numpy as np

from stacko.array_types import Floats
from stacko.lab.bench import AT_REST, PATIENCE_S, Bench, Watch, heading, load_gently
from stacko.lab.bumping import ring_down
from stacko.lab.measurements import tilt_until_it_falls
from stacko.lab.towers import tower_of
from stacko.physics.sim.geometry import axes
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.settling import farthest_mm, settle
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM, Solver, solver_for_game
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, PhysicsSettings
from stacko.stability import analyse
from stacko.stability.give import MOST_SOFTNESS, give_um

EQUAL_BLOCKS = BlockSettings(height_sd_mm=0)
FULL = tower_of(*["abc"] * 15)
_BLOCKS = BlockSettings()
_SIZE = np.array([_BLOCKS.length_mm, _BLOCKS.width_mm, _BLOCKS.height_mm]) * MM
_GAUGE_SPEED, _GAUGE_PER_S = 10 * MM, 250.0  # its spring is critically damped on one block


@contextmanager
def _as_in_a_game(tower: Tower, blocks: BlockSettings, solver: Solver) -> Iterator[Stack]:
    bench = Bench(tower, blocks, None, 0, MOST_SOFTNESS)
    with bench.settled(solver.without_sway()) as (watch, _):
        watch.stack.scene.use(solver)
        settle(watch.stack, AT_REST, PATIENCE_S)
        yield watch.stack


def game_solver(tower: Tower, physics: PhysicsSettings) -> Solver:
    return solver_for_game(tower, _BLOCKS, physics)


def tilt_at_game_step_deg(tower: Tower, direction_deg: float, physics: PhysicsSettings) -> float:
    with _as_in_a_game(tower, EQUAL_BLOCKS, game_solver(tower, physics)) as stack:
        return tilt_until_it_falls(Watch(stack), direction_deg).angle_deg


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


def _overhang_stands(steps: Floats, solver: Solver) -> bool:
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


# A block that is sent sliding over the table stops in v² / 2µg.

_SKID_SPEED = 500 * MM
_STOPPING_S = _SKID_SPEED / (EQUAL_BLOCKS.friction * GRAVITY)
SKID_MM = _SKID_SPEED * _STOPPING_S / 2 / MM


def skidded_mm(direction_deg: float, physics: PhysicsSettings) -> float:
    """With a game's step and contacts. The block lies along x."""
    bench = Bench(tower_of("b"), EQUAL_BLOCKS, physics, 0, None)
    with bench.settled(bench.solver) as (watch, _):
        scene, start = watch.stack.scene, watch.stack.centres()
        scene.reset(
            scene.poses(), _SKID_SPEED * np.array([[*heading(direction_deg), 0, 0, 0, 0]]), 0
        )
        scene.use(bench.solver)
        scene.run(scene.steps_in(3 * _STOPPING_S))
        return farthest_mm(watch.stack.centres(), start)


# A block that stands on end rocks about the edges of its narrow side. The closed forms are those of
# Housner, "The behavior of inverted pendulum structures during earthquakes" (1963), for a slender
# rigid block that neither slides nor bounces.

_TIPPING = atan(_BLOCKS.height_mm / _BLOCKS.length_mm)
_RADIUS = hypot(_BLOCKS.height_mm, _BLOCKS.length_mm) / 2 * MM
_RELEASE_SHARE = 0.5  # of the lean at which it would tip over
_ROCKING_S = 1.0


def rocking_period_s(impacts: int) -> float:
    """The period at the amplitude that is left after so many impacts."""
    kept = (1 - 1.5 * sin(_TIPPING) ** 2) ** 2  # of the energy, by angular momentum
    energy = kept**impacts * (1 - (1 - _RELEASE_SHARE) ** 2)
    return 4 * acosh(1 / sqrt(1 - energy)) / sqrt(3 * GRAVITY / (4 * _RADIUS))


def rocked_period_s(impacts: int, physics: PhysicsSettings) -> float:
    """From the quarter swing before the first impact, or the half swing after a later one."""
    solver = game_solver(FULL, physics)
    lean = _RELEASE_SHARE * _TIPPING
    centre = np.array([[0, 0, _RADIUS * cos(_TIPPING - lean)]])
    turn = np.array([[0, sin((pi / 2 + lean) / 2), 0, cos((pi / 2 + lean) / 2)]])
    with closing(Scene(centre, turn, _SIZE[None], _BLOCKS.friction, solver)) as scene:
        times = list(_times_upright(scene, lean))
    if len(times) <= impacts:
        return float("inf")
    return 2 * (times[impacts] - times[impacts - 1]) if impacts else 4 * times[0]


def _times_upright(scene: Scene, lean: float) -> Iterator[float]:
    for _ in range(scene.steps_in(_ROCKING_S)):
        scene.step()
        _, y, _, w = scene.pose(0)[1]
        before, lean = lean, 2 * atan2(y, w) - pi / 2
        if before * lean < 0:
            yield scene.time_s - scene.dt * lean / (lean - before)


# A column of single blocks sways as a beam that is clamped at its foot.

_FIRST_MODE = 1.8751**2  # of Euler and Bernoulli's cantilever
_BUCKLING = 7.837  # Greenhill's: such a beam buckles under an own weight of so many EI / L²


def column_hz(blocks: int) -> float:
    """Each joint, on four springs, stands for one block's height of the beam around it.

    So the beam starts half a block below the table. Its weight lowers the frequency, by
    Southwell's rule.
    """
    give = give_um(tower_of(*"b" * blocks), EQUAL_BLOCKS) / 1000 * MM
    height, width = EQUAL_BLOCKS.height_mm * MM, EQUAL_BLOCKS.width_mm * MM
    bending, length = GRAVITY / give * width**2 * height, (blocks + 0.5) * height
    weight_share = GRAVITY * length**3 / height / (_BUCKLING * bending)
    return _FIRST_MODE * sqrt(bending * height / length**4 * (1 - weight_share)) / tau


def ring_down_hz(
    tower: Tower, blocks: BlockSettings | None, physics: PhysicsSettings, seed: int = 0
) -> float:
    """The frequency that `bump` gives."""
    bench = Bench(tower, blocks, physics, seed, None)
    with bench.standing() as watch:
        return ring_down(watch.stack, analyse(bench.start).tip_angle_deg).frequency_hz or inf
