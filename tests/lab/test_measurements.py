from math import atan, degrees, nan, tau

import numpy as np
import pytest

from stacko.errors import InputError
from stacko.lab import (
    bump,
    measurements,
    push,
    rest,
    shake,
    tilt,
    validate,
)
from stacko.lab.towers import late_tower, tower_of
from stacko.rules import Position
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement
from stacko.stability.arrangement import stacked

EQUAL = BlockSettings(height_sd_mm=0)
RAPIER = PhysicsSettings(engine="rapier")
WEIGHT_N = 0.010 * 9.81


def test_a_tower_that_falls_is_tried_again_on_the_same_contacts():
    """Statics lets it stand, but it buckles on contacts this soft."""
    slender = BlockSettings(give_um=10, length_mm=32, width_mm=10, height_mm=20)
    result = rest(tower_of(*"b" * 14, "abc", "ab", "abc", "ab"), 1, blocks=slender)
    assert (result.fell, result.tries) == (True, 3)


def test_a_shake_has_the_damping_of_the_blocks(monkeypatch):
    seen = []
    monkeypatch.setattr(
        measurements, "_shake_stage", lambda watch, *_: seen.append(watch.stack.scene.solver)
    )
    shake(tower_of("b"), amplitude_mm=1, blocks=BlockSettings(damping_ms=4))
    assert [solver.contact_damping / solver.contact_stiffness for solver in seen] == [0.004]


def test_the_measurements_run_on_rapier():
    column, options = tower_of(*"b" * 5), {"direction_deg": 90, "physics": RAPIER}
    rough = BlockSettings(height_sd_mm=0, friction=1.2)
    assert tilt(column, blocks=rough, **options).angle_deg == pytest.approx(18.43, rel=0.05)
    force_n = push(column, 3, blocks=rough, **options).force_n
    assert force_n == pytest.approx(5 * WEIGHT_N * 12.5 / 37.5, rel=0.05)
    assert shake(column, frequency_hz=1, amplitude_mm=150, blocks=rough, **options).fell
    assert not rest(column, 1, physics=RAPIER).fell


def test_a_late_tower_stays_put_at_a_games_step():
    result = rest(late_tower(np.random.default_rng(1), 35), 2, seed=1)
    assert not result.fell
    assert result.drift_mm < 0.1
    assert result.rate_hz == 2000


@pytest.mark.parametrize(
    "layers", [("a", "abc"), ("a", "b"), ("abc", "a", "abc"), ("abc", "", "abc"), ("", "b")]
)
def test_a_tower_that_cannot_stand_falls_however_short(layers):
    result = rest(tower_of(*layers), 1)
    assert result.fell
    assert result.fell_after_s < 1


def test_a_squat_tower_slides_at_the_angle_of_friction():
    result = tilt(tower_of("abc", "ac", "b"), blocks=BlockSettings(friction=0.2), seed=1)
    assert result.fell
    assert (result.slid, result.failed_layer) == (True, 1)
    assert result.angle_deg == pytest.approx(degrees(atan(0.2)), rel=0.02)


def test_a_tower_slides_whole_on_a_smooth_table():
    result = tilt(tower_of("b", "b"), table=TableSettings(friction=0.1))
    assert (result.slid, len(result.gave_way), result.blocks_fallen) == (True, 2, 0)
    assert result.angle_deg == pytest.approx(degrees(atan(0.1)), rel=0.02)


def test_on_a_rough_table_it_is_the_upper_block_that_slides():
    """Between two free blocks Bullet bounds friction by a square, which holds up to √2 as much."""
    result = tilt(tower_of("b", "b"), table=TableSettings(friction=0.8))
    assert (result.slid, result.gave_way, result.blocks_fallen) == (True, (Position(2, 1),), 1)
    assert degrees(atan(0.3)) < result.angle_deg < degrees(atan(0.3 * 2**0.5))


def test_a_column_tips_before_it_slides():
    result = tilt(tower_of(*"b" * 5), direction_deg=90, blocks=BlockSettings(friction=0.8))
    assert result.fell
    assert (result.slid, result.failed_layer, len(result.gave_way)) == (False, 1, 5)
    assert result.blocks_fallen in (3, 4)  # the bottom block cannot drop, and may catch the next
    assert result.angle_deg == pytest.approx(degrees(atan(12.5 / 37.5)), rel=0.05)


def test_a_push_near_the_top_slides_the_blocks_above_it():
    result = push(tower_of(*"b" * 5), 4, direction_deg=90, blocks=EQUAL)
    assert (result.fell, result.slid, result.failed_layer) == (True, True, 3)
    assert result.gave_way == (Position(4, 1), Position(5, 1))
    assert result.force_n == pytest.approx(0.3 * 2 * WEIGHT_N, rel=0.03)


def test_a_push_on_the_top_of_a_column_slides_off_that_one_block():
    result = push(tower_of(*"b" * 9), 9)
    assert (result.slid, result.failed_layer, result.blocks_fallen) == (True, 8, 1)
    assert result.gave_way == (Position(9, 1),)


def test_a_tower_that_is_pushed_along_the_table_slides_and_stands():
    result = push(tower_of("b", "b"), 1)
    assert (result.fell, result.slid, result.failed_layer) == (False, True, None)
    assert (result.blocks_fallen, len(result.gave_way)) == (0, 2)


def test_a_tower_tips_off_its_neck_and_leaves_what_is_below():
    rough = BlockSettings(friction=1.2)
    result = tilt(tower_of("ac", "ac", "b", "b", "b", "b"), direction_deg=90, blocks=rough)
    assert (result.slid, result.failed_layer, result.gave_way[0]) == (False, 2, Position(3, 1))


@pytest.mark.parametrize("engine", ["pybullet", "rapier"])
def test_a_leaning_layer_slides_early_by_its_lean(engine):
    """Layer 2 lies from the inner edge of a tall block down to the outer edge of a short one."""
    if engine == "rapier":
        pytest.importorskip("rapier3d")
    square = Arrangement.nominal(tower_of("ac", "ac", "b"))
    sizes = square.sizes_mm.copy()
    sizes[0, 2] = 16
    result = tilt(stacked(square, sizes), direction_deg=90, physics=PhysicsSettings(engine=engine))
    assert (result.slid, result.gave_way) == (True, (Position(3, 1),))
    assert result.lean_deg == pytest.approx(degrees(atan(1 / 50.5)), abs=0.05)
    slope_deg = result.angle_deg + result.lean_deg
    if engine == "rapier":
        assert slope_deg == pytest.approx(degrees(atan(0.3)), rel=0.02)
    else:  # between two free blocks its friction is bounded by a square, turned any way
        assert degrees(atan(0.3)) < slope_deg < degrees(atan(0.3 * 2**0.5))


def test_a_tower_that_cannot_stand_says_where_it_failed():
    tower = tower_of("ac", "ac", "a", "abc", "abc")
    for result in (tilt(tower), shake(tower), push(tower, 1), bump(tower)):
        assert (result.fell, result.slid, result.failed_layer) == (True, False, 3)


def test_a_push_on_rough_blocks_tips_the_column():
    rough = BlockSettings(height_sd_mm=0, friction=1.2)
    result = push(tower_of(*"b" * 5), 3, direction_deg=90, blocks=rough)
    assert (result.fell, result.slid, result.failed_layer) == (True, False, 1)
    assert result.force_n == pytest.approx(5 * WEIGHT_N * 12.5 / 37.5, rel=0.05)


@pytest.mark.parametrize(("share", "falls"), [(0.7, False), (1.5, True)])
def test_a_slow_shake_tips_a_column_beyond_its_static_limit(share, falls):
    amplitude_mm = share * (12.5 / 52.5) * 9810 / tau**2
    rough = BlockSettings(height_sd_mm=0, friction=0.8)
    column = tower_of(*"b" * 7)
    result = shake(
        column, frequency_hz=1, amplitude_mm=amplitude_mm, direction_deg=90, blocks=rough
    )
    assert (result.fell, result.blocks_fallen > 0, result.slid) == (falls, falls, False)
    assert result.failed_layer == (1 if falls else None)
    assert result.amplitude_mm == pytest.approx(amplitude_mm)


def test_a_rising_shake_reports_a_threshold_near_the_static_limit(monkeypatch):
    monkeypatch.setattr(measurements, "_GENTLEST_G", 0.16)  # the stages below only take time
    result = shake(tower_of(*"b" * 7), frequency_hz=1, direction_deg=90, blocks=EQUAL)
    assert result.fell
    assert 1 <= result.acceleration_g / (12.5 / 52.5) < 1.4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tower: rest(tower, -1), "time to simulate"),
        (lambda tower: rest(tower, nan), "time to simulate"),
        (lambda tower: rest(tower, physics=PhysicsSettings(engine="ideal")), "pybullet"),
        (lambda tower: validate(physics=PhysicsSettings(engine="ideal")), "pybullet or rapier"),
        (lambda tower: tilt(tower, direction_deg=nan), "direction_deg"),
        (lambda tower: tilt(tower, seed=-1), "seed"),
        (lambda tower: shake(tower, frequency_hz=0), "frequency_hz"),
        (lambda tower: shake(tower, amplitude_mm=1e6), "amplitude_mm"),
        (lambda tower: push(tower, 3), "layer.* from 1 to 2"),
        (lambda tower: bump(tower, -1), "distance_mm"),
        (lambda tower: bump(tower, nan), "distance_mm"),
        (lambda tower: bump(tower, "5"), "distance_mm must be a number"),
        (lambda tower: bump(tower, 50, 0.01), "distance_mm, in a stroke of 0.01 s,.* to 3.39"),
        (lambda tower: bump(tower, 1, 0), "seconds"),
        (lambda tower: bump(tower, 1, direction_deg=float("inf")), "direction_deg"),
        (lambda tower: bump(tower, physics=PhysicsSettings(engine="ideal")), "physics.engine"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(tower_of("abc", "b"))
