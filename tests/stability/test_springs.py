"""Blocks on contact springs: their forces, their likely loads and their sway."""

from dataclasses import replace
from math import sqrt, tau

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import nnls

import stacko
from stacko import Position
from stacko.settings import BlockSettings, TableSettings
from stacko.stability import Arrangement, analyse, springs
from stacko.stability.springs import least_energy_forces

WEIGHT_N = 0.010 * 9.81
EQUAL = BlockSettings(height_sd_mm=0)


@pytest.mark.parametrize("seed", range(20))
def test_the_forces_are_those_of_dense_least_squares(seed):
    rng, firmness = np.random.default_rng(seed), 1e4
    balance = rng.normal(size=(9, 20))
    wanted = balance @ rng.normal(size=20).clip(min=0)
    gaps = rng.uniform(0, seed % 3, (2, 20))
    found = least_energy_forces(sparse.csr_array(balance.T), np.ones(20), gaps, wanted)
    matrix = np.vstack([firmness * balance, np.eye(20)])
    for forces, own_gaps in zip(found, gaps, strict=True):
        expected, _ = nnls(matrix, np.concatenate([firmness * wanted, -own_gaps]))
        assert (expected == 0).any()
        assert forces == pytest.approx(expected, abs=1e-5)


def test_each_joint_of_the_tallest_tower_bears_what_is_above_it():
    settings = {"tower.layers": 100, "rules.matching": False}
    game = stacko.Game(stacko.load_scenario("ideal", settings), seed=1)
    for move in ("pull 40a", "place b"):
        game.step(move)
    contacts = game.contacts()
    borne = contacts.groupby(contacts["upper"].str[:-1].astype(int))["normal_n"].sum()
    above = [sum(at.layer >= layer for at, _ in game.tower.items()) for layer in range(1, 102)]
    assert list(borne / game.scenario.blocks.weight_n) == pytest.approx(above, rel=1e-2)


@pytest.mark.parametrize(
    ("heights_mm", "shares"),
    [
        ((15, 15.2, 15), (0, 1, 0)),
        ((15.2, 15, 15.2), (0.5, 0, 0.5)),
        ((15.3, 15.2, 14.7), (12.5 / 25.5, 13 / 25.5, 0)),  # on edges 13 mm and 12.5 mm out
    ],
)
def test_known_heights_give_the_actual_loads(build, heights_mm, shares):
    square = build.square("abc abc")
    sizes = square.sizes_mm.copy()
    sizes[:3, 2] = heights_mm
    loads = analyse(replace(square, sizes_mm=sizes)).loads
    for slot, share in enumerate(shares):
        load = loads[Position(1, slot)]
        assert load.likely_n == pytest.approx(3 * WEIGHT_N * share, abs=1e-6)
        assert load.loose_chance == (share == 0)


def test_on_rigid_contacts_the_chances_are_those_of_three_random_heights(build):
    """The centre is loose below the line between the sides, which is half of the time.

    A side is loose when it is lower than a centre that is above that line. Two differences of
    normal heights, b - a and 2b - a - c, are both positive with a chance of 5 in 12.
    """
    loads = analyse(build.tower("abc " * 6), blocks=BlockSettings(give_um=0.02)).loads
    for layer in (1, 2, 3):
        chances = [loads[Position(layer, slot)].loose_chance for slot in range(3)]
        assert chances == pytest.approx([5 / 12, 1 / 2, 5 / 12], abs=0.04)


@pytest.mark.parametrize("seed", range(6))
def test_likely_loads_are_in_their_ranges_and_add_up_to_the_weight_above(build, seed):
    rng = np.random.default_rng(seed)
    shapes = " ".join(rng.choice(["abc", "abc", "a-c", "-b-", "ab-", "-bc"], 7))
    analysis = analyse(build.untidy(shapes, seed, 0.5, 0.03) if seed % 2 else build.tower(shapes))
    assert analysis.stands
    for at, load in analysis.loads.items():
        assert load.least_n - 1e-5 <= load.likely_n <= load.greatest_n + 1e-5
        borne = sum(one.likely_n for to, one in analysis.loads.items() if to.layer == at.layer)
        assert borne == pytest.approx(WEIGHT_N * sum(to.layer > at.layer for to in analysis.loads))


def test_equal_blocks_are_all_tight_but_for_the_top(build):
    loads = analyse(build.tower("abc " * 4), blocks=EQUAL).loads
    assert [load.loose_chance for load in loads.values()] == [0] * 9 + [1] * 3


def test_a_measured_block_with_a_place_of_its_own_keeps_it(build):
    measured = {"height_mm": [15, 15.3, 15, 15, 15.1, 14.9], "position": ["", "1b", "", "", "", ""]}
    loads = analyse(build.tower("abc abc"), blocks=BlockSettings(measured=measured)).loads
    assert [loads[Position(1, slot)].loose_chance for slot in range(3)] == [1, 0, 1]


@pytest.mark.parametrize("engine", ["pybullet", "ideal"])
def test_the_loads_of_true_poses_are_those_of_the_games_contacts(engine):
    scenario = stacko.load_scenario("classic", {"tower.layers": 7, "physics.engine": engine})
    with stacko.Game(scenario, seed=1) as game:
        on = game.contacts().groupby("lower")["normal_n"].sum()
        loads = analyse(game.arrangement()).loads
    errors = [abs(load.likely_n - on.get(str(at), 0)) for at, load in loads.items()]
    assert np.mean(errors) < 0.25 * WEIGHT_N


def test_one_block_rolls_on_its_four_springs(build):
    """About its underside: a moment of k w² less its weight's, against its inertia."""
    stiffness = 9810 * (25**2 / 0.002 - 7.5)
    inertia = (25**2 + 15**2) / 12 + 7.5**2
    found = analyse(build.square("-b-", give_um=2)).frequency_hz
    assert found == pytest.approx(sqrt(stiffness / inertia) / tau, rel=1e-6)


def test_a_column_stops_swaying_where_its_weight_buckles_it(build):
    """Greenhill's load, 7.837 EI / L², with EI = k w² h and L = (n + 1/2) h."""
    layers = 40
    buckling_um = 1000 * 7.837 * 25**2 / (15 * (layers + 0.5) ** 3)
    below, above = (
        analyse(build.square("-b- " * layers, give_um=share * buckling_um)).frequency_hz
        for share in (0.95, 1.05)
    )
    assert below > 0 == above


def test_a_typed_tower_sways_as_the_blocks_that_its_seed_draws(build):
    tower = build.tower("abc " * 8)
    first, again, other = (analyse(tower, seed=seed).frequency_hz for seed in (1, 1, 2))
    equal = analyse(tower, blocks=EQUAL).frequency_hz
    assert first == again != other
    assert max(first, other) < equal  # loose blocks add no stiffness
    assert equal == pytest.approx(analyse(Arrangement.nominal(tower)).frequency_hz)


def test_a_tower_that_does_not_stand_has_no_frequency(build):
    assert analyse(build.tower("abc a-- abc")).frequency_hz == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_knife_edge_has_loads_and_no_frequency(build, seed):
    blocks = BlockSettings(width_mm=20, length_mm=70, gap_mm=5, mass_sd_g=seed / 10)
    edge = analyse(build.tower("-b- -b- ab- -b- a--"), blocks=blocks, seed=seed)
    assert edge.loads[Position(1, 1)].likely_n == pytest.approx(5 * WEIGHT_N)
    assert edge.frequency_hz == 0 or seed  # other masses may tip it either way


def test_a_tilted_table_unloads_the_uphill_side(build):
    table = TableSettings(tilt_deg=10, tilt_direction_deg=90)
    loads = analyse(build.tower("abc " * 12), table=table).loads
    assert loads[Position(1, 0)].loose_chance > loads[Position(1, 2)].loose_chance + 0.3


def test_plain_steps_alone_reach_the_same_forces(build, monkeypatch):
    """They take over in the rare tower where the corrected steps do not settle."""
    arrangement = build.untidy("abc ab- abc a-c abc", 1, 0.5, 0.03)
    corrected = springs.Springs(arrangement).forces()
    monkeypatch.setattr(springs, "_CORRECTED_STEPS", 0)
    assert springs.Springs(arrangement).forces() == pytest.approx(corrected, abs=1e-4)
