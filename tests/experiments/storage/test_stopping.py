"""`--precision`: where a run stops depends on its games alone."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import stacko
from stacko.errors import InputError
from stacko.experiments import runner, statistics
from stacko.experiments.execution.job import Job
from stacko.experiments.kinds.registry import KINDS
from stacko.experiments.storage import stopping
from stacko.experiments.storage.summary import Outcomes

PLAN = {"sweep": {"rules.matching": [True, False]}, "precision": 5, "games": 500, "seed": 1}
PLAN["settings"] = {"tower.layers": 5}


@pytest.fixture(scope="module")
def unbroken():
    return stacko.run("ideal", **PLAN, workers=1, progress=False)


def assert_same(results, expected):
    assert results.planned == expected.planned
    assert results.games.equals(expected.games)
    assert results.moves.equals(expected.moves)


def test_it_goes_on_until_a_game_that_it_has_not_seen_could_not_matter(unbroken):
    """One 50 blocks longer moves the mean by 5 if its chance is a tenth, and 0.9 ** 36 < 2.5%."""
    assert list(unbroken.games["game"]) == list(range(2 * 36))
    for tally in unbroken._tallies():
        value, low, high = tally.length
        assert value - 5 <= low < high <= value + 5


def test_widely_spread_lengths_are_judged_by_students_interval():
    lengths = Counter({(20, 1): 100, (80, 1): 100})
    reach = stats.t.ppf(0.975, 199) * 30 / 199**0.5
    assert stopping.margin_of_error(Outcomes(KINDS["stacko"], lengths)) == pytest.approx(reach)


def test_games_that_all_reach_the_limit_do_not_make_a_mean_certain(run):
    results = run(settings={"limits.max_blocks": 2}, precision=0.1, games=None)
    assert results.planned == 72  # 2 blocks times 5% is 0.1, and 0.95 ** 72 < 2.5%
    (row,) = statistics.means(results).itertuples()
    assert (row.low, row.high) == (pytest.approx(2 * 0.025 ** (1 / 72)), 2)
    assert results._tallies()[0].length == (2, row.low, 2)


@pytest.mark.parametrize(
    ("game", "chances", "precision"),
    [
        ("stacko", {30: 0.97, 29: 0.02, 20: 0.01}, 0.5),
        ("stacko", {5: 0.95, 50: 0.05}, 3),
        ("single-pull", {0: 0.997, 1: 0.003}, 0.1),
    ],
)
def test_the_interval_at_which_it_stops_holds_a_rare_outcomes_mean(game, chances, precision):
    rng, held = np.random.default_rng(1), 0
    for _ in range(200):
        drawn = rng.choice(list(chances), 2000, p=list(chances.values())).tolist()
        look = stopping.fewest_trials(KINDS[game])
        while True:
            counts = Counter((value, 1) for value in drawn[:look])
            outcomes = Outcomes(KINDS[game], counts, 30 if (30, 1) in counts else None)
            if (over := stopping.margin_of_error(outcomes) / precision) <= 1:
                break
            look = stopping.next_look(max(look + 1, int(look * over**0.8)))
        held += (
            outcomes.mean.low <= np.dot(list(chances), list(chances.values())) <= outcomes.mean.high
        )
    assert held >= 0.93 * 200


def test_one_trial_fewer_is_not_enough(run, unbroken, capsys):
    short = run(**PLAN | {"games": unbroken.planned // 2 - 1, "out": "x.sqlite"})
    assert len(short.games) == unbroken.planned - 2
    assert "±5 was not reached" in capsys.readouterr().err
    assert_same(run(**PLAN, out="x.sqlite"), unbroken)


def test_workers_stop_at_the_same_game(run, unbroken):
    assert_same(run(**PLAN, workers=2), unbroken)


@pytest.mark.parametrize("seed", range(2))
def test_neither_the_order_nor_interruptions_matter(run, unbroken, monkeypatch, seed):
    chance, played = random.Random(seed), {}

    def out_of_order(job: Job, games):
        out = []
        while True:
            while len(out) < 25 and (game := next(games, None)) is not None:
                out.append(game)
            if not out:
                return
            if chance.random() < 0.1:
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
    run(games=40, out="x.sqlite")
    assert len(run(games=60, precision=50, out="x.sqlite").games) == 40


def test_games_that_all_fail_are_never_precise(run, capsys):
    results = run(players="trouble:Raises,trouble:Raises", games=32, precision=50)
    assert len(results.games) == 32
    assert "too many games failed" in capsys.readouterr().err


def test_the_command_that_a_file_gives_plays_its_games(cli, unbroken):
    assert cli(*unbroken.command.split()[1:], "--workers", 1).code == 0
    assert_same(stacko.load("games.sqlite"), unbroken)


@pytest.mark.parametrize("precision", [0, -1, float("nan"), float("inf")])
def test_a_precision_is_positive(run, precision):
    with pytest.raises(InputError, match="precision"):
        run(precision=precision)


def test_an_interrupted_run_gives_a_command_that_keeps_its_precision(
    run, cli, unbroken, report, monkeypatch
):
    def interrupted(job, games):
        yield job.play(next(games))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runner, "play_in_process", interrupted)
        run(**PLAN | {"games": None, "out": "x.sqlite"})
    command = stacko.load("x.sqlite").command
    text = report("x.sqlite", only=[])
    assert command in text and "1 of at most 20,000 games" in text
    assert cli(*command.split()[1:], "--workers", 1).code == 0
    assert_same(stacko.load("x.sqlite"), unbroken)


def test_a_chance_that_is_wanted_only_roughly_still_has_an_interval_that_holds_it():
    """Every count is stopped at the first look that allows it, so the binomial gives it exactly."""

    def outcomes(hits, trials):
        return Outcomes(KINDS["single-pull"], +Counter({(1, 1): hits, (0, 1): trials - hits}))

    trials = stopping.fewest_trials(KINDS["single-pull"])
    ends = [outcomes(hits, trials) for hits in range(trials + 1)]
    assert max(map(stopping.margin_of_error, ends)) <= 0.3
    _, low, high = np.array([each.mean for each in ends]).T
    chances = np.arange(0.002, 1, 0.002)[:, None]
    held = (
        stats.binom.pmf(range(trials + 1), trials, chances) * (low <= chances) * (chances <= high)
    )
    assert held.sum(axis=1).min() >= 0.93
