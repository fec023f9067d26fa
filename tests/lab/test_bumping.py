from math import atan, sqrt, tau

import numpy as np
import pytest

from stacko.lab import bump
from stacko.lab.bumping import fitted
from stacko.lab.closed_forms import column_hz
from stacko.lab.towers import tower_of
from stacko.settings import BlockSettings
from stacko.stability import analyse

G_MM_S2 = 9810
EQUAL = BlockSettings(height_sd_mm=0)
ROUGH = BlockSettings(height_sd_mm=0, friction=1.5)


def table_acceleration(times, distance_mm, seconds):
    share = np.clip(times / seconds, 0, 1)
    return distance_mm / seconds**2 * (60 * share - 180 * share**2 + 120 * share**3)


@pytest.mark.parametrize("distance_mm", [4, 10, 40])
def test_a_block_slips_on_the_table_as_coulombs_law_says(distance_mm):
    """Below 5.1 mm the stroke needs less than the friction, and the block goes with the table."""
    dt, speed, slips = 1e-5, 0.0, [0.0]
    for push in table_acceleration(np.arange(0, 0.4, dt), distance_mm, 0.1):
        speed -= push * dt
        speed -= np.sign(speed) * min(abs(speed), 0.3 * G_MM_S2 * dt)
        slips.append(slips[-1] + speed * dt)
    result = bump(tower_of("b"), distance_mm, direction_deg=0)
    assert result.trace["sway_mm"].iloc[-1] == pytest.approx(slips[-1], rel=0.03, abs=0.05)
    assert result.sway_mm == pytest.approx(np.abs(slips).max(), rel=0.03, abs=0.05)
    assert result.trace["table_mm"].iloc[[0, 10, -1]].tolist() == pytest.approx(
        [0, distance_mm / 2, distance_mm]
    )
    assert (result.fell, result.failed_layer, result.blocks_fallen) == (False, None, 0)
    assert (result.frequency_hz, result.damping) == (None, None)  # one contact is overdamped


def test_a_column_rings_as_a_beam_with_the_damping_of_its_contacts():
    result = bump(tower_of(*"b" * 16), 0.5, blocks=EQUAL)
    assert result.frequency_hz == pytest.approx(column_hz(16), rel=0.05)
    assert result.damping == pytest.approx(0.004 * tau * column_hz(16), rel=0.15)
    sway = result.trace.set_index("time_s")["sway_mm"]
    assert sway[0.02:0.03].max() < 0  # the top is left behind
    assert abs(sway.iloc[-1]) < 0.01 * result.sway_mm


def test_uneven_blocks_ring_as_statics_says_for_the_same_seed():
    tower = tower_of("abc", "b", "ab", "b", "abc", "b", "bc", "b", "b", "abc", "b", "b", "abc")
    found = bump(tower, 0, seed=2).frequency_hz
    assert found == pytest.approx(analyse(tower, seed=2).frequency_hz, rel=0.1)


def rocks_over(distance_mm, seconds, half_width=12.5, half_height=52.5):
    """Housner's slender block, which rocks on its edges and does not slide."""
    tipping, dt = atan(half_width / half_height), 1e-4
    rate = 3 / (4 * sqrt(half_width**2 + half_height**2))
    lean = spin = 0.0
    for push in table_acceleration(np.arange(0, seconds + 1, dt), distance_mm, seconds):
        if lean == 0 and abs(push) < G_MM_S2 * np.tan(tipping):
            continue
        side = np.sign(lean) or -np.sign(push)
        angle = side * tipping - lean
        spin -= rate * (G_MM_S2 * np.sin(angle) + push * np.cos(angle)) * dt
        lean += spin * dt
        if lean * side < 0:
            spin *= 1 - 1.5 * np.sin(tipping) ** 2
        if abs(lean) > 1:
            return True
    return False


def test_the_least_bump_is_that_of_a_rocking_block_and_gives_the_same_again():
    column, options = tower_of(*"b" * 7), {"seconds": 0.5, "direction_deg": 90, "blocks": ROUGH}
    least = bump(column, **options)
    assert (least.fell, least.slid, least.failed_layer) == (True, False, 1)
    assert rocks_over(1.1 * least.distance_mm, 0.5)
    assert not rocks_over(least.distance_mm / 1.15, 0.5)
    again = bump(column, least.distance_mm, **options)
    assert again.trace.equals(least.trace) and again.blocks_fallen == least.blocks_fallen > 0
    assert not bump(column, least.distance_mm / 1.06, **options).fell


def test_the_search_gives_up_on_a_tower_that_only_slides_along_the_table():
    result = bump(tower_of("b"))
    assert (result.fell, result.acceleration_g) == (False, pytest.approx(4))


@pytest.mark.parametrize("seed", range(10))
def test_the_fit_finds_a_known_oscillator_through_creep_and_noise(seed):
    rng = np.random.default_rng(seed)
    hz, damping = rng.uniform(1, 30), rng.uniform(0.02, 0.6)
    times = np.arange(80) / (40 * hz)
    phase = tau * hz * times
    sways = np.exp(-damping * phase) * np.cos(sqrt(1 - damping**2) * phase + rng.uniform(0, 1))
    found = fitted(5 + sways + 0.01 * phase + rng.normal(0, 1e-3, 80), times[1])
    assert found == pytest.approx((hz, damping), rel=0.03)


def test_a_sway_that_only_creeps_back_has_no_frequency():
    times = np.linspace(0, 1, 80)
    assert fitted(np.exp(-3 * times) - 0.2 * np.exp(-15 * times), times[1]) == (None, None)
    assert fitted(np.ones(80), 0.01) == (None, None)


def test_a_squat_tower_is_too_damped_to_ring():
    tower = tower_of("abc", "abc", "abc")
    assert 0.004 * tau * analyse(tower).frequency_hz > 2  # twice critical damping
    assert bump(tower, 0).frequency_hz is None
