"""Each shortcut's guard. A tower that falls with every block integrated must fall with them too."""

from functools import partial

import numpy as np
import pytest

import stacko
from stacko.lab.towers import tower_of
from stacko.physics import Technique
from stacko.physics.sim.frozen_tower import Strain, joints_of
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.timestep import GRAVITY
from stacko.rules import Position

PLAIN, SLIDE = Technique(), Technique("slide")
COLUMN = tower_of(*"b" * 9)


@pytest.fixture
def worlds(monkeypatch):
    """The blocks that each world integrates, in order."""
    seen, build = [], Scene._build
    monkeypatch.setattr(Scene, "_build", lambda s: (seen.append(list(s._bodies)), build(s))[1])
    return seen


@pytest.fixture
def halts(monkeypatch):
    seen, halt = [], Scene.halt
    monkeypatch.setattr(Scene, "halt", lambda scene: (seen.append(scene), halt(scene)))
    return seen


def set_rocking(engine, share):
    """COLUMN, about its edge at +y, with this share of the energy that would tip it."""
    stack = engine._stack
    arms = stack.centres() - (0, 1.25, 0)
    inertia = (arms[:, 1:] ** 2).sum() + (5 * 2.5**2 + 4 * 7.5**2 + 9 * 1.5**2) / 12
    spin = np.array([-np.sqrt(2 * share * joints_of(stack).tipping_energy() / inertia), 0, 0])
    engine._shortcuts._free_from(1)
    stack.scene.velocities[:] = np.hstack([np.cross(spin, arms), np.tile(spin, (9, 1))])


def test_the_tipping_energy_of_a_column_is_its_closed_form(build):
    counts = np.arange(9, 0, -1)  # of the blocks on each joint
    rises = counts * 1.5 / 2
    energies = counts * GRAVITY * (np.hypot(rises, 1.25) - rises)
    assert joints_of(build(COLUMN)._stack).tipping_energy() == pytest.approx(energies.min(), 0.01)


@pytest.mark.parametrize(
    ("point", "way", "limit", "layer"),
    [
        ((0, 0, 12.75), (0, 1, 0), 9 * 1.25 / 12.75, 1),  # tips the whole column
        ((0, 3.25, 12.75), (0, 0, -1), 1 * 1.25 / 2, 9),  # presses the top block over its edge
        ((0, 0, 0.75), (1, 0, 0), 9 * 0.1, 1),  # slides it along a slippery table
    ],
)
def test_a_steady_force_frees_a_joint_at_half_of_what_gives_it(build, point, way, limit, layer):
    joints = joints_of(build(COLUMN)._stack)
    for share, giving in ((0.45, None), (0.55, layer)):
        strain = Strain(joints, 1 if point[2] < 1 else 9, point, (0.1, 9.0))
        assert strain.lowest_giving(share * limit * GRAVITY * np.array(way), 10) == giving


def test_a_loose_block_on_a_sturdy_tower_is_integrated_alone(human, worlds, lowered):
    tower = tower_of(*["abc"] * 6)
    engine = human(tower, blocks=lowered(tower, "1b"))
    worlds.clear()
    engine.probe(Position(1, 1), PLAIN, False)
    engine.pull(Position(1, 1), Technique(speed_mm_s=150), False)
    assert worlds == [[1]] * len(worlds)


def test_the_friction_of_a_loose_block_can_tip_a_slender_tower(human, shortcuts):
    """Guard: the strain. 1.5 weights at 21 cm outweigh 14 weights at 1.25 cm."""
    engine = human(tower_of(*"b" * 14), blocks={"friction": 1.5}, shortcuts=shortcuts)
    effect = engine.pull(Position(14, 1), Technique(speed_mm_s=120), False)
    assert effect.sway_mm > 8
    assert not effect.sway_estimated


def test_a_dragged_tower_hinges_at_its_weakest_joint_however_far_below(human):
    tower = tower_of("abc", "b", *["abc"] * 5, "ac", "abc", "abc", "abc")
    engine = human(tower, blocks={"friction": 0.6})
    before = engine.frame().centres_mm
    engine.on_frame = (frames := []).append
    engine.pull(Position(7, 0), Technique(speed_mm_s=100, give_up_mm=3), False)
    assert max(np.abs(frame.centres_mm[11] - before[11]).max() for frame in frames) > 1


def test_a_loose_block_that_meets_its_neighbour_moves_it_as_far_either_way(human, worlds):
    """Guard: the nudge. One pull's figure changes by a third with the step, so take a mean."""

    def shoved_mm(seed, shortcuts):
        engine = human(tower_of("abc", "abc"), seed=seed, hand={"aim_deg": 10}, shortcuts=shortcuts)
        before = engine.frame().centres_mm
        engine.on_frame = (frames := []).append
        engine.pull(Position(2, 1), Technique(speed_mm_s=150), False)
        return max(np.abs(f.centres_mm - before)[[3, 5]].max() for f in frames)

    plain, quick = (np.mean([shoved_mm(seed, on) for seed in range(5)]) for on in (False, True))
    assert plain > 1
    assert quick == pytest.approx(plain, rel=0.25)
    assert any(len(free) in (2, 3) for free in worlds)


def test_a_beat_that_is_made_again_leaves_no_mark_on_the_clock(human):
    engine = human(tower_of(*["abc"] * 4))
    engine.on_frame = (frames := []).append
    engine.pull(Position(1, 0), SLIDE, False)
    assert np.diff([frame.time_s for frame in frames]) == pytest.approx(0.01, abs=0.0051)


def test_a_loaded_block_never_slips_under_a_frozen_tower(human, monkeypatch):
    engine, run, slips = human(tower_of(*["abc"] * 3)), Scene.run, []

    def noted(scene, steps):
        run(scene, steps)
        if 6 in scene.frozen and 3 not in scene.frozen:
            slips.append(abs(scene.pose(3)[0][1]))

    monkeypatch.setattr(Scene, "run", noted)
    assert engine.probe(Position(2, 0), PLAIN, False).feel.moved_mm > 0.2
    assert max(slips) < 0.002


def test_a_probe_of_a_lightly_loaded_block_takes_its_rider_along(human, shortcuts):
    """Guard: only a block that the probe cannot slide is probed against frozen neighbours."""
    engine = human(tower_of(*["abc"] * 4, "b", "b"), shortcuts=shortcuts)
    assert engine.probe(Position(5, 1), PLAIN, False).feel.followed_mm > 0.4


def test_a_probe_that_could_tip_the_tower_is_not_made_on_a_frozen_one(human, worlds):
    """Guard: the bound on a probe's work, which grows with the friction that it must overcome."""
    tower = tower_of(*"b" * 18)
    for friction, frozen in ((0.3, True), (1.5, False)):
        engine = human(tower, blocks={"friction": friction})
        worlds.clear()
        engine.probe(Position(18, 1), PLAIN, False)
        assert (worlds == [[17]]) == frozen


@pytest.mark.parametrize(("share", "falls"), [(0.1, False), (1.5, True)])
def test_a_sway_is_stopped_only_if_it_is_far_short_of_tipping(build, halts, share, falls):
    """Guard: the energy bound. A rocking column slows down too, all the way to its balance."""
    engine = build(COLUMN)
    set_rocking(engine, share)
    halts.clear()
    assert (engine._shortcuts.settle(engine._stack.scene.run) == "fell") == falls
    assert bool(halts) != falls


@pytest.mark.parametrize("move", ["straightening", "hard placing"])
def test_no_shortcut_is_taken_where_none_has_a_reason(human, worlds, halts, move):
    engine = human(tower_of(*["abc"] * 4))
    engine.pull(Position(1, 0), SLIDE, False)
    if move == "straightening":
        engine.place(Position(5, 1), Technique(offset_mm=8))
    halts.clear()
    worlds.clear()
    if move == "straightening":
        engine.straighten(False)
    else:
        engine.place(Position(5, 1), Technique(speed_mm_s=200))
    assert not halts
    assert {len(free) for free in worlds} == {12}


def test_no_shortcut_is_taken_near_the_edge(human, worlds):
    """Guard: the least margin. The block on 3b is 10 mm out, and its support 12.5 mm."""
    engine = human(tower_of("abc", "abc", "b"))
    engine.pull(Position(1, 0), SLIDE, False)
    engine.place(Position(4, 1), Technique(offset_mm=10))
    assert engine.margin_mm() < 4
    worlds.clear()
    engine.probe(Position(2, 0), PLAIN, False)
    assert {len(free) for free in worlds} == {7}


def test_layers_are_integrated_again_once_their_load_has_shifted(human, worlds):
    engine = human(tower_of("abc", "abc", "abc", "abc"))
    engine.pull(Position(4, 0), Technique("slide", speed_mm_s=100), False)
    # The centre of mass on layer 1 has shifted 25.5 / 11 mm.
    assert len(worlds[-1]) == 11


def test_a_frozen_tower_estimates_the_sway_of_a_free_one_and_says_so(human):
    tower = tower_of(*"b" * 12, "abc")
    frozen, free = (
        human(tower, shortcuts=on).probe(Position(13, 0), PLAIN, False) for on in (True, False)
    )
    assert free.sway_mm / 2 < frozen.sway_mm < 2 * free.sway_mm
    assert (frozen.sway_estimated, free.sway_estimated) == (True, False)


def test_a_frozen_tower_gives_under_a_probe_as_a_free_one_does(human):
    """A rigid one would not move at all, and would feel a third stiffer."""
    tower = tower_of(*"b" * 12, *["abc"] * 5)
    frozen, free = (
        human(tower, shortcuts=on).probe(Position(12, 1), PLAIN, False) for on in (True, False)
    )
    assert frozen.sway_estimated
    assert frozen.force_n == pytest.approx(free.force_n, rel=0.1)
    assert frozen.feel.moved_mm == pytest.approx(free.feel.moved_mm, rel=0.3)


def test_a_pull_that_will_strain_the_tower_takes_no_shortcut_until_the_hand_is_gone(human):
    tower = tower_of("abc", "b", *["abc"] * 5)
    quick, plain = (
        human(tower, flawless=False, shortcuts=on).pull(Position(3, 0), SLIDE, False)
        for on in (True, False)
    )
    assert (quick.feel, quick.force_n) == (plain.feel, plain.force_n)
    assert quick.sway_mm == pytest.approx(plain.sway_mm, rel=0.02)


def test_a_sway_is_not_stopped_on_its_way_out(build):
    calmed, left = build(COLUMN), build(COLUMN)
    reached = {calmed: [], left: []}

    def run(engine, steps):
        engine._stack.scene.run(steps)
        reached[engine].append(engine._stack.centres()[8, 1])

    for engine in reached:
        set_rocking(engine, 0.15)
    calmed._shortcuts.settle(partial(run, calmed))
    for _ in range(20):
        run(left, 16)
    assert max(reached[calmed]) == pytest.approx(max(reached[left]), rel=0.02)
    assert abs(reached[calmed][-1]) < 0.01


def test_a_placing_does_not_strain_the_blocks_beside_it(human, worlds):
    engine = human(tower_of(*["abc"] * 4, "a"), flawless=False, hand={"place_mm": 0, "aim_deg": 0})
    engine.pull(Position(1, 0), SLIDE, False)
    worlds.clear()
    engine.place(Position(5, 2), PLAIN)
    assert worlds[0] == [0]
    assert [0, 12] not in worlds


@pytest.mark.parametrize("damping_ms", [8, 60, 100])
def test_a_block_under_two_weights_feels_tight_at_any_damping(damping_ms):
    """Guard: the coarse step. Its friction is five times a loose block's, however it is damped."""
    settings = {"tower.layers": 5, "blocks.damping_ms": damping_ms, "rules.matching": False}
    with stacko.Game(stacko.load_scenario("classic", settings), seed=14271806735) as game:
        entry = game.step("probe 4a")
    assert entry.load_n > 2 * game.scenario.blocks.weight_n
    assert not entry.feel.loose


LATE = """B3 G2 GR/R3 B2 Y4/- R2 Y2/- Y1 RR/- G3 GS/BD G4 R3/B4 YS -/- R1 -/R4 - RS/- W -/- G2 -
- YR Y2/Y3 Y1 -/GD - YD/Y3 - B1/- G1 R1/B3 - B1/- G4 -/BS - Y4/R4 - B4/G3 RD -/- B2 -/- G1 -
- R2 -/- BR -""".replace("/", "\n")


def test_a_probe_does_not_shed_the_load_of_a_tight_block():
    """Guards: the slip, and the load afterwards. The layers above would follow it down."""
    sizes = {"length_mm": 78.82, "width_mm": 26.27, "height_mm": 17.13, "gap_mm": 1.29}
    blocks = {"mass_g": 8.5, "friction": 0.266, "height_sd_mm": 0.158, **sizes}
    settings = {f"blocks.{key}": value for key, value in blocks.items()} | {
        "blocks.give_um": 0.687,
        "blocks.damping_ms": 75,
        "tower.start": LATE,
        "table.friction": 0.28,
        "table.tilt_deg": 0.139,
        "hand.max_speed_mm_s": 168,
        "rules.matching": False,
    }
    with stacko.Game(stacko.load_scenario("classic", settings), seed=106) as game:
        before, after = (game.step("probe 21c").load_n for _ in range(2))
    assert before > 4 * game.scenario.blocks.weight_n  # its share of the ten blocks above
    assert after > before / 2
