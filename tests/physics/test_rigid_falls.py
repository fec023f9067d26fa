"""Only a real fall ends a game: never an overlap, a time limit or another thread."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from stacko.errors import InputError, SolverError
from stacko.lab.towers import tower_of
from stacko.physics import Technique
from stacko.physics.engine import Standing
from stacko.physics.sim import shortcuts as shortcuts_module
from stacko.physics.sim.frozen_tower import joints_of
from stacko.physics.sim.geometry import deepest_overlap_mm
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.shortcuts import NoShortcuts
from stacko.physics.sim.timestep import MM
from stacko.rules import Move, Position, parse_tower

PLAIN, SLIDE = Technique(), Technique("slide")
HUMAN = {"model": "human"}
POSITIONS = sorted((Path(__file__).parent / "positions").glob("*.json"))


def worst_overlap_mm(engine, frames):
    sizes = engine._stack.scene.sizes
    poses = (np.hstack([frame.centres_mm * MM, frame.quaternions]) for frame in frames)
    return max(deepest_overlap_mm(each, sizes, list(range(len(sizes))), 0.05) for each in poses)


def test_an_overlap_is_measured_by_its_depth():
    crosswise = (0, 0, np.sqrt(0.5), np.sqrt(0.5))
    poses = np.array([(0, 0, 0.75, 0, 0, 0, 1), (1, 0, 1.95, *crosswise), (0, 9, 0.75, 0, 0, 0, 1)])
    sizes = np.tile([7.5, 2.5, 1.5], (3, 1))
    assert deepest_overlap_mm(poses, sizes, [1], 1.0) == pytest.approx(3)
    assert deepest_overlap_mm(poses, sizes, [2], 1.0) == 0


@pytest.mark.parametrize("path", POSITIONS, ids=lambda path: path.stem)
def test_positions_in_which_a_shortcut_let_a_block_through_another(build, path):
    """Both stood with every block free."""
    saved = json.loads(path.read_text())
    engine = build(parse_tower(saved["tower"]), hand=HUMAN)
    positions = [Move.parse(f"pull {at}").position for at in saved["positions"]]
    engine.arrange(positions, np.array(saved["poses"]), np.array(saved["sizes_mm"]))
    engine.on_frame = (frames := []).append
    effect = engine.pull(Move.parse(saved["move"]).position, Technique(**saved["technique"]), False)
    assert not effect.fell
    assert worst_overlap_mm(engine, frames) < 1


def test_a_move_in_which_a_shortcut_lets_blocks_overlap_is_made_again_in_full(build, monkeypatch):
    tower = tower_of(*["abc"] * 3)
    plain, engine = build(tower, shortcuts=False), build(tower)
    monkeypatch.setattr(Scene, "_near", lambda *given: [])  # the block has nothing to lie on
    engine.on_frame = (frames := []).append
    assert engine.pull(Position(3, 1), PLAIN, False) == plain.pull(Position(3, 1), PLAIN, False)
    assert worst_overlap_mm(engine, frames) < 1
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()


def test_an_overlap_with_every_block_free_is_a_failure_and_not_a_collapse(
    build, shortcuts, monkeypatch
):
    engine = build(tower_of(*["abc"] * 3), shortcuts=shortcuts)
    whole = Scene._block_body
    thin = (3.75, 1.25, 0.75 - MM)  # so that the solver lets the layers sink into each other
    monkeypatch.setattr(Scene, "_block_body", lambda *given: whole(*given)._replace(half_size=thin))
    with pytest.raises(SolverError, match="overlap"):
        engine.pull(Position(3, 1), PLAIN, False)


@pytest.mark.parametrize(("share", "outcome"), [(0.5, "rest"), (1.5, "fell")])
def test_a_tower_that_outlasts_the_wait_is_watched_to_the_end(build, monkeypatch, share, outcome):
    """A column is set rocking with this share of the energy that tips it."""
    stack = build(tower_of(*"b" * 9))._stack
    arms = stack.centres() - (0, 1.25, 0)
    inertia = (arms[:, 1:] ** 2).sum() + (5 * 2.5**2 + 4 * 7.5**2 + 9 * 1.5**2) / 12
    spin = np.array([-np.sqrt(2 * share * joints_of(stack).tipping_energy() / inertia), 0, 0])
    stack.scene.velocities[:] = np.hstack([np.cross(spin, arms), np.tile(spin, (9, 1))])
    monkeypatch.setattr(shortcuts_module, "PATIENCE_S", 0.15)
    start_s = stack.scene.time_s
    assert NoShortcuts(stack).settle(stack.scene.run) == outcome
    assert stack.scene.time_s - start_s > 0.2


def test_the_blocks_that_fell_are_counted_once_all_lie_still(build, shortcuts):
    tower = tower_of("abc", "abc", "ab", "abc", "abc")
    engine = build(tower, shortcuts=shortcuts)
    assert engine.blocks_fallen() == 0
    assert engine.pull(Position(3, 1), Technique("tap"), False).fell
    at_the_fall = engine.frame().centres_mm
    counted = engine.blocks_fallen()
    assert (engine.frame().centres_mm == at_the_fall).all()
    engine.on_frame = (frames := []).append
    engine.play_out()
    drops = [15 * at.layer - 7.5 for at, _ in tower.items()] - frames[-1].centres_mm[:, 2]
    assert counted == engine.blocks_fallen() == (np.delete(drops, 7) > 7.5).sum() >= 3


def test_the_tower_never_falls_through_the_block_in_hand(build):
    engine = build(tower_of("abc", "ab", *["abc"] * 7))
    engine.on_frame = (frames := []).append
    assert engine.pull(Position(2, 1), PLAIN, False).fell
    engine.play_out()
    assert worst_overlap_mm(engine, frames) < 1.5  # a step's travel, at the speed of a landing
    assert frames[-1].centres_mm[4, 2] < 60
    steps_mm = np.linalg.norm(np.diff([frame.centres_mm[4] for frame in frames], axis=0), axis=1)
    assert steps_mm.max() < 10 * np.sqrt(2 * 9.81 * 0.135)  # nothing here falls from any higher


def test_the_block_in_hand_is_not_shown_inside_one_that_is_in_its_way(build):
    engine = build(tower_of("abc", "abc", "abc"))
    stack, frames = engine._stack, engine._frames
    stack.scene.carry(stack.take(Position(3, 0)), (0, -6, 3.75), (0, 0, 0, 1))
    stack.scene.carry(8, (0, -10, 3.75), (0, 0, 0, 1))  # as if it were falling past
    frames.draw_back([], 25.0)
    stack.hold_clear()
    engine.on_frame = (seen := []).append
    frames.finish(at_once=False)
    assert seen[0].centres_mm[6, 1] > -75 > -125 > seen[-1].centres_mm[6, 1]
    assert worst_overlap_mm(engine, seen) == 0


def test_a_standing_gives_the_next_move_to_the_last_bit(build):
    tower, blocks = tower_of(*["abc"] * 5), {"height_sd_mm": 0.1}
    first, second = (build(tower, hand=HUMAN, blocks=blocks) for _ in range(2))
    first.probe(Position(2, 2), PLAIN, False)
    first.pull(Position(1, 0), SLIDE, False)
    second.restore(Standing.model_validate_json(first.standing().model_dump_json()))
    assert second.place(Position(6, 1), PLAIN) == first.place(Position(6, 1), PLAIN)
    assert second.standing() == first.standing()
    with pytest.raises(InputError, match="not those of a tower of 6 blocks"):
        build(tower_of("abc", "abc")).restore(first.standing())


def test_what_a_move_left_frozen_is_no_part_of_the_next(build, lowered, monkeypatch):
    """A second hand that must feel its way in is simulated before the placing takes a shortcut."""
    tower = tower_of(*["abc"] * 4)
    first, second = (build(tower, blocks=lowered(tower, "2a")) for _ in range(2))
    first.pull(Position(2, 0), Technique("slide", speed_mm_s=80), False)
    second.restore(first.standing())
    monkeypatch.setattr("stacko.physics.hand.fingers.free_distance", lambda *_: 2 * MM)
    assert second.place(Position(5, 1), PLAIN, True) == first.place(Position(5, 1), PLAIN, True)
    assert second.standing() == first.standing()


def test_a_position_is_built_square_with_a_block_in_hand(build):
    tower = tower_of("abc", "abc", "abc")
    engine, positions = build(tower), [at for at, _ in tower.items()]
    engine.arrange([None, positions[1], Position(4, 1), *positions[3:]])
    assert engine.frame().centres_mm[2] == pytest.approx((0, 0, 52.5), abs=0.05)
    assert not engine.place(Position(4, 0), PLAIN).fell
    with pytest.raises(InputError, match="does not stand in this position"):
        engine.arrange([positions[0], Position(4, 0), Position(4, 1), *positions[3:]])


def test_a_seed_gives_one_game_whatever_another_thread_does(build):
    def moves(kind):
        engine = build(tower_of(*["abc"] * 3), hand=HUMAN, blocks={"height_sd_mm": 0.1})
        for layer, slot in ((1, 0), (2, 2)):
            getattr(engine, kind)(Position(layer, slot), SLIDE, False)
            if kind == "pull":
                engine.place(Position(4, layer - 1), PLAIN)
        return engine.standing()

    kinds, interval = ["pull", "probe"] * 2, sys.getswitchinterval()
    alone = [moves(kind) for kind in kinds[:2]] * 2
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(moves, kinds)) == alone
    finally:
        sys.setswitchinterval(interval)
