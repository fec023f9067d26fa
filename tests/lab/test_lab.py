import json
from math import atan, degrees, nan, tau

import numpy as np
import pytest

from stacko.errors import InputError
from stacko.lab import push, rest, rocking, shake, shaking, tilt, validate, validation
from stacko.lab.bench import Bench
from stacko.lab.towers import late_tower, tower_of
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.settings import BlockSettings, PhysicsSettings

EQUAL = BlockSettings(height_sd_mm=0)
RAPIER = PhysicsSettings(engine="rapier")
WEIGHT_N = 0.010 * 9.81


def test_the_quick_validation_passes(cli):
    ran = cli("validate", "--quick", "--json")
    checks = json.loads(ran.out)["checks"]
    assert [check["name"] for check in checks if not check["passed"]] == []
    assert ran.code == 0
    for kind in (
        "drift",
        "support",
        "energy",
        "sliding",
        "tipping",
        "overhang",
        "pull force",
        "rocking",
    ):
        assert any(kind in check["name"] for check in checks)


@pytest.mark.parametrize("simulated", [1.2, nan])
def test_a_check_out_of_tolerance_fails_the_command(cli, monkeypatch, simulated):
    checks = [validation.Check("made to fail", "mm", 1.0, simulated, 0.1)]
    monkeypatch.setattr(validation, "run_checks", lambda quick, physics: checks)
    ran = cli("validate", "--json")
    assert ran.code == 1
    assert json.loads(ran.out)["passed"] is False


def test_validate_runs_on_the_engine_named(cli, monkeypatch):
    for kind in ("_resting", "_sliding", "_tipping", "_overhanging", "_pulling"):
        monkeypatch.setattr(validation, kind, tuple)
    ran = cli("validate", "--engine", "rapier", "--json")
    result, on_rapier = json.loads(ran.out), validate(physics=RAPIER)
    assert (ran.code, result["engine"]) == (0, "rapier")
    assert [check["simulated"] for check in result["checks"]] == [c.simulated for c in on_rapier]
    assert on_rapier != validate()


@pytest.mark.parametrize(("engine", "message"), [("ideal", "needs"), ("rapir", "did you mean")])
def test_validate_refuses_an_engine_that_it_cannot_check(cli, engine, message):
    ran = cli("validate", "--engine", engine)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_the_rocking_period_is_that_of_the_formula_worked_by_hand():
    """4 acosh(2) / sqrt(3 g / 4 R), for half the tipping angle and R = 38.24 mm."""
    assert rocking.expected_period_s(0) == pytest.approx(4 * 1.31696 / 13.871, rel=1e-4)


def test_a_trial_has_the_contacts_that_the_blocks_are_given():
    soft = BlockSettings(height_sd_mm=0, give_um=10)
    with Bench(tower_of("b"), soft, None, 0, 0.008).settled() as (stack, _):
        sunk_um = 1000 * (7.5 - stack.centres()[0, 2] / MM)
        assert sum(c.force for c in stack.scene.contacts(0)) == pytest.approx(GRAVITY)
    assert sunk_um == pytest.approx(10 / 4, rel=0.05)


def test_a_tower_that_falls_is_tried_again_on_the_same_contacts():
    """Statics lets it stand, but it buckles on contacts this soft."""
    result = rest(
        tower_of(*"b" * 26, "abc", "ab", "abc", "ab"), 1, blocks=BlockSettings(give_um=10)
    )
    assert (result.fell, result.tries) == (True, 3)


def test_a_shake_has_the_damping_of_the_blocks(monkeypatch):
    seen = []
    monkeypatch.setattr(shaking, "_shake_stage", lambda stack, *_: seen.append(stack.scene.solver))
    shake(tower_of("b"), amplitude_mm=1, blocks=BlockSettings(damping_ms=4))
    assert [solver.contact_damping / solver.contact_stiffness for solver in seen] == [0.004]


def test_the_trials_run_on_rapier():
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
    assert result.slid
    assert result.angle_deg == pytest.approx(degrees(atan(0.2)), rel=0.02)


def test_a_column_tips_before_it_slides():
    result = tilt(tower_of(*"b" * 5), direction_deg=90, blocks=BlockSettings(friction=0.8))
    assert result.fell
    assert not result.slid
    assert result.angle_deg == pytest.approx(degrees(atan(12.5 / 37.5)), rel=0.05)


def test_a_push_near_the_top_slides_the_blocks_above_it():
    result = push(tower_of(*"b" * 5), 4, direction_deg=90, blocks=EQUAL)
    assert result.fell
    assert result.force_n == pytest.approx(0.3 * 2 * WEIGHT_N, rel=0.03)


def test_a_push_on_rough_blocks_tips_the_column():
    rough = BlockSettings(height_sd_mm=0, friction=1.2)
    result = push(tower_of(*"b" * 5), 3, direction_deg=90, blocks=rough)
    assert result.fell
    assert result.force_n == pytest.approx(5 * WEIGHT_N * 12.5 / 37.5, rel=0.05)


@pytest.mark.parametrize(("share", "falls"), [(0.7, False), (1.5, True)])
def test_a_slow_shake_tips_a_column_beyond_its_static_limit(share, falls):
    amplitude_mm = share * (12.5 / 52.5) * 9810 / tau**2
    rough = BlockSettings(height_sd_mm=0, friction=0.8)
    column = tower_of(*"b" * 7)
    result = shake(
        column, frequency_hz=1, amplitude_mm=amplitude_mm, direction_deg=90, blocks=rough
    )
    assert result.fell == falls
    assert result.amplitude_mm == pytest.approx(amplitude_mm)


def test_a_rising_shake_reports_a_threshold_near_the_static_limit():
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
        (lambda tower: tilt(tower, direction_deg=nan), "direction"),
        (lambda tower: shake(tower, frequency_hz=0), "frequency"),
        (lambda tower: shake(tower, amplitude_mm=1e6), "amplitude"),
        (lambda tower: push(tower, 3), "from 1 to 2"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(tower_of("abc", "b"))
