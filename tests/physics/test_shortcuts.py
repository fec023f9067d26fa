"""Each shortcut's guard. A tower that falls with every block integrated must fall with them too."""

from types import SimpleNamespace

import numpy as np
import pytest

from stacko.lab.towers import tower_of
from stacko.physics import Technique
from stacko.physics.sim.joints import joints_of
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

PLAIN = Technique()
HUMAN = {"model": "human", "aim_deg": 0, "place_mm": 0, "tremor_mm": 0}
COLUMN = tower_of(*"b" * 9)


@pytest.fixture
def worlds(monkeypatch):
    """The groups of blocks that each world integrates, in order."""
    seen, integrate = [], Scene.integrate

    def noted(scene, groups, rate_hz=None):
        seen.append(groups)
        integrate(scene, groups, rate_hz)

    monkeypatch.setattr(Scene, "integrate", noted)
    return seen


@pytest.fixture
def halts(monkeypatch):
    seen, halt = [], Scene.halt
    monkeypatch.setattr(Scene, "halt", lambda scene: (seen.append(scene), halt(scene)))
    return seen


def press(engine, block, force, seconds):
    """A steady force that the impulse bound is not told of, so that only the contacts show it."""
    scene, hold = engine._stack.scene, SimpleNamespace(block=block, level_force=0.0)
    for _ in range(round(seconds / 0.002)):
        for _ in range(scene.steps_in(0.002)):
            scene.push(block, force, scene.pose(block)[0])
            scene.step()
        engine._shortcuts.watch(hold, 0.002)


def with_loose_block(build):
    """Three layers whose bottom centre block is 0.2 mm lower than the rest."""
    heights = [15, 14.8, *[15] * 7]
    positions = [str(at) for at, _ in tower_of(*["abc"] * 3).items()]
    measured = {"height_mm": heights, "position": positions}
    return build(tower_of(*["abc"] * 3), hand=HUMAN, blocks={"measured": measured}), Position(1, 1)


def test_the_tipping_bounds_of_a_column_are_its_closed_forms(build):
    joints = joints_of(build(COLUMN)._stack)
    counts = np.arange(9, 0, -1)  # of the blocks on each joint
    margin, rises, levers = 1.25, counts * 1.5 / 2, (counts - 0.5) * 1.5
    forces = counts * GRAVITY * margin / levers
    assert joints.tipping_forces(9, levers[0]).min(axis=1) == pytest.approx(forces, rel=0.01)
    energies = counts * GRAVITY * (np.hypot(rises, margin) - rises)
    assert joints.tipping_energy() == pytest.approx(energies.min(), rel=0.01)
    impulses = counts * margin * np.sqrt(GRAVITY * rises) / levers
    assert joints.tipping_impulse(9, levers[0]) == pytest.approx(impulses.min(), rel=0.01)


def test_a_loose_block_on_a_sturdy_tower_is_integrated_alone(build, worlds):
    engine = build(tower_of(*["abc"] * 5), hand=HUMAN)
    worlds.clear()
    engine.probe(Position(5, 0), PLAIN, False)
    engine.pull(Position(5, 0), Technique("slide"), False)
    assert worlds[:2] == [[[12]], [[12]]]


def test_the_friction_of_a_loose_block_can_tip_a_slender_tower(build, shortcuts):
    """Guard: the impulse bound. 1.5 weights at 21 cm outweigh 14 weights at 1.25 cm."""
    tower = tower_of(*"b" * 14)
    engine = build(tower, hand=HUMAN, blocks={"friction": 1.5}, shortcuts=shortcuts)
    assert engine.pull(Position(14, 1), Technique(speed_mm_s=120), False).sway_mm > 8


def test_a_dragged_tower_hinges_at_its_weakest_joint_however_far_below(build, shortcuts):
    """Guard: the joint that the pull would open first is left open."""
    tower = tower_of("abc", "b", *["abc"] * 5, "ac", "abc", "abc", "abc")
    engine = build(tower, hand=HUMAN, blocks={"friction": 0.6}, shortcuts=shortcuts)
    before = engine.frame().centres_mm
    engine.on_frame = (frames := []).append
    engine.pull(Position(7, 0), Technique(speed_mm_s=100, give_up_mm=3), False)
    # Layer 5 is well inside the part that would be merged or frozen.
    assert max(np.abs(frame.centres_mm[11] - before[11]).max() for frame in frames) > 1


def test_a_jolt_rocks_the_weakest_joint_above(build, worlds):
    engine = build(tower_of("abc", "abc", "abc", "abc", "b", *["abc"] * 5))
    engine.pull(Position(1, 0), Technique("slide"), False)
    merged = next(groups for groups in worlds if any(len(group) > 1 for group in groups))
    assert not any({11, 13} <= set(group) for group in merged)  # the layers on either side of 5b


def test_a_loose_block_that_meets_its_neighbour_moves_it(build, shortcuts):
    """Guard: a touch ends the time alone."""
    engine = build(tower_of("abc", "abc"), hand=HUMAN | {"aim_deg": 10}, shortcuts=shortcuts)
    before = engine.frame().centres_mm
    engine.pull(Position(2, 1), Technique(speed_mm_s=300), False)
    assert np.abs(engine.frame().centres_mm - before)[[3, 5]].max() > 0.5


def test_a_touch_frees_the_neighbours_and_not_the_tower(build, worlds):
    """Guard: the touch that a lone block may give."""
    engine = build(tower_of(*["abc"] * 3), hand=HUMAN)
    engine._shortcuts.before_pull(7, 3)
    press(engine, 7, (0, GRAVITY, 0), seconds=0.04)
    assert worlds[-1] == [[6], [7], [8]]


def test_pressing_down_on_a_block_frees_what_is_under_it(build):
    """Guard: the force on the floor."""
    engine = build(tower_of("abc", "b", "abc"), hand=HUMAN)
    engine._shortcuts.before_pull(4, 3)
    press(engine, 4, (0, 0, -4 * GRAVITY), seconds=0.02)
    assert 5 not in engine._stack.scene.frozen
    assert engine._shortcuts._moving == "tower"


def test_lifting_a_loose_block_against_the_part_above_frees_that_part(build):
    """Guard: the force on the ceiling."""
    engine, at = with_loose_block(build)
    block = engine._stack.take(at)
    engine._shortcuts.before_pull(block, at.layer)
    assert engine._stack.scene.frozen >= {6, 7, 8}
    press(engine, block, (0, 0, 3 * GRAVITY), seconds=0.04)
    assert engine._stack.scene.frozen.isdisjoint({6, 7, 8})


def test_a_loaded_block_is_never_pulled_from_under_a_frozen_tower(build, worlds):
    """Guard: the load. And afterwards, what it carried finds its new seat block by block."""
    engine = build(tower_of("abc", "abc", "abc", "ab", *["abc"] * 9))
    block = engine._stack.take(Position(3, 1))
    engine._shortcuts.before_pull(block, 3)
    assert 37 not in engine._stack.scene.frozen
    engine._stack.scene.carry(block, (50, 0, 50), (0, 0, 0, 1))
    engine._shortcuts.settle(engine._stack.scene.run)
    assert worlds[-1] == [[other] for other in range(3, 38) if other != block]


def test_a_probe_of_a_lightly_loaded_block_takes_its_rider_along(build, shortcuts):
    """Guard: only a block that the probe cannot slide is probed against frozen neighbours."""
    engine = build(tower_of(*["abc"] * 4, "b", "b"), hand=HUMAN, shortcuts=shortcuts)
    assert engine.probe(Position(5, 1), PLAIN, False).feel.followed_mm > 0.4


def test_a_probe_that_could_tip_the_tower_is_not_made_on_a_frozen_one(build, worlds):
    """Guard: the bound on a probe's work. The finger is the same, and light blocks need less."""
    tower = tower_of("b", *["abc"] * 9)
    for mass_g, frozen in ((10, True), (0.7, False)):
        engine = build(tower, hand=HUMAN, blocks={"mass_g": mass_g, "friction": 1})
        worlds.clear()
        engine.probe(Position(1, 1), PLAIN, False)
        assert (worlds == [[[0]]]) == frozen


@pytest.mark.parametrize(("share", "falls"), [(0.1, False), (1.5, True)])
def test_a_sway_is_stopped_only_if_it_is_far_short_of_tipping(build, halts, share, falls):
    """Guard: the energy bound. A rocking column slows down too, all the way to its balance."""
    engine = build(COLUMN)
    stack, scene = engine._stack, engine._stack.scene
    arms = stack.centres() - (0, 1.25, 0)
    inertia = (arms[:, 1:] ** 2).sum() + (5 * 2.5**2 + 4 * 7.5**2 + 9 * 1.5**2) / 12
    spin = np.array([-np.sqrt(2 * share * joints_of(stack).tipping_energy() / inertia), 0, 0])
    scene._velocities[:] = np.hstack([np.cross(spin, arms), np.tile(spin, (9, 1))])
    scene.free_only(range(9))
    halts.clear()
    engine._shortcuts._moving = "tower"
    assert (engine._shortcuts.settle(scene.run) == "fell") == falls
    assert bool(halts) != falls


@pytest.mark.parametrize("model", ["human", "flick"])
@pytest.mark.parametrize("move", ["second hand", "straightening", "hard placing"])
def test_no_shortcut_is_taken_where_none_has_a_reason(build, worlds, halts, model, move):
    engine = build(tower_of(*["abc"] * 4), hand=HUMAN | {"model": model})
    if move != "second hand":
        engine.pull(Position(1, 0), Technique("slide"), False)
    if move == "straightening":
        engine.place(Position(5, 1), Technique(offset_mm=8))
    halts.clear()
    if move == "second hand":
        engine.pull(Position(1, 0), Technique("slide"), True)
    elif move == "straightening":
        engine.straighten(False)
    else:
        engine.place(Position(5, 1), Technique(speed_mm_s=200))
    assert not halts
    assert len(worlds[-1]) >= 11


def test_no_shortcut_is_taken_near_the_edge(build, worlds):
    """Guard: the least margin. The 2 blocks on 2b are 12.75 / 2 mm out, and then 10 mm more."""
    engine = build(tower_of("abc", "abc", "b"))
    engine.pull(Position(1, 0), Technique("slide"), False)
    engine.place(Position(4, 1), Technique(offset_mm=10))
    assert engine.margin_mm() < 4
    worlds.clear()
    engine.probe(Position(2, 0), PLAIN, False)
    assert all(len(groups) == 7 for groups in worlds)


def test_layers_are_integrated_again_once_their_load_has_shifted(build, worlds):
    engine = build(tower_of("abc", "abc", "abc", "abc"), hand=HUMAN)
    engine.pull(Position(4, 0), Technique("slide"), False)
    # The centre of mass on layer 1 has shifted 25.5 / 11 mm.
    assert len(worlds[-1]) == 11


def test_a_frozen_tower_reports_about_the_sway_of_a_free_one(build):
    tower = tower_of(*"b" * 12, "abc")
    frozen, free = (
        build(tower, hand=HUMAN, shortcuts=on).probe(Position(13, 0), PLAIN, False).sway_mm
        for on in (True, False)
    )
    assert free / 2 < frozen < 2 * free


def test_merged_blocks_keep_their_mass_inertia_and_places(build):
    scene = build(tower_of("abc", "abc"))._stack.scene
    before = scene.poses().copy()
    scene.integrate([[3, 4, 5]])
    body = scene._merged[0][2].body
    across = (7.5**2 + 1.5**2) / 4
    along = (2.5**2 + 1.5**2) / 4 + 2 * 2.55**2
    assert body.mass == 3
    assert sorted(body.inertia)[:2] == pytest.approx([across, along], rel=1e-3)
    scene.run(200)
    assert np.abs(scene.poses() - before).max() < 0.01 * MM
