from contextlib import closing

import numpy as np
import pytest

import stacko
from stacko.errors import InputError, SolverError
from stacko.lab.towers import tower_of
from stacko.physics import Technique
from stacko.physics.sim.bullet import BulletWorld
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.timestep import GRAVITY, Solver
from stacko.rules import Position

PLAIN = Technique()
SMALL = {"tower.layers": 4}


@pytest.mark.parametrize("filled", ["abc", "ab", "bc", "ac", "b"])
def test_a_layer_falls_exactly_when_zwick_says_that_it_does_not_carry(build, shortcuts, filled):
    for letter in filled:
        engine = build(tower_of("abc", filled, "abc", "abc"), shortcuts=shortcuts)
        effect = engine.pull(Position(2, "abc".index(letter)), PLAIN, False)
        carries = filled.replace(letter, "") in ("ab", "bc", "ac", "b")
        assert effect.fell != carries
        assert effect.failed_layer == (None if carries else 2)


def test_a_tower_that_rides_on_the_pulled_block_still_ends_the_pull(build):
    engine = build(tower_of("b", "abc"))
    assert engine.pull(Position(1, 1), Technique(speed_mm_s=100), False).fell


def test_a_placed_block_shifts_the_margin_by_its_share_of_the_mass(build, shortcuts):
    engine = build(tower_of("abc", "b", "abc"), shortcuts=shortcuts)
    engine.pull(Position(1, 1), PLAIN, False)
    # 4 blocks on a support 25 mm wide are safe with one of them 25.5 mm out: 6.4 mm off centre.
    assert not engine.place(Position(4, 0), PLAIN).fell
    assert engine.margin_mm() == pytest.approx(12.5 - 25.5 / 4, abs=0.6)


def test_a_placing_that_takes_the_mass_over_the_edge_topples_the_tower(build, shortcuts):
    # The edge of 4b is 12.5 mm out. The mass on it is 8 mm out, and then 8 + 25.5 / 3 = 16.5 mm.
    engine, fell = build(tower_of("abc", "abc", "abc", "b"), shortcuts=shortcuts), []
    placings = ((Position(5, 1), 8), (Position(6, 1), 0), (Position(6, 2), 0))
    for pulled, (position, offset_mm) in zip(((1, 0), (1, 2), (2, 0)), placings, strict=True):
        assert not engine.pull(Position(*pulled), Technique("slide"), False).fell
        fell.append(engine.place(position, Technique(offset_mm=offset_mm)).fell)
    assert fell == [False, False, True]


def test_a_hard_placing_is_simulated_in_full(build):
    engine = build(tower_of(*["abc"] * 5))
    engine.pull(Position(1, 1), PLAIN, False)
    engine.place(Position(6, 1), Technique(speed_mm_s=300))
    assert not engine._stack.scene.frozen


def test_a_starting_tower_that_cannot_stand_is_bad_input(build):
    with pytest.raises(InputError, match=r"falls before anyone touches it \(layer 2"):
        build(tower_of("abc", "a", "abc", "abc"))


@pytest.mark.parametrize("height", [float("nan"), 1e9, -5.0])
def test_a_solver_failure_is_never_a_collapse(build, monkeypatch, height):
    engine, pose = build(tower_of("abc", "abc", "abc"), shortcuts=False), BulletWorld.pose

    def broken(scene, block):
        centre, turn = pose(scene, block)
        return ((0.0, 0.0, height) if block == 7 else centre), turn

    monkeypatch.setattr(BulletWorld, "pose", broken)
    with pytest.raises(SolverError):
        engine.probe(Position(1, 0), PLAIN, False)


def test_a_collapse_plays_out_until_the_blocks_lie_still(build, shortcuts):
    engine = build(tower_of("abc", "ab", *["abc"] * 5), shortcuts=shortcuts)
    assert engine.pull(Position(2, 1), PLAIN, False).fell
    frames, seconds = [], engine.sim_seconds
    engine.on_frame = frames.append
    engine.play_out()
    assert np.abs(frames[-1].centres_mm - frames[-2].centres_mm).max() < 0.1
    assert frames[-1].centres_mm[:, 2].mean() < 0.7 * frames[0].centres_mm[:, 2].mean()
    assert engine.sim_seconds == seconds


def test_without_shortcuts_no_block_of_the_tower_is_ever_frozen(build, monkeypatch):
    engine, frozen, step = build(tower_of(*["abc"] * 4), shortcuts=False), set(), Scene.run

    def noted(scene, steps):
        frozen.update(scene.frozen & {*engine._stack.blocks_in(1)})
        step(scene, steps)

    monkeypatch.setattr(Scene, "run", noted)
    engine.probe(Position(2, 0), PLAIN, False)
    engine.pull(Position(1, 1), PLAIN, False)
    engine.place(Position(5, 1), PLAIN)
    assert not frozen


@pytest.mark.parametrize("cause", ["hand", "gravity"])
def test_a_thawed_block_that_has_lain_still_obeys_newton(cause):
    size = np.array([[7.5, 2.5, 1.5]])
    start = np.array([[0, 0, 0.75]]), np.array([[0.0, 0, 0, 1]])
    with closing(Scene(*start, size, 0.3, Solver())) as scene:
        scene.free_only([])
        scene.free_only([0])
        scene.run(scene.steps_in(3))  # Bullet would let it sleep after 2 s
        if cause == "gravity":
            scene.set_gravity((GRAVITY, 0, -GRAVITY))
        for _ in range(scene.steps_in(0.1)):
            if cause == "hand":
                scene.push(0, (GRAVITY, 0, 0), scene.pose(0)[0])
            scene.step()
        assert scene.velocity(0)[0][0] == pytest.approx((1 - 0.3) * GRAVITY * 0.1, rel=0.02)


def test_shortcuts_leave_the_blocks_where_plain_integration_does(human, lowered):
    """With loose blocks. A quick pull of a tight one rattles the tower, differently at any step."""
    tower, ends = tower_of(*["abc"] * 5), []
    for shortcuts in (True, False):
        blocks = lowered(tower, "1a", "2b", "3c")
        engine = human(tower, flawless=False, blocks=blocks, shortcuts=shortcuts)
        for layer, slot in ((1, 0), (2, 1), (3, 2)):
            technique = Technique("push" if slot == 1 else "slide", 1, 80, brace=slot == 1)
            engine.pull(Position(layer, slot), technique, False)
            engine.place(Position(6, slot), PLAIN)
        ends.append(engine.arrangement().centres_mm)
    assert np.abs(ends[0] - ends[1]).max() < 0.5


def test_a_game_repeats_exactly_whatever_was_played_before_or_beside_it():
    first = stacko.play(seed=3, settings=SMALL)
    with stacko.Game(stacko.load_scenario("classic", SMALL), seed=4):
        beside = stacko.play(seed=3, settings=SMALL)
    stacko.play(seed=5, settings=SMALL | {"physics.fidelity": "reference"}, players=["random"] * 2)
    assert first.to_dict() == beside.to_dict() == stacko.play(seed=3, settings=SMALL).to_dict()
    assert first.ending == "collapse"
