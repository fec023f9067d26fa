"""Games whose loss has a known reason."""

import json
from dataclasses import replace

import pytest
from PIL import Image

import stacko
from stacko import Technique
from stacko.errors import InputError
from stacko.explaining import Tried
from stacko.explaining.margins import last_loss

IDEAL = {"physics.engine": "ideal"}
ONE_SAFE_LAYER = "R1 R2 R3\nG1 G2 G3\n- B1 -"
NONE_SAFE = "R1 R2 R3\nG1 - G3\n- B1 -"


def lost(start, *moves, settings=()):
    settings = {"tower.start": start, "hand.model": "flick", **dict(settings)}
    with stacko.Game(stacko.load_scenario("classic", settings), seed=1) as game:
        for move in moves:
            game.step(*([move] if isinstance(move, str) else move))
    assert game.record().ending == "collapse"
    return game.record()


@pytest.fixture(scope="module")
def clumsy():
    return lost(ONE_SAFE_LAYER, "probe 2a", "pull 1b")


@pytest.mark.parametrize("settings", [IDEAL, {}], ids=["ideal", "simulated"])
def test_a_player_with_no_safe_block_was_trapped(settings):
    found = stacko.explain(lost(NONE_SAFE, "pull 2a", settings=settings))
    assert (found.verdict, found.fall_rate, found.number) == ("trapped", 1, 1)
    assert found.last.trials > 0
    assert {(str(way.move), way.fall_rate) for way in found.alternatives} == {
        ("pull 2c", 1),
        ("pull 1b", 1),
    }
    assert "no safe block was left" in str(found) and "chance" not in str(found)


def test_the_rules_can_set_the_trap():
    start = "R1 R2 R3\nG1 G2 Y3\nB4 B4 B4\n- Y1 -"
    found = stacko.explain(lost(start, "pull 3c", "place b", "pull 1b", settings=IDEAL))
    assert found.verdict == "trapped"
    assert "4 safe blocks remained, but the rules allowed none after seat 1" in str(found)


def test_a_player_who_passed_over_a_safe_block_was_clumsy(clumsy):
    told = []
    found = stacko.explain(clumsy, trials=2, on_progress=lambda share, words: told.append(share))
    assert (found.verdict, found.last.falls, found.last.trials) == ("clumsy", 2, 2)
    assert {str(way.move) for way in found.alternatives} == {"pull 2a", "pull 2b", "pull 2c"}
    assert found.alternatives[0].fall_rate == 0 and "may be chance" in str(found)
    assert told == sorted(told) and (told[0], told[-1]) == (0, 1)


def test_a_little_effort_leaves_ways_untried_and_says_so(clumsy, monkeypatch):
    monkeypatch.setattr("stacko.explaining.trials._WORK", 1)
    found = stacko.explain(clumsy)
    assert (found.last.trials, len(found.alternatives), found.untried) == (1, 1, 2)
    assert "no time for 2 other ways" in str(found)


def test_a_bad_placing_is_compared_with_the_other_slots():
    """Without 1a the tower leans almost off 1b, and a block on the downhill side tips it."""
    start = "- R1 -" + "\nY1 Y2 Y3" * 10
    tilted = IDEAL | {"table.tilt_deg": 9, "table.tilt_direction_deg": 270}
    found = stacko.explain(lost(start, "pull 1a", "place a", settings=tilted))
    assert found.verdict == "clumsy"
    assert [(str(way.move), way.fall_rate) for way in found.alternatives] == [("place c", 0)]


@pytest.mark.parametrize(
    ("last", "other", "verdict"),
    [
        (0, 0, "unlucky"),
        (2, 0, "unlucky"),
        (4, 3, "unlucky"),
        (4, 1, "clumsy"),
        (10, 0, "clumsy"),
        (5, 4, "trapped"),
        (10, 6, "trapped"),
        (10, 10, "trapped"),
    ],
)
def test_the_verdict_follows_from_the_two_rates(last, other, verdict):
    found = stacko.explain(lost(ONE_SAFE_LAYER, "pull 1b", settings=IDEAL))
    last, other = (Tried(found.last.move, Technique(), 10, falls) for falls in (last, other))
    assert replace(found, last=last, alternatives=(other,)).verdict == verdict


def test_the_margin_is_lost_at_the_move_after_which_it_never_comes_back():
    record = stacko.play("ideal", seed=1)
    margins = [12.0, 3.0, 12.0, 11.0, 5.0, 6.0] + [5.5] * (len(record.log) - 8)
    log = [entry._replace(margin_mm=mm) for entry, mm in zip(record.log, margins, strict=False)]
    loss = last_loss(37.5, replace(record, log=(*log, *record.log[-2:])))
    assert (loss.number, loss.before_mm, loss.after_mm) == (5, 11.0, 6.0)
    assert last_loss(37.5, replace(record, log=tuple(log[:4]))) is None


def test_a_tower_that_stands_has_nothing_to_explain(clumsy):
    with pytest.raises(InputError, match="no fall to explain: the game reached"):
        stacko.explain(stacko.play("ideal", seed=1, settings={"limits.max_blocks": 2}))
    with pytest.raises(InputError, match="no fall to explain: the tower stood"):
        stacko.explain(replace(clumsy, log=clumsy.log[:1], ending="stood"))
    with pytest.raises(InputError, match="trials must be from 1"):
        stacko.explain(clumsy, trials=0)


def test_the_command_gives_json_words_and_a_picture(cli, clumsy, tmp_path):
    clumsy.save(path := tmp_path / "game.json")
    ran = cli("explain", path, "--trials", 1, "--json", "--plot", tmp_path / "why.png")
    found = json.loads(ran.out)
    assert (found["move"], found["fall_rate"], found["verdict"]) == ("pull 1b", 1, "clumsy")
    assert {"move": "pull 2b", "fall_rate": 0} in [
        {key: way[key] for key in ("move", "fall_rate")} for way in found["alternatives"]
    ]
    assert "0%: going back" in ran.err and Image.open(tmp_path / "why.png").width > 500
    assert "Seat 1 (careful) was clumsy" in cli("explain", path, "--trials", 1).out
    assert stacko.explain(clumsy, trials=1)._repr_png_().startswith(b"\x89PNG")


def test_the_command_takes_a_game_of_an_experiment(cli, tmp_path):
    out = stacko.run("ideal", games=2, seed=1, workers=1, out=tmp_path / "x.sqlite")
    found = json.loads(cli("explain", out.path, "--game", 1, "--json").out)
    row = out.moves.query("game == 1 and fell").iloc[0]
    assert (found["move"], found["number"]) == (row["move"], row["number"])
    for flags, words in (([], "say which game"), (["--game", 1, "--plot", "x.doc"], ".png")):
        ran = cli("explain", out.path, *flags)
        assert ran.code == 2 and words in ran.err
