"""`--precision`: where a run stops depends on its games alone."""

import random
from pathlib import Path

import pytest
from scipy import stats

import stacko
from stacko.errors import InputError
from stacko.experiments import runner
from stacko.experiments.execution.job import Job
from stacko.experiments.storage import stopping

PLAN = {"sweep": {"rules.matching": [True, False]}, "precision": 2.5, "games": 500, "seed": 1}


@pytest.fixture(scope="module")
def unbroken():
    return stacko.run("ideal", **PLAN, workers=1, progress=False)


def assert_same(results, expected):
    assert results.planned == expected.planned
    assert results.games.equals(expected.games)
    assert results.moves.equals(expected.moves)


def test_it_stops_when_students_interval_says_so(unbroken):
    trials = unbroken.planned // 2
    assert 20 < trials < 500
    assert list(unbroken.games["game"]) == list(range(2 * trials))
    errors = unbroken.games.groupby("point")["blocks_moved"].sem()
    assert errors.max() * stats.t.ppf(0.975, trials - 1) == pytest.approx(2.5, rel=0.1)
    for tally in unbroken._tallies():
        value, low, high = tally.length
        assert value - 2.5 <= low < high <= value + 2.5


def test_one_trial_fewer_is_not_enough(run, unbroken, capsys):
    short = run(**PLAN | {"games": unbroken.planned // 2 - 1, "out": "x.sqlite"})
    assert len(short.games) == unbroken.planned - 2
    assert "±2.5 was not reached" in capsys.readouterr().err
    assert_same(run(**PLAN, out="x.sqlite"), unbroken)


def test_workers_stop_at_the_same_game(run, unbroken):
    assert_same(run(**PLAN, workers=2), unbroken)


@pytest.mark.parametrize("seed", range(2))
def test_neither_the_order_nor_interruptions_matter(run, unbroken, monkeypatch, seed):
    chance, played = random.Random(seed), {}

    def out_of_order(job: Job, games):
        out = []
        while True:
            while len(out) < 40 and (game := next(games, None)) is not None:
                out.append(game)
            if not out:
                return
            if chance.random() < 0.06:
                raise KeyboardInterrupt
            game = out.pop(chance.randrange(len(out)))
            yield played.get(game) or played.setdefault(game, job.play(game))

    monkeypatch.setattr(runner, "play_in_process", out_of_order)
    monkeypatch.setattr(stopping, "_MOST_AHEAD", 15)
    results, sittings = None, 0
    while results is None:
        sittings += 1
        try:
            results = run(**PLAN, out="x.sqlite")
        except KeyboardInterrupt:
            continue
    assert sittings > 1
    assert_same(results, unbroken)


def test_a_finished_run_is_left_alone_and_can_be_tightened(run, unbroken):
    loose = run(**PLAN | {"precision": 50, "out": "x.sqlite"})
    assert loose.planned == 2 * stopping.FEWEST_TRIALS
    content = Path("x.sqlite").read_bytes()
    run(**PLAN | {"precision": 50, "out": "x.sqlite"})
    assert Path("x.sqlite").read_bytes() == content
    assert_same(run(**PLAN | {"games": None, "out": "x.sqlite"}), unbroken)


def test_no_stored_game_is_removed(run):
    run(games=30, out="x.sqlite")
    assert len(run(games=60, precision=50, out="x.sqlite").games) == 30


def test_games_that_all_fail_are_never_precise(run, capsys):
    results = run(players="trouble:Raises,trouble:Raises", games=22, precision=50)
    assert len(results.games) == 22
    assert "too many games failed" in capsys.readouterr().err


def test_the_command_that_a_file_gives_plays_its_games(cli, unbroken):
    assert cli(*unbroken.command.split()[1:], "--workers", 1).code == 0
    assert_same(stacko.load("games.sqlite"), unbroken)


@pytest.mark.parametrize("precision", [0, -1, float("nan"), float("inf")])
def test_a_precision_is_positive(run, precision):
    with pytest.raises(InputError, match="precision"):
        run(precision=precision)
