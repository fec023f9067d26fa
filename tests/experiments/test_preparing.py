from pathlib import Path

import pandas as pd
import pytest

import stacko
from stacko.errors import InputError

RANGES = {"tower.layers": [3, 6], "blocks.gap_mm": [1, 2]}


def test_other_ranges_do_not_resume(run):
    run(sample=RANGES, out="x.sqlite")
    with pytest.raises(InputError, match="sampled from 3 to 6 in the file, sampled from 4 to 6"):
        run(sample=RANGES | {"tower.layers": [4, 6]}, out="x.sqlite")


def test_more_games_extend_a_run_with_its_stored_seed(run):
    options = {"sweep": {"tower.layers": [5, 6]}, "seed": None, "out": "x.sqlite"}
    first = run(games=2, **options).games
    extended = run(games=5, **options)
    assert extended.games[:4].equals(first)
    assert extended.games.equals(run(games=5, sweep=options["sweep"], seed=extended.seed).games)
    assert len(run(games=1, **options).games) == len(run(games=None, **options).games) == 10


def test_more_games_in_the_scenario_file_extend_a_run(run):
    for in_file, stored in ((2, 2), (5, 5), (3, 5)):
        Path("mine.toml").write_text(f'physics.engine = "ideal"\nexperiment.games = {in_file}')
        assert len(run("mine.toml", games=None, players="safe,safe", out="x.db").games) == stored


def test_gaps_are_filled_and_an_unfinished_run_exports(run, execute):
    whole = run(games=6, out="x.sqlite").games
    execute("x.sqlite", "DELETE FROM games WHERE game % 2; DELETE FROM moves WHERE game % 2")
    stacko.load("x.sqlite").export("part.csv")
    assert list(pd.read_csv("part.csv")["game"]) == [0, 2, 4]
    with pytest.raises(InputError, match="not been played yet"):
        stacko.load("x.sqlite").record(1)
    assert run(games=6, out="x.sqlite").games.equals(whole)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"seed": 2}, "seed: 1 in the file, 2 now"),
        ({"settings": {"rules.draw_two": "any"}}, "rules.draw_two: chain in the file, any now"),
        ({"sweep": {"tower.layers": [15, 9]}}, "tower.layers: 15 in the file, 15; 9 now"),
        ({"players": "safe,safe"}, "players: safe,safe,safe,safe in the file, safe,safe now"),
        ({"scenario": "cards"}, "game: stacko in the file, cards now"),
    ],
)
def test_other_settings_are_refused_by_name(run, options, words):
    before = run(out="x.sqlite").path.read_bytes()
    with pytest.raises(InputError, match=words):
        run(out="x.sqlite", **options)
    assert Path("x.sqlite").read_bytes() == before


def test_another_version_of_stacko_does_not_add_games(run, execute):
    run(out="x.sqlite")
    execute("x.sqlite", """UPDATE run SET value = '{"stacko": "0.0.1"}' WHERE key = 'versions'""")
    with pytest.raises(InputError, match=r"another version of stacko \(0\.0\.1 in the file"):
        run(out="x.sqlite", games=9)


def test_a_run_resumes_whatever_its_name_ends_in_and_spares_another_file(run):
    run(games=1, out="x.csv").export("table.csv")
    assert len(run(games=2, out="x.csv").games) == 2
    with pytest.raises(InputError, match="not a Stacko experiment file"):
        run(out="table.csv")
