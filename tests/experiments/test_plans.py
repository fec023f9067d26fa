import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stacko
from stacko.agents import Random, Safe
from stacko.errors import InputError
from stacko.experiments import dry_run, statistics
from stacko.experiments.planning.plan import make_plan
from stacko.experiments.planning.request import read_request
from stacko.experiments.planning.varied_keys import parse_sweeps
from stacko.game.seeding import starting_tower
from stacko.inputs.scenario_files import bundled_scenarios
from stacko.physics.sim.timestep import solver_for_game

MATCHING = {"rules.matching": [True, False]}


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


def test_setting_a_swept_key_holds_it(run):
    results = run("rule-options", games=1, settings={"rules.draw_two": "any"})
    assert results.by == ["rules.matching"]
    assert results.record(0).scenario.rules.draw_two == "any"


def test_a_swept_count_that_is_held_keeps_the_scenarios_agents(run):
    text = 'players = ["safe", "random"]\nphysics.engine = "ideal"\nsweep.players = [2, 3]'
    Path("mine.toml").write_text(text)
    held = run("mine.toml", games=1, settings={"players": 3})
    assert list(held.games["seating"]) == ["safe,random,safe"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("games = 5", r"games belongs in the \[experiment\] table"),
        ("[Sweep]\nplayers = [2, 3]", "did you mean sweep"),
        ("[experiments]\ngames = 5", "did you mean experiment"),
    ],
)
def test_a_misplaced_part_of_a_plan_is_named(run, text, words):
    Path("mine.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        run("mine.toml")


def test_players_replace_the_files_lineups_and_still_rotate(run):
    results = run(
        "tournament", games=1, players="safe,random", settings={"physics.engine": "ideal"}
    )
    assert list(results.games["seating"]) == ["safe,random", "random,safe"]


def test_a_scenario_object_keeps_every_setting(run):
    changes = {"tower.set": ["R1", "G2", "B3"] * 2, "tower.layers": 15}
    scenario = stacko.load_scenario("ideal", changes)
    assert run(scenario).record(0).scenario == scenario
    swept = run(scenario, games=1, sweep={"tower.layers": np.arange(4, 6)}, lineups=["safe,safe"])
    assert list(swept.games["start_height"]) == [4, 5]


@pytest.mark.parametrize(
    "key",
    [
        "blocks.friction=0.2,0.4",
        "blocks.mass_g=5,10",
        "blocks.height_sd_mm=0,0.1",
        "hand.tremor_mm=0,0.1",
        "hand.max_force_n=4,5",
        "hand.max_speed_mm_s=100,200",
        "physics.fidelity=standard,reference",
        "physics.shortcuts=true,false",
    ],
)
def test_a_sweep_that_the_engine_ignores_is_refused(cli, key):
    ran = cli("run", "ideal", "--sweep", key, "--out", "x.sqlite")
    assert ran.code == 2
    assert f"ignores {key.split('=')[0]}" in ran.err


SIDE = {"pull.slot": "side"}


@pytest.mark.parametrize(
    ("scenario", "settings", "key", "values", "words"),
    [
        ("single-pull", {}, "hand.place_mm", [0, 2], "a single pull ignores"),
        ("single-pull", SIDE, "pull.direction", [1, -1], "a slide ignores"),
        ("single-pull", {}, "pull.speed_mm_s", [300, 700, 900], "700 and 900 would play the same"),
        ("single-pull", {}, "pull.speed_mm_s", [600, 601], "hand.max_speed_mm_s, 600"),
        ("single-pull", {"pull.slot": "b"}, "pull.style", ["tap", "swing"], "is tapped"),
        ("single-pull", {}, "pull.slot", ["b", "centre"], "one slot"),
        ("die", {}, "rules.draw_two", ["chain", "any"], "the die edition ignores"),
        (
            "ideal",
            {"rules.matching": False},
            "rules.draw_two",
            ["chain", "any"],
            "without matching",
        ),
        ("ideal", {"rules.matching": False}, "rules.no_match", ["any", "lose"], "without matching"),
        ("ideal", {"tower.set": "R1 GS W " * 3}, "rules.draw_two", ["chain", "any"], "no Draw Two"),
        ("ideal", {}, "agents.notice_foul", [0, 1], "nobody fouls"),
    ],
)
def test_a_sweep_that_can_change_nothing_is_refused(scenario, settings, key, values, words):
    with pytest.raises(InputError, match=words):
        make_plan(read_request(scenario, settings, {key: values}))
    if scenario != "single-pull":  # and the games are indeed the same
        quick = settings | {"physics.engine": "ideal"}
        one, other = (stacko.play(scenario, seed=1, settings=quick | {key: v}) for v in values)
        assert one.moves == other.moves


@pytest.mark.parametrize(
    ("scenario", "settings", "sweep"),
    [
        ("classic", {"hand.model": "flick"}, {"hand.aim_deg": [0, 2]}),
        ("single-pull", {"pull.style": "slide"}, {"pull.direction": [1, -1]}),
        ("single-pull", SIDE | {"pull.style": "swing"}, {"pull.direction": [1, -1]}),
        ("single-pull", {}, {"pull.speed_mm_s": [700, 900], "hand.max_speed_mm_s": [600, 1000]}),
        (
            "ideal",
            {"tower.set": "R1 GS W " * 3, "players": 2},
            {"rules.draw_two": ["chain", "any"]},
        ),
    ],
)
def test_a_sweep_that_counts_at_some_points_is_accepted(scenario, settings, sweep):
    assert len(make_plan(read_request(scenario, settings, sweep)).points) == 2 ** len(sweep)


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
    ("arguments", "words"),
    [
        ("ideal --players human,safe", "human cannot play"),
        ("cards --players HUMAN,careful", "human cannot play"),
        ("ideal --players safe,carful", "did you mean careful"),
        ("ideal --players safe,trouble:Missing", "has no class Missing"),
        ("ideal --games 0", "games must be from 1"),
        ("ideal --workers 0", "workers must be from 1"),
        ("ideal --workers 2 --scheduler nowhere://", "not both"),
        ("ideal --scheduler nowhere://", "address is like"),
        ("ideal --scheduler=", "address is like"),
        ("ideal --seed -1", "a seed is a whole number"),
        ("ideal --time-limit nan", "time_limit_s"),
        ("ideal --sweep tower.layer=4,5", "did you mean tower.layers"),
        ("ideal --sweep tower.layers=4,4.0", "played twice"),
        ("ideal --sweep tower.layers=", "no values"),
        ("ideal --sweep tower.layers=4,,5", "a value is missing"),
        ("ideal --sweep tower.layers=4,500", "from 2 to 100"),
        ("ideal --sweep tower.layers=4,5 --set tower.layers=6", "both set and swept"),
        ("ideal --sweep players=safe,random", "counts, such as [2, 4], or whole line-ups"),
        ("ideal --sweep name=a,b", "cannot be swept"),
        ("ideal --sweep players=2,99999999999", "10"),
        ("ideal --set experiment.lineups=[1,2]", "list of line-ups"),
        ("ideal --set experiment.rotat=true", "did you mean experiment.rotate"),
        ("tournament --sweep players=2,3", "not as both"),
        ("classic --sweep hand.max_force_n=0.1,4", "max_force_n must be at least"),
        ("cards --sweep players=4,5 --set rules.partners=true", "even number"),
    ],
)
def test_bad_input_is_refused_before_any_file_is_made(cli, folder, arguments, words):
    ran = cli("run", "--games", 1, *arguments.split(), "--out", "x.sqlite")
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err
    assert not list(folder.glob("x.sqlite*"))


def test_a_huge_grid_is_refused_without_being_built(run):
    values = list(range(1, 1000))
    with pytest.raises(InputError, match="998,001 points"):
        run(sweep={"limits.free_moves": values, "limits.max_blocks": values})


@pytest.mark.parametrize("name", sorted(bundled_scenarios().keys() - {"solo"}))
def test_every_bundled_scenario_makes_a_plan_in_the_validated_range(name):
    plan = make_plan(read_request(name, {}))
    plan.check_players()
    assert plan.cautions == []


def test_a_dry_run_counts_and_writes_nothing(cli, folder):
    before = set(folder.iterdir())
    ran = cli("run", "rule-options", "--games", 7, "--dry-run", "--out", "x.sqlite")
    assert ran.code == 0
    assert "42 games" in ran.out
    assert "Estimated time: about" in ran.out
    assert set(folder.iterdir()) == before


def test_a_dry_run_says_that_its_games_failed(cli):
    ran = cli("run", "ideal", "--players", "trouble:Raises,safe", "--games", 1, "--dry-run")
    assert "1 of the 1 games timed failed" in ran.err
    assert "ValueError" in ran.err


def test_agents_from_python_are_copied_for_each_game(run):
    class Tires(Safe):
        pulls = 0

        def pull(self, observation):
            self.pulls += 1
            assert self.pulls <= observation.blocks_moved + 1
            return super().pull(observation)

    results = run(players=["mine", Random], agents={"mine": Tires()})
    assert set(results.games["seating"]) == {"mine,random"}
    assert set(results.games["ending"]) == {"collapse"}


def test_two_unlike_objects_cannot_share_a_name(run):
    class Bold(Safe):
        def __init__(self, nerve):
            self.nerve = nerve

    with pytest.raises(InputError, match="two different agents"):
        run(players=[Bold(1), Bold(2)])


def test_the_stored_command_plays_the_same_games(run, cli):
    results = run(
        out="first.sqlite",
        seed=None,
        lineups=[["safe", Random]],
        settings={"name": "it's 5", "rules.draw_two": "any"},
        sweep={"tower.set": [["R1", "G2", "W"] * 4, ["R1", "B1", "YS"] * 5]},
    )
    assert cli(*shlex.split(results.command)[1:-1], "again.sqlite", "--workers", 1).code == 0
    assert stacko.load("again.sqlite").games.equals(results.games)


def test_sweep_keys_need_no_quotes_in_a_file(run):
    text = 'physics.engine = "ideal"\n[sweep]\nrules.draw_two = ["Color", "any"]'
    Path("mine.toml").write_text(text)
    assert list(run("mine.toml", games=1).games["rules.draw_two"]) == ["colour", "any"]


@given(st.lists(st.integers() | st.floats(-9, 9) | st.sampled_from(["chain", "any"]), min_size=1))
def test_sweep_values_are_read_as_typed(values):
    assert parse_sweeps(["key=" + ", ".join(map(str, values))]) == {"key": values}


@given(st.text())
def test_any_sweep_text_is_read_or_refused(text):
    try:
        assert isinstance(parse_sweeps([f"key={text}"])["key"], list)
    except InputError as error:
        assert "key" in str(error)


def test_a_version_1_plan_runs(run):
    results = run(Path(__file__).parent.parent / "samples" / "experiment-v1.toml", games=None)
    assert len(results.games) == 2 * 2 * (2 + 3)  # trials, heights and seatings
    assert results.by == ["tower.layers", "blocks.gap_mm", "lineup"]


TYPED = "R1 R2 R3\nG1 G2 G3\nB1 B2 B3"


def test_none_can_be_the_baseline(run):
    results = run(sweep={"tower.start": [TYPED, None]})
    differences = statistics.paired_differences(results, baseline={"tower.start": None})
    assert list(differences["tower.start"]) == [TYPED.replace("\n", " / ")]


@pytest.mark.parametrize(
    "options",
    [
        {"sweep": {"tower.start": [None, TYPED]}},
        {"sweep": {"tower.start": [None]}},
        {"sweep": {"tower.start": [None], "tower.set": [["R1", "G2", "W"] * 4, None]}},
        {"settings": {"tower.start": None}},
    ],
)
def test_the_stored_command_can_unset_a_key(run, cli, options):
    Path("mine.toml").write_text(f'physics.engine = "ideal"\ntower.start = """{TYPED}"""')
    results = run("mine.toml", games=1, **options)
    assert 15 in list(results.games["start_height"])
    assert cli(*shlex.split(results.command)[1:-1], "again.sqlite", "--workers", 1).code == 0
    assert stacko.load("again.sqlite").games.equals(results.games)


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


@pytest.mark.parametrize(("limit_s", "fails"), [(0, False), (60, False), (0.1, True)])
def test_a_dry_run_fails_a_slow_game_only_if_the_run_would(cli, monkeypatch, limit_s, fails):
    monkeypatch.setattr(dry_run, "_LONGEST_GAME_S", 0.2)
    line = ("ideal", "--players", "trouble:Waits,safe", "--games", 1, "--time-limit", limit_s)
    ran = cli("run", *line, "--dry-run")
    assert ("failed" in ran.err) == fails
    assert ("Estimated time: over" in ran.out) == (not fails)
