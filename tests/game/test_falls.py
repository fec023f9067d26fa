"""What fell is counted, and said."""

from dataclasses import replace

import pytest

import stacko
from stacko.game.falls import fall_in_words, fall_of
from stacko.views import Replay
from stacko.views.move_words import result_in_words

# Taking 1b leaves the three blocks above it nothing to stand on.
ON_ONE_BLOCK = "R1 R2 R3\n- G1 -"


@pytest.fixture(scope="module")
def lost():
    settings = {"tower.start": "R1 R2 R3\n" * 14 + "R1 R2 -", "physics.engine": "ideal"}
    with stacko.Game(stacko.load_scenario("classic", settings), seed=1) as game:
        game.step("pull 1b")
    return game.record()


@pytest.mark.parametrize(
    ("fallen", "words"),
    [
        (None, "At least one block fell at layer 1"),
        (0, "The tower gave way at layer 1 (no block dropped far)"),
        (1, "One block was knocked off at layer 1"),
        (2, "Two blocks were knocked off at layer 1"),
        (3, "Part of the tower fell at layer 1 (3 of 44 blocks)"),
        (22, "The tower fell at layer 1 (22 of 44 blocks)"),
    ],
)
def test_the_words_follow_the_count(lost, fallen, words):
    simulated = lost.scenario.with_settings({"physics.engine": "pybullet"})
    record = replace(lost, scenario=simulated, blocks_fallen=fallen)
    assert f". {words}: " in result_in_words(record)


def test_statics_counts_nothing(lost):
    assert lost.blocks_fallen is None
    assert ". The tower fell at layer 1: " in result_in_words(lost)


def test_the_terminal_a_replay_and_an_explanation_all_say_what_fell(cli, tmp_path):
    file, start = tmp_path / "game.json", f"tower.start={ON_ONE_BLOCK}"
    flags = ["--players", "human,human", "--set", start, "--record", file]
    ran = cli("play", "--seed", 1, *flags, stdin="pull 1b\n")
    record = stacko.load_record(file)
    assert 1 <= record.blocks_fallen <= 3 and f"{fall_of(record).deed}!" in ran.out
    assert fall_in_words(record, "at layer 1") in ran.out
    knocked = replace(record, blocks_fallen=1)
    timeline = Replay(knocked)._timeline
    said = [timeline.why, timeline.clips[-1].note, str(stacko.explain(knocked, trials=1))]
    assert all("One block was knocked off" in words for words in said)
    assert not any("tower fell" in words or "tower falls" in words for words in said)


def test_a_tower_that_stands_has_lost_no_block_and_a_move_says_what_it_disturbed():
    settings = {"tower.start": "R1 R2 R3\nG1 G2 G3"}
    with stacko.Game(stacko.load_scenario("classic", settings), seed=1) as game:
        before = game.frame().centres_mm[1:]
        entry = game.step("pull 1a", stacko.Technique("slide"))
        shifts = ((game.frame().centres_mm[1:] - before) ** 2).sum(axis=1) ** 0.5
    assert game.record().blocks_fallen == 0
    assert entry.disturbed_mm == pytest.approx(shifts.max(), abs=1e-6)
