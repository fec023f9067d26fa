import numpy as np
import pytest

from stacko.errors import InputError
from stacko.lab.towers import tower_of
from stacko.physics import Technique
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.timestep import GRAVITY
from stacko.rules import Position

FIVE = tower_of(*["abc"] * 5)
WEIGHT_N = 0.010 * 9.81
PLAIN = Technique()


def places(engine):
    arrangement = engine.arrangement()
    return dict(zip(arrangement.positions, arrangement.centres_mm, strict=True))


def farthest_mm(before, after):
    return max(np.linalg.norm(after[at] - before[at]) for at in before.keys() & after.keys())


def watch(engine):
    frames = [engine.frame()]
    engine.on_frame = frames.append
    return frames


def lowest_of_layer(engine, layer):
    arrangement = engine.arrangement()
    heights = dict(zip(arrangement.positions, arrangement.sizes_mm[:, 2], strict=True))
    return min((at for at in heights if at.layer == layer), key=heights.get)


def test_a_block_that_carries_nothing_resists_with_its_own_friction(build, shortcuts):
    feel = build(FIVE, shortcuts=shortcuts).probe(Position(5, 1), PLAIN, False).feel
    assert feel.loose
    assert feel.resistance_n == pytest.approx(0.3 * WEIGHT_N, rel=0.03)


def test_the_only_support_of_a_tower_feels_tight(build, shortcuts):
    engine = build(tower_of("abc", "b", "abc", "abc"), shortcuts=shortcuts)
    effect = engine.probe(Position(2, 1), PLAIN, False)
    assert not effect.feel.loose
    assert not effect.fell


@pytest.mark.parametrize("direction", [1, -1])
def test_a_probe_puts_the_block_back(build, shortcuts, direction):
    engine = build(FIVE, shortcuts=shortcuts)
    before = places(engine)
    effect = engine.probe(Position(5, 0), Technique(direction=direction), False)
    assert effect.feel.moved_mm > 0.5
    assert farthest_mm(before, places(engine)) < 0.2


@pytest.mark.parametrize("style", ["push", "tap", "slide", "swing"])
@pytest.mark.parametrize("position", [Position(2, 0), Position(3, 2)], ids=str)
def test_every_style_takes_a_side_block_clear(build, style, position):
    engine = build(FIVE)
    before = places(engine)
    effect = engine.pull(position, Technique(style), False)
    assert not effect.fell
    assert position not in places(engine)
    assert farthest_mm(before, places(engine)) < 2
    # Lengthwise it must travel its length; sideways, its width, and away from the middle.
    assert effect.feel.moved_mm > (75 if style in ("push", "tap") else 25)


def test_a_centre_block_cannot_go_out_sideways(build):
    effect = build(FIVE).pull(Position(2, 1), Technique("slide"), False)
    assert not effect.fell
    assert effect.feel.moved_mm > 75


@pytest.mark.parametrize("style", ["push", "slide"])
def test_no_technique_beats_the_hands_speed(build, style):
    engine = build(FIVE, hand={"max_speed_mm_s": 200})
    frames = watch(engine)
    engine.pull(Position(1, 0), Technique(style, speed_mm_s=5000), False)
    path = np.array([frame.centres_mm[0] for frame in frames])
    speeds = np.linalg.norm(np.diff(path, axis=0), axis=1) / np.diff([f.time_s for f in frames])
    assert speeds.max() == pytest.approx(200, rel=0.05)


def test_no_technique_beats_the_hands_force(build, monkeypatch):
    forces, push = [], Scene.push
    monkeypatch.setattr(Scene, "push", lambda *given: (forces.append(given[2]), push(*given)))
    build(FIVE, hand={"max_force_n": 0.6}).pull(Position(1, 1), PLAIN, False)
    assert np.linalg.norm(forces, axis=1).max() / GRAVITY * WEIGHT_N == pytest.approx(0.6)


def test_a_hand_too_weak_to_force_a_pull_is_refused(build):
    with pytest.raises(InputError, match=r"hand\.max_force_n must be at least 0\.49"):
        build(FIVE, hand={"max_force_n": 0.1})


def test_a_block_is_carried_only_once_it_is_wholly_clear(build, monkeypatch):
    engine, gaps, carry = build(FIVE), [], Scene.carry

    def checked(scene, block, *pose):
        gaps.append(scene.distance(block, set(range(15)) - {block}, 1.0))
        carry(scene, block, *pose)

    monkeypatch.setattr(Scene, "carry", checked)
    engine.pull(Position(2, 1), PLAIN, False)
    assert len(gaps) == 1
    assert gaps[0] > 0.1


def test_a_slow_pull_drags_what_rests_on_the_block_and_a_second_hand_prevents_it(build):
    tower, slow = tower_of("abc", "ac", "abc", "b"), Technique(speed_mm_s=50, give_up_mm=3)
    # Two blocks bear equal loads, so the one that stays cannot stop the layer above from turning.
    one = build(tower).pull(Position(2, 0), slow, False)
    two = build(tower).pull(Position(2, 0), slow, True)
    assert one.gave_up
    assert two.feel.moved_mm > 2 * one.feel.moved_mm


def test_a_pull_that_is_given_up_is_pushed_back(build, shortcuts):
    engine = build(tower_of("abc", "b", "abc"), shortcuts=shortcuts)
    before = places(engine)
    # Turning back changes speed by 40 mm/s, so the riders slip by v^2 / 2 mu g = 0.27 mm at most.
    effect = engine.pull(Position(2, 1), Technique(speed_mm_s=20, give_up_mm=1), False)
    assert effect.gave_up
    assert not effect.fell
    assert effect.feel.followed_mm > 1
    assert farthest_mm(before, places(engine)) < 0.5
    assert places(engine).keys() == before.keys()


@pytest.mark.parametrize(("layers", "slots"), [(4, (1, 0, 2)), (5, (0, 1, 2)), (4, (2, 1, 0))])
def test_blocks_are_placed_in_their_slots(build, shortcuts, layers, slots):
    engine = build(tower_of(*["abc"] * layers), shortcuts=shortcuts)
    for layer, slot in enumerate(slots, start=1):
        engine.pull(Position(layer, 1), PLAIN, False)
        assert not engine.place(Position(layers + 1, slot), PLAIN).fell
    for slot in range(3):
        across = (slot - 1) * 25.5
        x, y = (across, 0) if layers % 2 else (0, across)
        centre = places(engine)[Position(layers + 1, slot)]
        assert centre[:2] == pytest.approx((x, y), abs=1.5)
        assert centre[2] == pytest.approx(15 * layers + 7.5, abs=0.1)


def test_a_block_goes_between_two_others(build):
    engine = build(tower_of("abc", "abc", "ac"))
    engine.pull(Position(1, 1), PLAIN, False)
    assert not engine.place(Position(3, 1), PLAIN).fell
    assert places(engine)[Position(3, 1)] == pytest.approx((0, 0, 37.5), abs=0.6)


def test_neighbours_that_a_pull_has_skewed_are_eased_apart_for_it(build):
    tower = tower_of(*["abc"] * 4, "ac")
    engine = build(tower, seed=9, blocks={"height_sd_mm": 0.1, "gap_mm": 0.1})
    engine.pull(Position(3, 0), Technique("tap"), False)
    assert not engine.place(Position(5, 1), PLAIN).fell
    assert places(engine)[Position(5, 1)][2] == pytest.approx(4.5 * 15, abs=1.5)


@pytest.mark.parametrize("mass_g", [0.1, 10])
def test_twisting_out_a_stuck_block_keeps_to_the_hands_speed(build, monkeypatch, mass_g):
    engine = build(tower_of("b", "abc", "abc"), blocks={"mass_g": mass_g})
    rolls, step = [], Scene.step
    monkeypatch.setattr(Scene, "step", lambda w: (step(w), rolls.append(w.velocity(0)[1][0])))
    assert engine.pull(Position(1, 1), Technique(speed_mm_s=100), False).fell
    edge_mm = np.hypot(25, 15) / 2
    assert 0 < max(np.abs(rolls)) * edge_mm < 600


def test_tremor_scatters_placings_by_about_its_size(build):
    def miss_mm(tremor_mm, seed):
        engine = build(tower_of("abc", "abc"), seed=seed, hand={"tremor_mm": tremor_mm})
        engine.pull(Position(1, 1), PLAIN, False)
        engine.place(Position(3, 1), PLAIN)
        return places(engine)[Position(3, 1)][1]

    assert abs(miss_mm(0, 0)) < 0.1
    assert 1 < np.std([miss_mm(2, seed) for seed in range(8)]) < 4


@pytest.mark.parametrize("two_handed", [False, True])
def test_straightening_squares_a_crooked_layer(build, two_handed):
    engine = build(tower_of(*["abc"] * 4))
    engine.pull(Position(1, 1), PLAIN, False)
    engine.place(Position(5, 1), Technique(offset_mm=6))
    assert places(engine)[Position(5, 1)][0] == pytest.approx(6, abs=0.5)
    assert not engine.straighten(two_handed).fell
    assert places(engine)[Position(5, 1)][0] == pytest.approx(0, abs=0.5)


def test_the_lowest_side_block_of_an_uneven_layer_is_loose(build, shortcuts):
    """A side block that is lower than the centre one, and than the other side, carries nothing."""
    tried = 0
    for seed in range(6):
        tower = tower_of("abc", "b")
        engine = build(tower, seed=seed, blocks={"height_sd_mm": 0.3}, shortcuts=shortcuts)
        lowest = lowest_of_layer(engine, 1)
        if lowest.slot != 1:
            tried += 1
            assert engine.probe(lowest, PLAIN, False).feel.loose
    assert tried >= 2
