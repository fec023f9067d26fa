import copy
import csv
import json
import os
import pickle
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pandas as pd
import pytest

import stacko
from stacko import cards
from stacko.agents import Safe
from stacko.errors import InputError
from stacko.experiments.storage import database, tables

SAMPLES = Path(__file__).parent.parent / "samples"


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    "settings",
    [
        {"players": "careful,cheat,random"},
        {"rules.edition": "die"},
        {"physics.engine": "pybullet", "players": "cheat,careful", "tower.layers": 3},
    ],
    ids=["ideal", "die", "pybullet"],
)
def test_a_stored_record_is_the_game_that_its_seed_plays(run, settings):
    results = run(games=1, settings=settings)
    record = results.record(0)
    assert record == stacko.play(record.scenario, seed=results.games["seed"][0])
    assert list(results.moves["move"]) == record.moves
    if record.scenario.physics.engine != "ideal":
        assert results.games["blocks_fallen"][0] == record.blocks_fallen
        assert record.standing and results.moves["disturbed_mm"][0] == record.log[0].disturbed_mm


def test_a_stored_card_match_is_the_match_that_its_seed_plays(run):
    settings = {"mode": "match", "target_score": 150, "rules.partners": True}
    results = run("cards", games=1, settings=settings)
    record, row = results.record(0), results.games.iloc[0]
    assert record == cards.play(record.scenario, seed=record.seed)
    assert abs(row["winner"] - row["partner"]) == 2
    assert row["length"] == len(results.moves)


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


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"C:\my runs\a#1.sqlite", "file:///C:/my%20runs/a%231.sqlite"),
        (r"\\server\share\a.sqlite", "file:////server/share/a.sqlite"),
    ],
)
def test_a_windows_path_becomes_an_address_with_no_host(path, uri):
    assert database._uri(PureWindowsPath(path)) == uri


def test_gaps_are_filled_and_an_unfinished_run_exports(run):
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


def test_another_version_of_stacko_does_not_add_games(run):
    run(out="x.sqlite")
    execute("x.sqlite", """UPDATE run SET value = '{"stacko": "0.0.1"}' WHERE key = 'versions'""")
    with pytest.raises(InputError, match=r"another version of stacko \(0\.0\.1 in the file"):
        run(out="x.sqlite", games=9)


@pytest.mark.parametrize("kind", ["text", "one byte", "database", "newer", "cut short"])
def test_a_file_that_we_cannot_read_is_never_changed(cli, run, folder, kind):
    path, words = Path("x.sqlite"), "not a Stacko experiment file"
    if kind == "database":
        execute(path, "PRAGMA journal_mode = WAL; CREATE TABLE games (name)")
    elif kind == "newer":
        execute(run(out=path).path, "PRAGMA user_version = 4")
        words = "upgrade stacko"
    elif kind == "cut short":
        path.write_bytes(run(out="whole.sqlite").path.read_bytes()[:5000])
        words = "cannot be read"
    else:
        path.write_text("x" if kind == "one byte" else "my notes\n" * 99)
    before = path.read_bytes()
    for line in (
        "run ideal --out x.sqlite",
        "export x.sqlite --to x.csv",
        "report x.sqlite --to x.html",
    ):
        ran = cli(*line.split())
        assert ran.code == 2
        assert words in ran.err
    assert path.read_bytes() == before
    assert list(folder.glob("x.*")) == [folder / path]


def test_an_empty_file_can_be_run_into_but_not_read(run, folder):
    Path("x.sqlite").touch()
    with pytest.raises(InputError, match="empty"):
        stacko.load("x.sqlite")
    assert len(run(out="x.sqlite").games) == 4
    assert list(folder.glob("x.*")) == [folder / "x.sqlite"]


def test_a_name_with_the_marks_of_an_address_is_only_a_name(run):
    assert len(run(out="50% é #1.sqlite").games) == 4
    assert Path("50% é #1.sqlite").stat().st_size


def test_a_temporary_file_goes_with_its_results(run):
    results = run()
    path = results.path
    assert path.exists()
    del results
    assert not path.parent.exists()


def test_opening_a_file_imports_no_agent(run, cli):
    run(out="x.sqlite", players="trouble:Prints,safe")
    del sys.modules["trouble"]
    assert stacko.load("x.sqlite").record(0).players == ("trouble:Prints", "safe")
    assert cli("export", "x.sqlite", "--to", "x.csv").code == 0
    assert "trouble" not in sys.modules


@pytest.mark.parametrize(
    "name",
    [
        "experiment-v1.sqlite",
        "experiment-v2.sqlite",
        "experiment-v3.sqlite",
        "experiment-cards-v1.sqlite",
    ],
)
def test_files_of_each_version_open_read_only(cli, name):
    path = Path(shutil.copy(SAMPLES / name, "."))
    path.chmod(0o444)
    results = stacko.load(path)
    assert list(results.games["game"]) == [0, 1, 2, 3]
    record = results.record(3)
    assert record.moves == list(results.moves.query("game == 3")["move"])
    record.save("game.json")
    judge = ["cards", "check"] if "cards" in name else ["check"]
    assert json.loads(cli(*judge, "game.json", "--json").out)["winner"] == record.winner
    assert path.read_bytes() == (SAMPLES / name).read_bytes()


@pytest.mark.parametrize("moves", [False, True])
def test_chunks_join_up_in_both_formats(run, monkeypatch, moves):
    results = run(games=9, sweep={"limits.max_blocks": [2, 99]}, settings={"tower.layers": 4})
    whole = results.moves if moves else results.games
    monkeypatch.setattr(tables, "_CHUNK", 1 + 30 * moves)
    results.export("x.parquet", moves=moves)
    results.export("x.csv", moves=moves)
    pd.testing.assert_frame_equal(pd.read_parquet("x.parquet"), whole)
    pd.testing.assert_frame_equal(pd.read_csv("x.csv", dtype=dict(whole.dtypes)), whole)


def test_csv_has_whole_seats_empty_nulls_and_no_formulas(run):
    name = "=HYPERLINK(A1)"
    results = run(
        games=1, players=[name, name], agents={name: Safe}, sweep={"limits.max_blocks": [1, 99]}
    )
    results.export("x.csv")
    cut, whole = csv.DictReader(Path("x.csv").read_text().splitlines())
    assert (cut["ending"], cut["winner"], cut["winner_agent"]) == ("limit", "", "")
    assert {whole["winner"], whole["toppler"]} == {"1", "2"}
    assert whole["winner_agent"] == f"'{name}"
    assert not any(cell.startswith("=") for cell in whole.values())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("export x.csv --to x.csv", "an input of the command"),
        ("report x.csv --to x.csv", "an input of the command"),
        ("export x.csv --to x.xlsx", ".csv or .parquet"),
        ("report x.csv --to x.pdf", ".html"),
        ("export x.csv --to no/x.csv", "does not exist"),
        ("export nothing.sqlite --to y.csv", "no such file"),
    ],
)
def test_bad_outputs_are_refused(run, cli, line, words):
    run(out="x.csv")
    ran = cli(*line.split())
    assert ran.code == 2
    assert words in ran.err
    assert len(stacko.load("x.csv").games) == 4


@pytest.mark.parametrize("name", ["a\r=1+1", "a\n=1+1", "a\r\n=1+1", '"\r'])
def test_no_name_splits_a_row(run, name):
    name += "b"
    run(games=2, players=[name, name], agents={name: Safe}).export("x.csv")
    with Path("x.csv").open(newline="") as file:
        assert [row["winner_agent"] for row in csv.DictReader(file)] == [name] * 2
    assert not Path("x.csv").read_bytes().endswith(b"\r\n")


@pytest.mark.parametrize("scenario", ["ideal", "cards"])
def test_temporary_results_keep_their_games_in_a_pickle_or_a_copy(run, scenario):
    expected = run(scenario)
    copies = [
        pickle.loads(pickle.dumps(run(scenario))),
        copy.deepcopy(run(scenario)),
        copy.copy(run(scenario)),
    ]
    for results in copies:
        assert results.games.equals(expected.games)
        assert results.record(3) == expected.record(3)
    folders = [results.path.parent for results in copies]
    del copies, results
    assert not any(folder.exists() for folder in folders)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_does_not_remove_its_parents_results(run):
    results = run()
    if not (child := os.fork()):
        del results
        os._exit(0)
    os.waitpid(child, 0)
    assert len(results.games) == 4


def test_a_reader_in_mid_query_is_named_and_nothing_is_lost(run, monkeypatch):
    monkeypatch.setattr(database, "WAIT_S", 0.01)
    run(out="x.sqlite")
    with closing(sqlite3.connect("x.sqlite")) as reader:
        rows = reader.execute("SELECT * FROM games")
        rows.fetchone()
        assert len(run(out="x.sqlite").games) == 4  # there is nothing to write
        with pytest.raises(InputError, match="another program is in the middle of reading"):
            run(out="x.sqlite", games=6)
        rows.fetchall()
        assert len(run(out="x.sqlite", games=6).games) == 6


def test_a_reader_that_has_finished_its_query_holds_up_nothing(run, monkeypatch):
    monkeypatch.setattr(database, "WAIT_S", 0.01)
    results = run(out="x.sqlite")
    with closing(sqlite3.connect("x.sqlite")) as reader:
        for games in (6, 8):
            assert len(pd.read_sql("SELECT * FROM games", reader)) == len(results.games)
            results = run(out="x.sqlite", games=games)
            assert len(results.games) == games


@pytest.mark.skipif(sys.platform == "win32", reason="a folder in use cannot be deleted")
def test_python_works_in_a_deleted_folder_or_says_why_not(run, folder):
    (folder / "gone").mkdir()
    os.chdir("gone")
    (folder / "gone").rmdir()
    assert run(workers=2).games.equals(run(out=folder / "x.sqlite").games)
    for needs_the_folder in (lambda: run(out="x.sqlite"), lambda: stacko.load("x.sqlite")):
        with pytest.raises(InputError, match="working folder has been deleted"):
            needs_the_folder()


@pytest.mark.skipif(sys.platform == "win32", reason="the pickle holds POSIX paths")
def test_results_that_version_1_pickled_still_open():
    for results in pickle.loads((SAMPLES / "results-v1.pickle").read_bytes()):
        expected = stacko.load(shutil.copy(SAMPLES / results.path, "."))
        assert results.games.equals(expected.games)
        assert results.record(3) == expected.record(3)
        assert pickle.loads(pickle.dumps(results)).seed == expected.seed


@pytest.mark.parametrize("other", [{"seed": 2}, {"sweep": {"tower.layers": [5, 4]}}])
def test_results_never_put_their_labels_on_another_run_in_their_file(run, other):
    plan = {"sweep": {"tower.layers": [4, 5]}, "games": 1, "out": "x.sqlite"}
    old = run(**plan)
    pickled = pickle.dumps(old)
    Path("x.sqlite").unlink()
    run(**plan | other)
    for results in (old, pickle.loads(pickled)):
        for use in (
            lambda results: results.games,
            lambda results: results.record(0),
            lambda results: results.export("x.csv"),
            lambda results: stacko.views.write_report(results, "x.html"),
        ):
            with pytest.raises(InputError, match="now holds another run"):
                use(results)


def test_results_follow_their_own_run_as_it_is_extended(run):
    first = run(games=2, out="x.sqlite")
    whole = run(games=5, out="x.sqlite")
    assert first.record(4) == whole.record(4)
    assert (first.planned, first.command) == (5, whole.command)


def test_a_run_resumes_whatever_its_name_ends_in_and_spares_another_file(run):
    run(games=1, out="x.csv").export("table.csv")
    assert len(run(games=2, out="x.csv").games) == 2
    with pytest.raises(InputError, match="not a Stacko experiment file"):
        run(out="table.csv")
