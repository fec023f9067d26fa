"""Games whose loss has a known reason."""

from dataclasses import replace
from pathlib import Path

import pytest

import stacko
from stacko import Technique
from stacko.errors import InputError
from stacko.explaining import Tried
from stacko.explaining.investigation import last_loss
from stacko.game.falls import reason_in_words
from stacko.views import Replay
from stacko.views.move_words import result_in_words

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
    assert found.reason == found.record.reason == "no_support"
    assert "just one side block" in found.sentences[0] and "plan ahead" in found.sentences[1]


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
    assert "last block of its layer" in found.sentences[0]
    assert "both side blocks: here, G" in found.sentences[1]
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
    assert found.reason == "off_balance" and found.sentences[1].endswith("here, slot c.")


@pytest.fixture(scope="module")
def dragged():
    """The sides of layer 1 are lower than its centre, which so carries all the rest."""
    measured = {"height_mm": [14.5, 15.5, 14.5, *[15] * 6]}
    measured["position"] = [f"{layer}{slot}" for layer in "123" for slot in "abc"]
    slowly = Technique("push", speed_mm_s=60)
    settings = {"blocks.measured": measured}
    return lost("R1 R2 R3\nG1 G2 G3\nB1 B2 B3", ("pull 1b", slowly), settings=settings)


def test_a_slow_pull_of_a_tight_block_is_told_alike_everywhere(dragged, monkeypatch):
    monkeypatch.setattr("stacko.explaining.trials._WORK", 1)
    found = stacko.explain(dragged)
    cause = "The block was tight, and the slow pull dragged the layers above along."
    assert (found.to_dict()["reason"], found.sentences[0]) == ("dragged", cause)
    assert result_in_words(dragged).startswith(cause)
    assert Replay(dragged)._timeline.why.startswith(cause)
    assert not any(unit in " ".join(found.summary) for unit in (" N.", " mm", "trial"))


def test_a_record_with_no_reason_gets_one_from_the_move_made_again(dragged, monkeypatch):
    monkeypatch.setattr("stacko.explaining.trials._WORK", 1)
    log = tuple(entry._replace(reason=None, feel=None) for entry in dragged.log)
    found = stacko.explain(replace(dragged, log=log))
    assert found.reason == "dragged" and "inferred from those trials" in str(found)


@pytest.mark.parametrize("move", ["pull 1b", "probe 1b", "place a", "straighten"])
def test_each_reason_has_a_sentence_of_its_own_for_each_move(clumsy, move):
    move = stacko.Move.parse(move)
    record = replace(clumsy, log=(clumsy.log[-2]._replace(move=move, asked=move),))
    reasons = ["knocked", "off_balance", *["dragged", "swayed"] * bool(move.position)]
    assert len({reason_in_words(record, reason) for reason in reasons}) == len(reasons)


def test_a_record_of_the_first_release_is_explained_from_statics():
    record = stacko.load_record(Path(__file__).parents[1] / "samples" / "record-v2.json")
    assert (record.reason, record.cause) == (None, "no_safe_block")
    assert stacko.explain(record).reason == "no_support"


def test_a_way_that_only_hindsight_shows_makes_nobody_clumsy():
    found = stacko.explain(lost(ONE_SAFE_LAYER, "pull 1b", settings=IDEAL))
    hidden = tuple(way._replace(evident=False) for way in found.alternatives)
    found = replace(found, alternatives=hidden)
    assert found.verdict == "unlucky" and "nothing that they saw or felt" in found.sentences[2]
    assert "here," not in found.sentences[1]


def test_a_pull_is_slow_if_the_losers_own_hand_is():
    settings = IDEAL | {"players": "safe@slow,safe", "hands.slow.max_speed_mm_s": 60}
    record = lost(ONE_SAFE_LAYER, "pull 1b", settings=settings)
    assert "the slow pull" in reason_in_words(record, "dragged")
    assert "Seat 1 (safe@slow) was" in str(stacko.explain(record, trials=1))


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
