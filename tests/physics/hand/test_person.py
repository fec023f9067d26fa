"""A person's strokes, delays and errors, judged by how the blocks move."""

import numpy as np
import pytest

from stacko.errors import InputError
from stacko.lab.towers import tower_of
from stacko.physics import Technique
from stacko.physics.sim.scene import Scene
from stacko.rules import Position

THREE = tower_of(*["abc"] * 3)
RIDDEN = tower_of("abc", "b", "abc", "abc")  # all that is above 2b goes wherever it goes
WEIGHT_N = 0.010 * 9.81
PLAIN = Technique()


class Track:
    """One block's path, from when this is made."""

    def __init__(self, engine, tower, position):
        self._row = [at for at, _ in tower.items()].index(position)
        self._frames = [engine.frame()]
        engine.on_frame = self._frames.append

    def read(self):
        """The times, and the shifts in mm, while a hand was on the tower."""
        first, *rest = self._frames
        frames = [first, *(frame for frame in rest if frame.hands_mm)]
        places = np.array([frame.centres_mm[self._row] for frame in frames])
        return np.array([frame.time_s for frame in frames]) - first.time_s, places - places[0]

    def speeds(self):
        times, shifts = self.read()
        return np.linalg.norm(np.diff(shifts, axis=0), axis=1) / np.diff(times)


def centre_of(engine, position):
    arrangement = engine.arrangement()
    return arrangement.centres_mm[arrangement.positions.index(position)]


def test_a_stroke_has_the_least_jerk_and_takes_a_persons_time(human):
    engine = human(THREE)
    track = Track(engine, THREE, Position(3, 0))
    engine.pull(Position(3, 0), Technique("slide", speed_mm_s=100), False)
    times, shifts = track.read()
    # It is aimed 12 mm past clear, peaks at 1.875 A / T, and lags by friction over stiffness.
    halfway_s = np.interp(18.5, -shifts[:, 1], times)
    share = ((times - halfway_s) / (1.875 * 37 / 100) + 0.5).clip(0)
    meant = 37 * (10 * share**3 - 15 * share**4 + 6 * share**5)
    assert -shifts[:, 1] == pytest.approx(meant, abs=0.4)
    assert track.speeds().max() == pytest.approx(100, rel=0.03)


@pytest.mark.parametrize("style", ["push", "slide", "swing"])
def test_no_technique_beats_the_hands_speed(human, style):
    engine = human(THREE, hand={"max_speed_mm_s": 200})
    track = Track(engine, THREE, Position(3, 0))
    engine.pull(Position(3, 0), Technique(style, speed_mm_s=5000), False)
    assert 90 < track.speeds().max() < 210


def test_no_stroke_is_quicker_than_half_a_tap(human):
    engine = human(THREE, hand={"max_speed_mm_s": 2000, "tap_hz": 2})
    track = Track(engine, THREE, Position(3, 0))
    engine.pull(Position(3, 0), Technique("slide"), False)
    assert track.speeds().max() == pytest.approx(1.875 * 37 / 0.25, rel=0.1)


def test_no_technique_beats_the_hands_force(human):
    """It shoves a whole tower of 13 blocks, whose friction alone is 0.38 N."""
    tower = tower_of("b", *["abc"] * 4)
    engine = human(tower, hand={"max_force_n": 0.5})
    forces = engine.trace()
    engine.pull(Position(1, 1), Technique(give_up_mm=1), False)
    steady = np.convolve([reading.force_n for reading in forces], np.ones(5) / 5)
    assert 0.38 < steady.max() <= 0.5


def test_a_hand_too_weak_to_force_a_pull_is_refused(build):
    with pytest.raises(InputError, match=r"hand\.max_force_n must be at least 0\.49"):
        build(tower_of(*["abc"] * 5), hand={"max_force_n": 0.1})


def test_a_probe_leans_on_a_tight_block_with_little_more_than_tells_it(human):
    """It is tight from 0.9 of a block's weight, and the nudge would press with 1.4 times that."""
    effect = human(tower_of("b", *["abc"] * 8)).probe(Position(1, 1), PLAIN, False)
    assert not effect.feel.loose
    assert effect.force_n == pytest.approx(1.4 * 0.9 * WEIGHT_N, rel=0.1)


def turning_s(human, technique, **hand):
    """When a block that takes the tower along is at its farthest, and when it passed 1 mm."""
    engine = human(RIDDEN, hand=hand)
    track = Track(engine, RIDDEN, Position(2, 1))
    assert engine.pull(Position(2, 1), technique, False).gave_up
    times, shifts = track.read()
    return times[shifts[:, 1].argmax()], times[(shifts[:, 1] > 1).argmax()]


@pytest.mark.parametrize("reaction_s", [0.1, 0.21, 0.4])
def test_what_is_seen_is_answered_after_the_reaction_time(human, reaction_s):
    turned, passed = turning_s(human, Technique(speed_mm_s=40, give_up_mm=1), reaction_s=reaction_s)
    assert reaction_s <= turned - passed <= reaction_s + 0.08  # a finger takes time to turn back


def test_what_is_felt_is_answered_after_the_reflex_time(human):
    def hardest_s(reflex_s):
        """When the finger presses hardest on a block that will not move, as it turns back."""
        engine = human(tower_of("b", *["abc"] * 8), hand={"reflex_s": reflex_s})
        readings = engine.trace()
        # The nudge is not resisted with 0.18 N, but the stroke after it is.
        assert engine.pull(Position(1, 1), Technique(speed_mm_s=15, give_up_n=0.18), False).gave_up
        passed = next(reading for reading in readings if reading.force_n > 0.18)
        return max(readings, key=lambda reading: reading.force_n).time_s - passed.time_s

    for reflex_s in (0.15, 0.3):
        assert hardest_s(reflex_s) == pytest.approx(reflex_s, abs=0.04)


def test_feeling_before_committing_leaves_a_tight_block_where_it_was(human):
    engine = human(RIDDEN)
    before = engine.arrangement().centres_mm
    assert engine.pull(Position(2, 1), Technique(give_up_n=0.09), False).gave_up
    assert np.abs(engine.arrangement().centres_mm - before).max() < 0.1
    assert not human(THREE).pull(Position(3, 1), Technique(give_up_n=0.09), False).gave_up


@pytest.mark.parametrize("tap_hz", [3, 5])
def test_a_tapped_block_moves_in_bursts_at_the_tapping_rate(human, tap_hz):
    tower = tower_of(*["abc"] * 6)
    engine = human(tower, hand={"tap_hz": tap_hz})
    track = Track(engine, tower, Position(1, 1))
    assert not engine.pull(Position(1, 1), Technique("tap"), False).fell
    moving = track.speeds() > 30
    starts = track.read()[0][1:-1][moving[1:] & ~moving[:-1]]
    assert len(starts) > 4
    # Never faster, but a swing that the speed limit cuts short takes longer.
    assert 1 / tap_hz - 0.011 < np.median(np.diff(starts)) < 1.25 / tap_hz


@pytest.mark.parametrize("style", ["push", "tap", "slide", "swing"])
@pytest.mark.parametrize("position", [Position(1, 0), Position(2, 2)], ids=str)
def test_every_style_takes_a_side_block_clear(human, style, position):
    tower = tower_of(*["abc"] * 4)
    effect = human(tower, flawless=False).pull(position, Technique(style), False)
    assert not effect.fell
    assert effect.feel.moved_mm > (75 if style in ("push", "tap") else 25)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_loose_block_resists_with_its_own_friction_and_is_put_back(human, shortcuts, direction):
    engine = human(THREE, blocks={"height_sd_mm": 0.1}, shortcuts=shortcuts)
    before = engine.arrangement().centres_mm
    feel = engine.probe(Position(3, 0), Technique(direction=direction), False).feel
    assert feel.loose
    assert feel.resistance_n == pytest.approx(0.3 * WEIGHT_N, abs=0.009)  # 3 sd of the faintest
    assert np.abs(engine.arrangement().centres_mm - before).max() < 0.2


def test_a_force_is_felt_with_the_stated_error(human):
    engine = human(tower_of("b", *["abc"] * 8), hand={"force_sense": 0.2})
    effects = [engine.probe(Position(1, 1), PLAIN, False) for _ in range(40)]
    shares = [effect.feel.resistance_n / effect.force_n for effect in effects]
    assert np.std(shares) == pytest.approx(0.2, rel=0.3)


def test_a_pull_that_is_given_up_is_put_back(human, shortcuts):
    engine = human(RIDDEN, shortcuts=shortcuts)
    before = engine.arrangement().centres_mm
    effect = engine.pull(Position(2, 1), Technique(speed_mm_s=40, give_up_mm=1), False)
    assert effect.gave_up
    assert effect.feel.followed_mm > 2
    assert np.abs(engine.arrangement().centres_mm - before).max() < 1


def test_a_forced_pull_ends_even_if_the_tower_rides_on_the_block(human):
    assert human(tower_of("b", "abc")).pull(Position(1, 1), Technique(speed_mm_s=150), False).fell


def test_placings_scatter_by_the_stated_error_and_more_in_a_hurry(human):
    def misses_mm(speed_mm_s):
        for seed in range(16):
            engine = human(tower_of("abc", "abc"), seed=seed, hand={"place_mm": 1})
            engine.pull(Position(1, 0), Technique("slide"), False)
            aim = centre_of(engine, Position(2, 1))[:2]
            assert not engine.place(Position(3, 1), Technique(speed_mm_s=speed_mm_s)).fell
            yield centre_of(engine, Position(3, 1))[:2] - aim

    assert np.std(list(misses_mm(None))) == pytest.approx(1, rel=0.3)
    assert np.std(list(misses_mm(120))) == pytest.approx(2, rel=0.3)


def test_strokes_stray_by_the_stated_angle(human):
    def angle_deg(seed, aim_deg):
        tower = tower_of("abc", "a")
        engine = human(tower, seed=seed, hand={"aim_deg": aim_deg}, blocks={"friction": 0.05})
        track = Track(engine, tower, Position(2, 0))
        engine.pull(Position(2, 0), Technique("slide", speed_mm_s=140), False)
        x, y, _ = track.read()[1][-1]
        return np.degrees(np.arctan2(y, -x))

    assert abs(angle_deg(0, 0)) < 0.05
    assert np.std([angle_deg(seed, 2) for seed in range(24)]) == pytest.approx(2, rel=0.35)


def test_the_hand_trembles_at_8_to_12_hz(human):
    engine = human(THREE, hand={"tremor_mm": 0.3})
    track = Track(engine, THREE, Position(3, 0))
    engine.pull(Position(3, 0), Technique("slide", speed_mm_s=50), False)
    jolts = np.diff(track.speeds())
    strongest = np.abs(np.fft.rfft(jolts))[3:].argmax() + 3
    assert 7.5 < np.fft.rfftfreq(len(jolts), 0.01)[strongest] < 12.5


@pytest.mark.parametrize("two_handed", [False, True])
def test_straightening_squares_a_crooked_layer(human, two_handed):
    engine = human(tower_of(*["abc"] * 4))
    engine.pull(Position(1, 0), Technique("slide"), False)
    engine.place(Position(5, 1), Technique(offset_mm=8))
    below = centre_of(engine, Position(4, 1))[0]
    assert centre_of(engine, Position(5, 1))[0] - below == pytest.approx(8, abs=0.5)
    assert not engine.straighten(two_handed).fell
    assert centre_of(engine, Position(5, 1))[0] - below == pytest.approx(0, abs=0.5)


def test_a_block_goes_between_two_others(human):
    engine = human(tower_of("abc", "abc", "ac"), flawless=False)
    engine.pull(Position(1, 0), Technique("slide"), False)
    assert not engine.place(Position(3, 1), PLAIN).fell
    assert centre_of(engine, Position(3, 1))[2] == pytest.approx(37.5, abs=0.3)


@pytest.mark.parametrize("mass_g", [0.1, 1, 100])
def test_blocks_of_any_mass_are_handled(human, mass_g):
    engine = human(THREE, flawless=False, blocks={"mass_g": mass_g})
    assert not engine.probe(Position(1, 0), PLAIN, False).fell
    assert not engine.pull(Position(1, 0), Technique("slide"), False).fell
    assert not engine.place(Position(4, 1), PLAIN).fell


@pytest.mark.parametrize(("layers", "slots"), [(2, (1, 0, 2)), (3, (0, 1, 2)), (2, (2, 1, 0))])
def test_blocks_are_placed_in_their_slots(human, layers, slots):
    engine = human(tower_of("abc", "abc", *["abc"] * layers))
    for pulled, slot in zip(((1, 0), (1, 2), (2, 0)), slots, strict=True):
        engine.pull(Position(*pulled), Technique("slide"), False)
        assert not engine.place(Position(layers + 3, slot), PLAIN).fell
    for slot in range(3):
        across = (slot - 1) * 25.5
        x, y = (across, 0) if layers % 2 else (0, across)
        centre = centre_of(engine, Position(layers + 3, slot))
        assert centre[:2] == pytest.approx((x, y), abs=1.5)
        assert centre[2] == pytest.approx(15 * layers + 37.5, abs=0.1)


def test_a_block_is_carried_only_once_it_is_wholly_clear(human, monkeypatch):
    engine, gaps, carry = human(THREE), [], Scene.carry

    def checked(scene, block, *pose):
        gaps.append(scene.distance(block, set(range(9)) - {block}, 1.0))
        carry(scene, block, *pose)

    monkeypatch.setattr(Scene, "carry", checked)
    engine.pull(Position(2, 1), Technique(brace=True), False)
    assert len(gaps) == 1
    assert gaps[0] >= 0.2
