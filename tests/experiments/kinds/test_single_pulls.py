"""The experiment in which a game is one pull."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import stacko
from stacko.errors import InputError
from stacko.experiments import statistics
from stacko.experiments.kinds import single_pulls
from stacko.views.replay import Replay

WEIGHT_N = 0.01 * 9.81
SMALL = {"tower.layers": 4}
IDEAL = {"physics.engine": "ideal"}
COLUMN = "R1 R2 R3\nG1 G2 G3\nB1 - B3\nY1 Y2 -"  # 1b cannot be spared


@pytest.fixture
def pulls(run):
    return lambda settings, **options: run("single-pull", settings=settings, **options)


@pytest.fixture(scope="module")
def swept():
    sweep = {"pull.style": ["slide", "push"], "pull.slot": ["side", "centre"]}
    options = {"games": 2, "seed": 1, "workers": 1, "progress": False}
    return stacko.run("single-pull", settings=SMALL, sweep=sweep, **options)


def test_a_game_is_one_pull_of_the_kind_that_is_asked_for(swept):
    games = swept.games
    assert list(swept.moves.groupby("game")["move"].first()) == list("pull " + games["position"])
    assert games["position"].str.endswith("b").eq(games["pull.slot"] == "centre").all()
    assert list(games["style"][:4]) == ["slide", "tap", "push", "push"]
    assert games.groupby(["trial", "pull.slot"])["position"].nunique().eq(1).all()
    assert (games["blocks_above"] == 3 * (4 - games["position"].str[0].astype(int))).all()
    assert games["blocks_fallen"].notna().all() and not games["blocks_fallen"][~games["fell"]].any()
    assert [swept.record(game).ending for game in games["game"]] == list(games["ending"])


def test_the_forces_are_those_of_friction(pulls):
    """Nine blocks rest on a centre block that is taller than both of its neighbours."""
    rows = (f"{n}{s},{15.3 if (n, s) == (1, 'b') else 15}" for n in range(1, 5) for s in "abc")
    Path("set.csv").write_text("position,height_mm\n" + "\n".join(rows))
    settings = {"tower.layers": 4, "blocks.measured": "set.csv", "pull.layer": 1}
    gentle = {"pull.style": "push", "pull.speed_mm_s": 30, "pull.give_up_mm": 3, "hand.aim_deg": 0}
    games = pulls(settings | gentle, games=1, sweep={"pull.slot": ["a", "b"]}).games
    assert list(games["load_n"]) == pytest.approx([0, 9 * WEIGHT_N], abs=0.02)
    # The peak has the fingertip's first knock in it, as well as the friction under the block.
    assert 0.3 * WEIGHT_N <= games["peak_force_n"][0] < WEIGHT_N
    # What is above goes along with the block, so at first only its underside slides.
    assert 0.9 * 0.3 * 10 * WEIGHT_N < games["peak_force_n"][1] < 1.3 * 0.3 * 19 * WEIGHT_N
    assert games["followed_mm"][0] < 0.5 < games["followed_mm"][1]


def test_loose_and_tight_blocks_can_be_told_apart(pulls):
    settings = SMALL | {"pull.layer": 1, "pull.slot": "side"}
    games = pulls(settings, games=3, sweep={"pull.feel": ["loose", "tight"]}).games
    loads = games.groupby("pull.feel")["load_n"]
    assert loads.max()["loose"] < WEIGHT_N < loads.min()["tight"]


def test_a_stage_has_that_many_blocks_moved_to_the_top(pulls):
    results = pulls(IDEAL | {"pull.blocks_moved": 20})
    towers = {results.record(game).tower for game in range(4)}
    assert len(towers) == 4
    for tower in towers:
        assert sum(at.layer > 15 for at, _ in tower.items()) >= 14
        assert (len(list(tower.items())), tower.height) == (45, 22)


def test_the_ideal_engine_shares_the_load_evenly(pulls):
    games = pulls(IDEAL | SMALL | {"pull.layer": 1, "pull.slot": "b"}, games=1).games
    assert games["load_n"][0] == pytest.approx(9 / 3 * WEIGHT_N, rel=1e-3)


def test_starting_positions_are_refused_at_a_later_stage(pulls):
    """Otherwise only the towers that still had a block at 1a would be drawn."""
    Path("set.csv").write_text("height_mm,position\n15,1a\n" + "15,\n" * 14)
    settings = IDEAL | SMALL | {"blocks.measured": "set.csv"}
    with pytest.raises(InputError, match=r"position column .*pull.blocks_moved = 3"):
        pulls(settings, sweep={"pull.blocks_moved": [0, 3]})


def test_the_points_of_a_trial_share_one_settled_tower(pulls):
    single_pulls._settled.cache_clear()
    pulls(IDEAL, games=3, sweep={"pull.slot": ["a", "b", "c"]})
    assert single_pulls._settled.cache_info().misses == 3


def test_a_fall_is_counted_and_precision_is_of_its_chance(pulls, report):
    """On this slope the downhill block of layer 1 is fatal, and the uphill one is not."""
    slope = {"table.tilt_deg": 9, "table.tilt_direction_deg": 90, "pull.layer": 1}
    tall = {"tower.layers": 6, "blocks.height_mm": 42}  # 210 mm stand on layer 1, as usual
    sweep = {"pull.slot": ["a", "c"]}
    results = pulls(IDEAL | slope | tall, sweep=sweep, games=None, precision=0.1)
    assert results.planned == 2 * 100  # the fewest for a chance
    means = statistics.means(results)
    # Wilson's interval for 0 of n ends at 3.84 / (n + 3.84).
    assert (list(means["mean"]), means["high"][0]) == ([0, 1], pytest.approx(3.84 / 103.84, 1e-3))
    assert "raised the chance of a fall by 100.0 percentage points" in report(results, only=[])
    assert list(results.games["ending"][:2]) == ["stood", "collapse"]
    assert results.record(1).moves == ["pull 1c", "fall"]


def test_workers_and_resuming_change_nothing(pulls, swept, one_worker, execute):
    sweep = {"pull.style": ["slide", "push"], "pull.slot": ["side", "centre"]}
    execute(shutil.copy(swept.path, "x.sqlite"), "DELETE FROM games WHERE game >= 6")
    assert pulls(SMALL, sweep=sweep, games=2, out="x.sqlite", workers=2).games.equals(swept.games)
    with pytest.raises(InputError, match=r"pull\.direction: 1 in the file, -1 now"):
        pulls(SMALL | {"pull.direction": -1}, sweep=sweep, out="x.sqlite")


def test_the_report_has_the_chance_of_a_fall_and_the_forces(swept, report):
    text = report(swept)
    assert 'alt="Chance of a fall, with' in text
    assert "change in chance of a fall (percentage points)" in text
    assert "<h2>Forces</h2>" in text
    assert "Players:" not in text


def test_the_sample_of_this_format_opens_whole():
    results = stacko.load(Path(__file__).parents[2] / "samples/experiment-single-pull-v2.sqlite")
    assert (len(results.games), results.by) == (12, ["pull.speed_mm_s"])
    for game in results.games.itertuples():
        record = results.record(game.game)
        assert record.moves == [f"pull {game.position}", *["fall"] * bool(game.fell)]
        assert record.log[0].load_n == game.load_n


def test_a_pull_replays(swept):
    assert Replay(swept.record(5)).warning is None


def test_the_commands_run_and_export(cli):
    ideal = ("--set", "physics.engine=ideal", "--workers", 1)
    ran = cli("run", "single-pull", *ideal, "--games", 3, "--out", "x.sqlite", "--json")
    assert json.loads(ran.out)["conditions"][0]["fell"]["value"] == 0
    assert cli("export", "x.sqlite", "--to", "x.csv").code == 0
    assert {"fell", "load_n", "peak_force_n", "followed_mm"} <= set(pd.read_csv("x.csv"))
    assert cli("report", "x.sqlite", "--to", "x.html").code == 0
    assert "The chance of a fall was 0.0% (0.0% to 56.1%)" in Path("x.html").read_text()
    assert "stacko run" in cli("play", "single-pull").err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pull.layer": 15}, "no safe block in layer 15 is in reach"),
        ({"tower.start": COLUMN, "pull.layer": 1, "pull.slot": "b"}, "at slot b in layer 1"),
        ({"tower.layers": 3, "pull.blocks_moved": 40}, "no game lasts so long"),
        ({"pull.style": "yank"}, r"pull\.style"),
        ({"pull.speed": 100}, "speed_mm_s"),
        ({"players": "safe,safe"}, "no use for players"),
        ({"rules.edition": "die"}, "no use for rules"),
        (IDEAL | {"pull.feel": "tight"}, "no block is tight"),
        ({"hand.max_force_n": 0.1}, "max_force_n must be at least"),
        ({"experiment.precision": 5}, r"such as 0\.05"),
    ],
)
def test_a_pull_that_cannot_start_is_refused(pulls, settings, message):
    with pytest.raises(InputError, match=message):
        pulls(settings)


def test_a_speed_beyond_the_hands_is_warned_of(pulls):
    (warning,) = pulls(IDEAL | {"pull.speed_mm_s": 900}, games=1).warnings
    assert "made at 600" in warning
