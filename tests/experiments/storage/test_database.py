import json
import shutil
from pathlib import Path, PureWindowsPath

import pytest

import stacko
from stacko.errors import InputError
from stacko.experiments.storage import database

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"C:\my runs\a#1.sqlite", "file:///C:/my%20runs/a%231.sqlite"),
        (r"\\server\share\a.sqlite", "file:////server/share/a.sqlite"),
    ],
)
def test_a_windows_path_becomes_an_address_with_no_host(path, uri):
    assert database._uri(PureWindowsPath(path)) == uri


@pytest.mark.parametrize("kind", ["text", "one byte", "database", "newer", "cut short"])
def test_a_file_that_we_cannot_read_is_never_changed(cli, run, folder, kind, execute):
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
