from pathlib import Path

import pytest

import stacko
from stacko.errors import InputError
from stacko.experiments.planning.plan import make_plan
from stacko.experiments.planning.request import read_request
from stacko.inputs.scenario_files import bundled_scenarios

SAMPLES = Path(__file__).parents[2] / "samples"
MATCHING = {"rules.matching": [True, False]}
RANGES = {"tower.layers": [3, 6], "blocks.gap_mm": [1, 2]}


def test_a_key_that_measurements_replace_is_not_swept():
    with pytest.raises(InputError, match=r"height_sd_mm cannot be swept"):
        stacko.run("tolerance", settings={"blocks.measured": SAMPLES / "measured-blocks.csv"})


def test_a_trial_has_the_same_tower_at_every_point(run):
    results = run(games=3, sweep=MATCHING | {"players": [2, 3]})
    games = results.games
    assert list(games["game"]) == list(range(12))
    assert list(games["trial"]) == [0] * 4 + [1] * 4 + [2] * 4
    assert list(games["rules.matching"][:4]) == [True, True, False, False]
    assert list(games["seating"][:2]) == ["safe,safe", "safe,safe,safe"]
    towers = [str(results.record(game).tower) for game in range(12)]
    assert [len(set(towers[at : at + 4])) for at in (0, 4, 8)] == [1, 1, 1]
    assert len(set(towers)) == 3


def test_runs_with_neighbouring_seeds_share_no_game(run):
    assert not set(run(seed=1).games["seed"]) & set(run(seed=2).games["seed"])


@pytest.mark.parametrize(
    ("lineup", "seatings"),
    [
        ("safe,random,random", ["safe,random,random", "random,safe,random", "random,random,safe"]),
        ("safe,random,safe,random", ["safe,random,safe,random", "random,safe,random,safe"]),
        ("Safe,safe", ["safe,safe"]),
    ],
)
def test_a_lineup_is_turned_every_distinct_way(run, lineup, seatings):
    assert list(run(games=1, lineups=[lineup]).games["seating"]) == seatings


def test_a_huge_grid_is_refused_without_being_built(run):
    values = list(range(1, 1000))
    with pytest.raises(InputError, match="998,001 points"):
        run(sweep={"limits.free_moves": values, "limits.max_blocks": values})


@pytest.mark.parametrize("name", sorted(bundled_scenarios().keys() - {"solo"}))
def test_every_bundled_scenario_makes_a_plan_in_the_validated_range(name):
    plan = make_plan(read_request(name, {}))
    plan.check_players()
    assert plan.cautions == []


def test_a_key_that_is_ignored_among_others_is_named(run):
    (warning,) = run(sample=RANGES | {"blocks.friction": [0.2, 0.4]}).warnings
    assert warning == "blocks.friction is sampled, but the ideal engine ignores it"


def test_a_tilt_that_fells_the_tower_only_inside_its_range_of_directions_is_refused(run):
    """The tower leans 42 mm, over a base that reaches 38 mm to a side and 54 to a corner."""
    settings = {"tower.layers": 40, "table.tilt_deg": 8}
    with pytest.raises(InputError, match=r"at table.tilt_direction_deg = 90: .*does not stand"):
        run(settings=settings, sample={"table.tilt_direction_deg": [45, 225]})


def test_an_error_names_only_the_sampled_keys_that_cause_it(run):
    sample = {"hand.max_force_n": [0.2, 8], "hand.aim_deg": [1, 4], "hand.tap_hz": [4, 7]}
    with pytest.raises(InputError, match=r"at hand.max_force_n = 0.2: .* of hand.max_force_n with"):
        run("classic", sample=sample)
