"""Fingertips are bodies, and act only by touching. All of it is judged from the frames."""

from itertools import pairwise

import numpy as np
import pytest

from stacko.errors import InputError
from stacko.lab.towers import tower_of
from stacko.physics import Technique
from stacko.physics.hand import placing
from stacko.physics.hand.placing import Miss
from stacko.physics.sim.geometry import gaps
from stacko.physics.sim.scene import Scene
from stacko.rules import Position
from stacko.settings import TableSettings

THREE = tower_of(*["abc"] * 3)
SIZE_MM = np.array([75.0, 25, 15])
PLAIN, GENTLE = Technique(), Technique("push", speed_mm_s=150)
ENGINES = ["pybullet", "rapier"]


def watch(engine):
    frames = [engine.frame()]
    engine.on_frame = frames.append
    return frames


def finger_gaps_mm(frame):
    """A row for each fingertip, and a column for each block."""
    blocks = np.hstack([frame.centres_mm, frame.quaternions])
    sizes = np.vstack([frame.finger_size_mm, np.tile(SIZE_MM, (len(blocks), 1))])
    tips = np.hstack([frame.fingers_mm, frame.finger_quaternions])
    return np.array([gaps(np.vstack([tip, blocks]), sizes) for tip in tips]).reshape(
        -1, len(blocks)
    )


def every_move(engine):
    engine.probe(Position(3, 0), PLAIN, False)
    engine.pull(Position(1, 0), Technique("slide"), False)
    engine.place(Position(4, 1), Technique(offset_mm=8), True)
    engine.straighten(False)
    return engine.pull(Position(2, 1), Technique("tap", brace=True), False)


@pytest.mark.parametrize("name", ENGINES)
def test_a_finger_is_never_deeper_in_a_block_than_its_pad_gives(human, monkeypatch, name):
    monkeypatch.delattr(Scene, "push")  # so no force reaches a block but by contact
    engine = human(THREE, flawless=False, engine=name)
    frames = watch(engine)
    assert not every_move(engine).fell
    deepest = -min(finger_gaps_mm(frame).min(initial=0) for frame in frames[::2])
    assert 0 < deepest < 1.0 / 900 * 1000  # what the pad gives under a pinch of 1 N


def test_a_block_moves_only_while_something_touches_it(human):
    """Or else it is sliding to a stop, which takes v / mu g."""
    engine = human(THREE, flawless=False)
    frames = watch(engine)
    engine.probe(Position(3, 1), PLAIN, False)
    engine.pull(Position(3, 1), GENTLE, False)
    touched_s, moving = -np.inf, 0
    for before, after in pairwise(frames):
        if min(finger_gaps_mm(each)[:, 7].min(initial=9) for each in (before, after)) < 0.1:
            touched_s = after.time_s
        if np.abs(after.centres_mm[7] - before.centres_mm[7]).max() > 0.02:
            moving += 1
            assert after.time_s - touched_s <= 150 / (0.3 * 9810)
    assert moving > 50


def test_fingers_come_in_from_outside_and_leave_again(human):
    engine = human(THREE)
    frames = watch(engine)
    engine.probe(Position(3, 1), PLAIN, False)
    reaches = [finger_gaps_mm(frame).min() for frame in frames if len(frame.fingers_mm)]
    assert min(reaches) < 0.01
    assert min(reaches[0], reaches[-1]) > 30
    assert frames[0].fingers_mm.shape == engine.frame().fingers_mm.shape == (0, 3)


def test_a_centre_block_is_pushed_until_it_sticks_out_and_is_then_pinched(human):
    engine = human(THREE)
    frames = watch(engine)
    engine.pull(Position(3, 1), GENTLE, False)
    holds = [(int((finger_gaps_mm(f)[:, 7] < 0.05).sum()), f.centres_mm[7, 0]) for f in frames]
    pushed = max(x for count, x in holds if count == 1 and x < 30)
    pinched = [x for count, x in holds if count == 2]
    assert 13.5 < pushed < 25  # three quarters of an 18 mm fingertip, and clear of the tower
    assert min(pinched) == pytest.approx(pushed, abs=1)
    assert max(pinched) > 75


def test_a_side_block_is_pinched_by_its_ends(human):
    engine = human(THREE)
    frames = watch(engine)
    engine.pull(Position(3, 0), Technique("slide", speed_mm_s=150), False)
    halfway = next(frame for frame in frames if frame.centres_mm[6, 1] < -38)
    arms = halfway.fingers_mm - halfway.centres_mm[6]
    assert sorted(arms[:, 0]) == pytest.approx([-42, 42], abs=0.2)


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize(("skin_friction", "slips"), [(0.8, False), (0.05, True)])
def test_a_grip_with_too_little_friction_slips(human, name, skin_friction, slips):
    """The block needs 0.3 x 0.5 N or more, and two pads give 2 mu times a pinch of 0.8 N."""
    tower = tower_of("ac", *["abc"] * 4)
    engine = human(tower, hand={"skin_friction": skin_friction, "max_force_n": 1}, engine=name)
    frames = watch(engine)
    engine.pull(Position(1, 0), Technique("slide", speed_mm_s=300, give_up_mm=50), False)
    drawn = next(f for f in frames if len(f.hands_mm) and f.hands_mm[0][1] < -25.5 - 8)
    slid_mm = drawn.centres_mm[0, 1] - drawn.hands_mm[0][1]
    assert slid_mm > 7 if slips else abs(slid_mm) < 0.3


def test_a_block_that_slips_from_the_hand_falls_and_is_picked_up(human, shortcuts):
    """Two pads hold 2 x 0.02 x 0.8 N, which is a third of its weight."""
    engine = human(THREE, hand={"skin_friction": 0.02, "max_force_n": 1}, shortcuts=shortcuts)
    frames = watch(engine)
    assert not engine.pull(Position(3, 0), Technique("slide", speed_mm_s=100), False).fell
    assert min(frame.centres_mm[6, 2] for frame in frames) < 13
    assert not engine.place(Position(3, 0), PLAIN).fell
    assert engine.frame().centres_mm[6] == pytest.approx((0, -25.5, 37.5), abs=2)


def test_a_block_that_drops_off_as_it_is_placed_is_placed_again(human, monkeypatch, shortcuts):
    misses, hover = iter([Miss(0, -2.0), Miss(0, 0)]), placing.hover
    monkeypatch.setattr(placing, "hover", lambda *a: hover(*a[:3], next(misses), a[4]))
    engine = human(tower_of("abc", "abc", "abc", "abc"), shortcuts=shortcuts)
    engine.pull(Position(1, 0), Technique("slide"), False)
    frames = watch(engine)
    assert not engine.place(Position(5, 0), PLAIN).fell
    heights = [frame.centres_mm[0, 2] for frame in frames]
    assert min(heights[np.argmax(np.array(heights) > 67) :]) < 40
    assert heights[-1] == pytest.approx(67.5, abs=0.1)


def test_a_slot_that_overhangs_is_straightened_so_that_its_block_stays(human, monkeypatch):
    monkeypatch.setattr(placing, "_TRIES", 1)
    engine = human(tower_of("abc", "abc", "ab"))
    engine.pull(Position(1, 0), Technique("slide"), False)
    frame = engine.frame()
    poses = np.hstack([frame.centres_mm, frame.quaternions])
    poses[6:, 1] += 15  # so the middle of slot c is 3 mm past the ends of the layer below
    engine.arrange([slot and Position(*slot) for slot in engine.standing().slots], poses)
    assert not engine.place(Position(3, 2), PLAIN).fell
    assert engine.frame().centres_mm[0, 1:] == pytest.approx((25.5, 37.5), abs=3)


@pytest.mark.parametrize(
    ("layers", "height_mm"), [(("abc", "ac", "a"), 37.5), (("abc",), 7.5)], ids=["gap", "table"]
)
def test_a_top_block_goes_back_with_no_centre_block_under_it(human, layers, height_mm):
    """House rules can put the top layer in reach."""
    tower, top = tower_of(*layers), Position(len(layers), 0)
    engine, row = human(tower), [at for at, _ in tower.items()].index(top)
    assert not engine.pull(top, Technique("slide"), False).fell
    assert not engine.place(top, PLAIN).fell
    assert engine.frame().centres_mm[row] == pytest.approx((0, -25.5, height_mm), abs=1)


def test_a_finger_that_lands_badly_brushes_a_neighbour(human, shortcuts):
    """An 18 mm fingertip has 4 mm to spare on either side of a centre block's end."""

    def disturbed_mm(touch_mm):
        hand = {"touch_mm": touch_mm}
        towers = (human(THREE, seed=seed, hand=hand, shortcuts=shortcuts) for seed in range(6))
        return max(each.probe(Position(3, 1), PLAIN, False).disturbed_mm for each in towers)

    assert disturbed_mm(0) < 0.05 < 0.3 < disturbed_mm(5)


def test_a_spare_finger_steadies_less_than_a_second_hand(human):
    """Alone, the block would take all that it carries along."""
    tower = tower_of("abc", "b", "abc", "abc", "abc")

    def followed_mm(brace, two_handed):
        technique = Technique("push", speed_mm_s=60, brace=brace)
        engine = human(tower)
        frames = watch(engine)
        engine.pull(Position(2, 1), technique, two_handed)
        pushed = next(frame for frame in frames if frame.centres_mm[3, 1] > 11)
        return pushed.centres_mm[4:7, 1].mean()

    alone, braced, steadied = (
        followed_mm(False, False),
        followed_mm(True, False),
        followed_mm(False, True),
    )
    assert alone == pytest.approx(11, abs=1)
    assert steadied < 0.7 * braced < 0.7 * 0.7 * alone


def test_a_loose_block_that_is_carried_along_is_put_back(human, lowered):
    """4b lies on 3b alone, so the pull takes it along."""
    tower = tower_of("abc", "abc", "abc", "b")
    engine = human(tower, blocks=lowered(tower, "3a", "3c"))
    frames = watch(engine)
    effect = engine.pull(Position(3, 1), Technique(speed_mm_s=40, give_up_mm=1), False)
    assert effect.gave_up
    assert max(frame.centres_mm[9, 0] for frame in frames) > 4
    assert effect.disturbed_mm < 1.5


def test_a_slippery_table_is_felt_under_a_bottom_block(human, lowered):
    for friction in (0.1, 0.6):
        blocks, table = lowered(THREE, "1b"), TableSettings(friction=friction)
        effect = human(THREE, blocks=blocks, table=table).probe(Position(1, 1), PLAIN, False)
        assert effect.feel.loose
        assert effect.force_n == pytest.approx(friction * 0.0981, abs=0.006)


def test_brace_is_yes_or_no():
    with pytest.raises(InputError, match="brace must be True or False"):
        Technique(brace="no")


@pytest.mark.parametrize(
    ("layers", "at", "technique", "reason"),
    [
        (("abc", "ab", "abc"), Position(2, 1), PLAIN, "no_support"),
        (("abc", "abc", "abc", "b"), Position(3, 1), GENTLE, "dragged"),
    ],
)
def test_a_fall_has_its_reason(human, lowered, layers, at, technique, reason):
    tower = tower_of(*layers)
    assert (
        human(tower, blocks=lowered(tower, "3a", "3c")).pull(at, technique, False).reason == reason
    )


def test_fingers_that_reach_for_a_rocking_tower_arrive_outside_its_blocks(human):
    """The pull is given up with the top 12 mm out, and the hand comes back as it swings."""
    tower = tower_of("abc", "b", *["abc"] * 5, "ac", "abc", "abc", "abc")
    engine = human(tower, blocks={"friction": 0.6})
    frames = watch(engine)
    effect = engine.pull(Position(7, 0), Technique(speed_mm_s=130, give_up_mm=3), False)
    assert (effect.gave_up, effect.fell, effect.sway_mm > 10) == (True, False, True)
    arrivals = [
        after for before, after in pairwise(frames) if after.hands_mm and not before.hands_mm
    ]
    assert len(arrivals) > 1
    assert min(finger_gaps_mm(frame).min() for frame in arrivals) > -0.1
