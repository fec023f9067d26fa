"""Several experiment files as one."""

import pickle

import pandas as pd
import pytest

import stacko
from stacko.agents import Safe
from stacko.errors import InputError
from stacko.experiments import statistics

SHORT = {"tower.layers": 4}


@pytest.fixture
def files(run):
    def write(*plans):
        names = [f"{name}.sqlite" for name in "abc"[: len(plans)]]
        for name, plan in zip(names, plans, strict=True):
            run(out=name, **{"settings": SHORT} | plan)
        return names

    return write


class Bold(Safe):
    def __init__(self, nerve):
        self.nerve = nerve


def test_runs_that_differ_only_in_seed_are_pooled(files, cli):
    names = files({}, {"seed": 2, "games": 3, "settings": SHORT | {"name": "more"}})
    both, (first, second) = stacko.load(*names), map(stacko.load, names)
    lengths = [*first.games["blocks_moved"], *second.games["blocks_moved"]]
    assert (both.by, both.planned, list(both.games["blocks_moved"])) == ([], 7, lengths)
    assert both._tallies()[0].length.value == pytest.approx(sum(lengths) / 7)
    assert both.games.loc[5, ["file", "game_in_file"]].tolist() == ["b.sqlite", 1]
    assert both.record(5) == second.record(1)
    assert list(both.moves.query("game == 5")["move"]) == second.record(1).moves
    assert pickle.loads(pickle.dumps(stacko.load(*names))).games.equals(both.games)
    assert cli("export", *names, "--to", "x.csv").code == 0
    assert list(pd.read_csv("x.csv")["blocks_moved"]) == lengths
    assert "an input" in cli("report", *names, "--to", names[1]).err


def test_no_game_counts_twice_and_a_failed_one_gives_way(files, execute):
    names = files({"games": 3}, {"games": 5})
    execute(names[0], "UPDATE games SET ending = 'timeout' WHERE game = 0")
    both, longer = stacko.load(*names, names[0]), stacko.load(names[1])
    assert sorted(both.games["seed"]) == list(longer.games["seed"])
    assert (both.planned, len(both.moves)) == (5, len(longer.moves))
    assert set(both.games["ending"]) == {"collapse"}
    assert both.warnings == ["Left out 3 games that another of the files has too"]


def test_a_seating_counts_once_whatever_its_lineup_was_called(files):
    names = files({"lineups": ["safe,random"]}, {"lineups": ["random,safe"]})
    assert len(stacko.load(*names).games) == 8


@pytest.mark.parametrize("seed", [1, 2])
def test_runs_that_differ_in_a_setting_are_compared_with_or_without_pairs(files, report, seed):
    names = files({"games": 8}, {"games": 8, "seed": seed, "settings": {"tower.layers": 9}})
    both, means = stacko.load(*names), [stacko.load(n).games["blocks_moved"].mean() for n in names]
    assert both.by == ["tower.layers"]
    text = report(both, only=[] if seed == 1 else None)
    assert f"layers from 4 to 9 lengthened games by {means[1] - means[0]:.1f} blocks" in text
    assert all(stacko.load(name).command in text for name in names)


def test_settings_that_only_changed_together_are_told_together(files, report):
    other = {"tower.layers": 9, "rules.matching": False}
    text = report(stacko.load(*files({"games": 8}, {"games": 8, "settings": other})), only=[])
    assert "to number of layers = 9; colour matching = off lengthened games" in text


def test_sweeps_are_joined_and_other_players_are_kept_apart(files):
    sweeps = [{"sweep": {"players": counts}, "games": 1} for counts in ([2, 3], [3, 4])]
    names = files(
        *sweeps,
        sweeps[0] | {"scenario": "classic", "settings": SHORT | {"physics.engine": "ideal"}},
    )
    assert list(statistics.means(stacko.load(*names[:2]))["players"]) == [2, 3, 4]
    assert list(statistics.means(stacko.load(*names))["games"]) == [1] * 5


def test_samples_are_pooled(files):
    plan = {"settings": {}, "sample": {"tower.layers": [3, 6]}}
    both = stacko.load(*files(plan, plan | {"seed": 2}))
    assert list(both.games["tower.layers"]) == list(both.games["start_height"])
    assert statistics.sensitivity(both)["effect"].notna().all()


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (
            {"scenario": "cards", "settings": {}, "players": None},
            "games of stacko, and the other of cards",
        ),
        ({"sample": {"blocks.gap_mm": [1, 2]}}, "do not sample the same keys"),
        ({"agents": {"bold": Bold(2)}}, "code or values of bold changed"),
        ({}, "stacko 0.0.1 and"),
    ],
)
def test_runs_that_cannot_be_compared_are_refused(files, other, words, execute):
    plan = {"games": 1, "players": "bold,safe", "agents": {"bold": Bold(1)}}
    names = files(plan, plan | other)
    if not other:
        execute(names[0], """UPDATE run SET value = '{"stacko": "0.0.1"}' WHERE key = 'versions'""")
    with pytest.raises(InputError, match=words):
        stacko.load(*names)


def test_towers_whose_contacts_differ_unasked_are_not_compared_in_silence(files, execute):
    names = files({"games": 1}, {"games": 1, "settings": {"tower.layers": 40}})
    assert stacko.load(*names).warnings == []
    for name in names:
        execute(
            name, "UPDATE points SET settings = json_set(settings, '$.physics.engine', 'pybullet')"
        )
    (warning,) = stacko.load(*names).warnings
    assert "The default of blocks.give_um differs" in warning


def test_a_key_that_changes_no_game_does_not_make_one_game_two(files):
    both = stacko.load(*files({}, {"settings": SHORT | {"blocks.friction": 0.5}}))
    assert (both.by, len(both.games)) == ([], 4)
    assert "blocks.friction, but the ideal engine ignores it" in both.warnings[0]
