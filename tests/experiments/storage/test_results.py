import copy
import os
import pickle
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import stacko
from stacko.agents import Random
from stacko.errors import InputError

TYPED = "R1 R2 R3\nG1 G2 G3\nB1 B2 B3"
SAMPLES = Path(__file__).parents[2] / "samples"


def test_the_stored_command_plays_the_same_games(run, cli):
    results = run(
        out="first.sqlite",
        seed=None,
        lineups=[["safe", Random]],
        settings={"name": "it's 5", "rules.draw_two": "any"},
        sweep={"tower.set": [["R1", "G2", "W"] * 4, ["R1", "B1", "YS"] * 5]},
    )
    assert cli(*shlex.split(results.command)[1:-1], "again.sqlite", "--workers", 1).code == 0
    assert stacko.load("again.sqlite").games.equals(results.games)


@pytest.mark.parametrize(
    "options",
    [
        {"sweep": {"tower.start": [None, TYPED]}},
        {"sweep": {"tower.start": [None]}},
        {"sweep": {"tower.start": [None], "tower.set": [["R1", "G2", "W"] * 4, None]}},
        {"settings": {"tower.start": None}},
    ],
)
def test_the_stored_command_can_unset_a_key(run, cli, options):
    Path("mine.toml").write_text(f'physics.engine = "ideal"\ntower.start = """{TYPED}"""')
    results = run("mine.toml", games=1, **options)
    assert 15 in list(results.games["start_height"])
    assert cli(*shlex.split(results.command)[1:-1], "again.sqlite", "--workers", 1).code == 0
    assert stacko.load("again.sqlite").games.equals(results.games)


def test_the_command_has_the_quotes_of_windows_there(run, monkeypatch):
    sweep = {"rules.draw_two": ["chain", "any"]}
    results = run(games=1, settings={"name": 'a & "b"'}, sweep=sweep, out="my run.sqlite")
    with monkeypatch.context() as patch:
        patch.setattr("stacko.experiments.storage.results.sys", SimpleNamespace(platform="win32"))
        command = results.command
    assert command == (
        r'stacko run ideal --set "name=""a & \\""b\\""""" --sweep "rules.draw_two=chain,any" '
        '--games 1 --seed 1 --out "my run.sqlite"'
    )


def test_a_file_copied_without_its_log_has_games_and_says_what_is_missing(run, cli, monkeypatch):
    def copied_midway(job, games):
        yield from (job.play(next(games)) for _ in range(3))
        for end in ("", "-wal"):
            shutil.copy(f"live.sqlite{end}", f"x.sqlite{end}")
        raise KeyboardInterrupt

    monkeypatch.setattr("stacko.experiments.runner.play_in_process", copied_midway)
    with pytest.raises(KeyboardInterrupt):
        run(games=10**6, out="live.sqlite")
    shutil.copy("x.sqlite", "copy.sqlite")
    for _ in range(2):  # the first reading leaves an empty log
        assert "copy.sqlite-wal" in cli("export", "copy.sqlite", "--to", "copy.csv").err
    assert Path("copy.csv").read_text().count("\n") >= 2  # the header and a game
    whole = cli("export", "x.sqlite", "--to", "x.csv").err
    assert "3 games of 1,000,000" in whole
    assert "-wal" not in whole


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


@pytest.mark.skipif(sys.platform == "win32", reason="a folder in use cannot be deleted")
def test_python_works_in_a_deleted_folder_or_says_why_not(run, folder, one_worker):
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
