import pytest

import stacko
from stacko.errors import InputError
from stacko.experiments.planning.plan import make_plan
from stacko.experiments.planning.request import read_request

SIDE = {"pull.slot": "side"}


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
