"""No command replaces a file of another kind than it writes."""

import shutil
from pathlib import Path

import pytest

import stacko
from stacko.errors import InputError

SAMPLES = Path(__file__).parents[1] / "samples"
RECORD, EXPERIMENT = SAMPLES / "record-v1.json", SAMPLES / "experiment-v1.sqlite"
TOWER = Path(__file__).parents[1] / "rules" / "towers" / "clean.txt"
PLAY = ("play", "ideal", "--seed", 1, "--record")
CARDS = ("cards", "play", "--seed", 1, "--record")
WRITERS = {
    "game.json": PLAY,
    "cards.json": CARDS,
    "replay.html": ("replay", "short.json", "--to"),
    "replay.gif": ("replay", "short.json", "--last", 0, "--to"),
    "report.html": ("report", "run.sqlite", "--to"),
    "games.csv": ("export", "run.sqlite", "--to"),
    "moves.csv": ("export", "run.sqlite", "--moves", "--to"),
    "games.parquet": ("export", "run.sqlite", "--to"),
    **{f"a.{kind}": ("stability", TOWER, "--plot") for kind in ("png", "svg", "pdf", "jpg")},
    "new.sqlite": ("run", "ideal", "--games", 1, "--seed", 1, "--workers", 1, "--out"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXPERIMENT, "run.sqlite")
    stacko.play("ideal", seed=1, settings={"limits.max_blocks": 1}).save("short.json")


@pytest.mark.parametrize("name", WRITERS)
def test_a_command_replaces_an_empty_file_and_its_own_but_no_other(cli, name):
    path = Path(name)
    stored = RECORD if path.suffix == ".sqlite" else EXPERIMENT
    for foreign in (b"class Mine: ...\n", stored.read_bytes()):
        path.write_bytes(foreign)
        ran = cli(*WRITERS[name], name)
        assert ran.code == 2 and name in ran.err and not ran.out
        assert path.read_bytes() == foreign
    path.write_bytes(b"")
    for _ in range(2):
        assert cli(*WRITERS[name], name).code == 0
        assert path.stat().st_size


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("game.json", (SAMPLES / "cards-record-v1.json").read_text()),
        ("cards.json", RECORD.read_text()),
        ("game.json", RECORD.read_text() * 2),
        ("game.json", f'{{"best": {RECORD.read_text()}}}'),
        ("games.csv", "length_mm,mass_g\n75,10\n"),
        ("report.html", "<!doctype html><title>My thesis</title>"),
        ("replay.html", "<!doctype html><title>My thesis</title>"),
    ],
    ids=range(7),
)
def test_a_file_that_only_resembles_ours_is_kept(cli, name, content):
    Path(name).write_text(content)
    assert cli(*WRITERS[name], name).code == 2
    assert Path(name).read_text() == content


def test_a_record_of_the_first_release_is_replaced(cli):
    shutil.copy(RECORD, "game.json")
    assert cli(*PLAY, "game.json").code == 0
    assert stacko.load_record("game.json").scenario.name == "ideal"


def test_saving_a_record_from_python_keeps_another_kind_of_file():
    with pytest.raises(InputError, match="not the record of a tower game"):
        stacko.load_record(RECORD).save("run.sqlite")
