import json

import pytest

import stacko
from stacko.errors import SolverError
from stacko.physics.ideal import IdealEngine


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
        ("ideal --sweep tower.layers=4 --sweep tower.layers=5", "twice; list its values once"),
        ("ideal --sample tower.layers=4:5 --sample tower.layers=5:6", "twice"),
        ("ideal --sample tower.layers=9", "LOW:HIGH"),
        ("ideal --sample tower.layers=9:4", "low end first"),
        ("ideal --sample tower.layers=4:4", "set the key"),
        ("ideal --sample tower.layers=4:nan", "two numbers"),
        ("ideal --sample tower.layers=4.5:9", "whole number"),
        ("ideal --sample tower.layers=4:101", "from 2 to 100"),
        ("ideal --sample tower.layer=4:9", "did you mean tower.layers"),
        ("ideal --sample rules.matching=0:1", "not a number"),
        ("ideal --sample players=2:4", "sweep it"),
        ("ideal --sample tower.layers=4:9 --set tower.layers=5", "both set and sampled"),
        ("ideal --sample tower.layers=4:9 --sweep tower.layers=5,6", "both swept and sampled"),
        ("ideal --sample blocks.friction=0.2:0.4", "the ideal engine ignores"),
        ("ideal --sample blocks.length_mm=70:80 --sample blocks.width_mm=22:26", "must span"),
        ("classic --sample blocks.friction=0.1:0.6 --sample table.tilt_deg=0:8", "slide off"),
        ("classic --sample hand.max_force_n=0.1:4", "max_force_n must be at least"),
        ("single-pull --sample pull.direction=-1:1", "pull.direction cannot be 0"),
        ("single-pull --sample pull.speed_mm_s=100:900", "cannot reach 900"),
    ],
)
def test_bad_input_is_refused_before_any_file_is_made(cli, folder, arguments, words):
    ran = cli("run", "--games", 1, *arguments.split(), "--out", "x.sqlite")
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err
    assert not list(folder.glob("x.sqlite*"))


def test_an_agent_that_raises_is_stored_with_its_moves(cli, folder):
    players = ("--players", "trouble:Raises,trouble:Prints", "--sweep", "limits.max_blocks=3,99")
    ran = cli("run", "ideal", *players, "--games", 2, "--out", "x.sqlite", "--workers", 1, "--json")
    assert ran.code == 0
    assert json.loads(ran.out)["endings"] == {"limit": 2, "agent_error": 2}
    assert "2 of the games ended in agent_error" in ran.err
    results = stacko.load("x.sqlite")
    assert "ValueError" in results.games["error"][1]
    assert results.record(1).ending == "unfinished"
    assert results.record(1).blocks_moved >= 6


def test_a_solver_failure_is_no_collapse(cli, folder, monkeypatch):
    def blow_up(*arguments):
        raise SolverError("the step blew up")

    monkeypatch.setattr(IdealEngine, "place", blow_up)
    ran = cli("run", "ideal", "--games", 2, "--out", "x.sqlite", "--workers", 1)
    assert ran.code == 1
    assert "every game failed" in ran.err
    games = stacko.load("x.sqlite").games
    assert list(games["ending"]) == ["solver_error"] * 2
    assert games["toppler"].isna().all()
