import numpy as np
import pytest

import stacko
from stacko.experiments.planning.plan import make_plan
from stacko.experiments.planning.request import read_request
from stacko.game.seeding import starting_tower
from stacko.physics.sim.timestep import solver_for_game


@pytest.mark.parametrize(
    "varied",
    [
        {"sweep": {"tower.layers": [6, 36]}},
        {"sweep": {"blocks.height_mm": [10, 50]}},
        {"sample": {"tower.layers": [6, 36]}},
    ],
)
def test_the_contacts_are_the_same_in_every_game(varied):
    def stiffness(scenario):
        tower = starting_tower(scenario, np.random.SeedSequence(0))
        return solver_for_game(tower, scenario.blocks, scenario.physics).contact_stiffness

    ((key, ends),) = next(iter(varied.values())).items()
    alone = [stiffness(stacko.load_scenario("jenga", {key: end})) for end in ends]
    assert alone[0] < alone[1]
    plan = make_plan(read_request("jenga", {}, **varied))
    held = [stiffness(scenario) for _, scenario in plan.extremes()]
    assert held == pytest.approx([alone[1]] * len(held))


def test_a_sweep_that_leaves_the_contacts_alone_sets_nothing():
    plan = make_plan(read_request("friction", {}))
    assert plan.held == {} and plan.points[0].scenario.blocks.give_um is None


@pytest.mark.parametrize(
    ("settings", "limit_s"),
    [
        ({}, 1800),
        ({"hand.max_speed_mm_s": 2000}, 1800),
        ({"hand.max_speed_mm_s": 10}, 1800 * 60),
        ({"physics.shortcuts": False}, 1800 * 10),
    ],
)
def test_a_slower_hand_has_more_time(settings, limit_s):
    plan = make_plan(read_request("classic", settings))
    assert plan.kind.time_limit_s(plan.points[0].scenario) == limit_s


@pytest.mark.parametrize(
    "settings",
    [
        {"players": "careful,cheat,random"},
        {"rules.edition": "die"},
        {"physics.engine": "pybullet", "players": "cheat,careful", "tower.layers": 3},
    ],
    ids=["ideal", "die", "pybullet"],
)
def test_a_stored_record_is_the_game_that_its_seed_plays(run, settings):
    results = run(games=1, settings=settings)
    record = results.record(0)
    assert record == stacko.play(record.scenario, seed=results.games["seed"][0])
    assert list(results.moves["move"]) == record.moves
    if record.scenario.physics.engine != "ideal":
        assert results.games["blocks_fallen"][0] == record.blocks_fallen
        assert record.standing and results.moves["disturbed_mm"][0] == record.log[0].disturbed_mm
