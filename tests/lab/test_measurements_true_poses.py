"""The lab's measurements on blocks as they really lie."""

import json
from dataclasses import replace
from math import atan2, degrees

import pytest

import stacko
from stacko import Position, lab
from stacko.errors import InputError
from stacko.lab.towers import tower_of
from stacko.settings import BlockSettings
from stacko.stability import Arrangement


def with_top_shifted(mm):
    """Two full layers, each 15 mm high, on one block that is 25 mm wide along y."""
    square = Arrangement.nominal(tower_of("b", "abc", "abc"), BlockSettings(friction=1))
    centres = square.centres_mm.copy()
    centres[1:, 1] += mm
    return replace(square, centres_mm=centres)


def test_a_shifted_top_tips_at_the_angle_of_its_own_margin():
    found = lab.tilt(with_top_shifted(10), direction_deg=90)
    centre_y, centre_z = 6 * 10 / 7, (7.5 + 3 * 22.5 + 3 * 37.5) / 7  # all seven tip together
    assert found.angle_deg == pytest.approx(degrees(atan2(12.5 - centre_y, centre_z)), rel=0.05)


def test_a_shifted_top_is_pushed_over_by_the_force_of_its_own_margin():
    poses = with_top_shifted(10)
    expected_n = 6 * poses.settings.weight_n * (12.5 - 10) / 22.5
    assert lab.push(poses, 3, direction_deg=90).force_n == pytest.approx(expected_n, rel=0.1)


def test_poses_that_fall_untouched_can_be_watched_but_not_measured():
    poses = with_top_shifted(15)
    assert lab.rest(poses, 0.1).fell
    for measure in (lab.tilt, lab.shake, lambda poses: lab.push(poses, 2)):
        with pytest.raises(InputError, match=r"cannot start.*at layer 1"):
            measure(poses)


def test_the_tower_of_a_game_rests_until_its_support_is_taken(cli, tmp_path):
    settings = {"tower.start": "R1 G1 B1\nR2 G2 B2\nR3 - B3\nR4 G4 B4"}
    with stacko.Game(stacko.load_scenario("classic", settings), seed=1) as game:
        poses = game.arrangement()
    found = lab.rest(poses, 0.2)
    assert not found.fell and found.drift_mm < 0.01 and found.lean_mm < 0.05
    assert lab.rest(poses.without(Position(2, 0)), 0.2).fell
    with pytest.raises(InputError, match="its own blocks"):
        lab.rest(poses, blocks=BlockSettings())
    game.record().save(tmp_path / "game.json")
    ran = cli("stability", tmp_path / "game.json", "--simulate", 0.2, "--json")
    assert json.loads(ran.out)["lean_mm"] == pytest.approx(found.lean_mm, abs=0.05)
