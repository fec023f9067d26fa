"""No command replaces a file that it did not write."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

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
def inputs(tmp_path, monkeypatch):
    """What the pictures show is not the point here, so they are blank."""
    monkeypatch.setattr(
        "stacko.views.plots.tower.stability_figure", lambda *_, **__: Figure((1, 1))
    )
    monkeypatch.setattr("stacko.views.report.figures._figures", lambda drawings, *_: [""])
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
        ("games.csv", "game,number,who\n1,2,Ann\n"),
        ("games.csv", "game,trial,point,seed,my notes\r\n"),
        ("games.csv", "\n" * 5000 + "notes"),
        ("report.html", "<!doctype html><title>My thesis</title>"),
        ("replay.html", "<!doctype html><title>My thesis</title>"),
    ],
    ids=range(10),
)
def test_a_file_that_only_resembles_ours_is_kept(cli, name, content):
    Path(name).write_bytes(content.encode())
    assert cli(*WRITERS[name], name).code == 2
    assert Path(name).read_bytes() == content.encode()


@pytest.mark.parametrize(
    "name", ["a.png", "a.svg", "a.pdf", "a.jpg", "replay.gif", "games.parquet"]
)
def test_a_file_of_the_same_format_that_another_program_wrote_is_kept(cli, name):
    if name.endswith(".parquet"):
        assert cli(*WRITERS[name], name).code == 0
        pd.read_parquet(name).assign(mine=1).to_parquet(name)
    elif name.endswith(".gif"):
        Image.new("P", (2, 2)).save(name)
    else:
        Figure().savefig(name)
    theirs = Path(name).read_bytes()
    ran = cli(*WRITERS[name], name)
    assert ran.code == 2 and "is not replaced" in ran.err
    assert Path(name).read_bytes() == theirs


def test_a_plot_that_has_been_annotated_is_kept(cli):
    assert cli(*WRITERS["a.pdf"], "a.pdf").code == 0
    with Path("a.pdf").open("ab") as file:  # as a reader saves a note
        file.write(b"99 0 obj\n<< /Type /Annot >>\nendobj\nxref\ntrailer\n%%EOF\n")
    assert cli(*WRITERS["a.pdf"], "a.pdf").code == 2


def test_a_file_with_the_name_of_a_runs_lock_is_kept(cli):
    Path("new.sqlite-lock").write_text("mine")
    assert cli(*WRITERS["new.sqlite"], "new.sqlite").code == 2
    assert Path("new.sqlite-lock").read_text() == "mine"


def test_a_record_of_the_first_release_is_replaced(cli):
    shutil.copy(RECORD, "game.json")
    assert cli(*PLAY, "game.json").code == 0
    assert stacko.load_record("game.json").scenario.name == "ideal"


def test_saving_a_record_from_python_keeps_another_kind_of_file():
    with pytest.raises(InputError, match="not the record of a tower game"):
        stacko.load_record(RECORD).save("run.sqlite")
