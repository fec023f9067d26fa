"""Experiments that the two releases of 0.1.0 wrote, each beside the export that it made itself."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import stacko
from stacko.errors import InputError
from stacko.settings import HandSettings

SAMPLES = Path(__file__).parents[2] / "samples"
FILES = ["73395be/towers", "7c13b0c/towers", "7c13b0c/pulls"]


def copied(name):
    return Path(shutil.copy(SAMPLES / f"{name}.sqlite", f"{name[:7]}.sqlite"))


@pytest.mark.parametrize("name", [*FILES, "73395be/towers-moves", "7c13b0c/towers-moves"])
def test_an_export_has_all_that_the_release_exported_and_nothing_made_up(name):
    moves = name.endswith("-moves")
    stacko.load(copied(name.removesuffix("-moves"))).export("now.csv", moves=moves)
    then, now = pd.read_csv(SAMPLES / f"{name}.csv"), pd.read_csv("now.csv")
    pd.testing.assert_frame_equal(now[then.columns], then)
    assert now["disturbed_mm" if moves else "blocks_fallen"].isna().all()
    if moves:
        assert list(now["fell"]) == list(now["move"].shift(-1).eq("fall"))


@pytest.mark.parametrize("name", FILES)
def test_a_report_and_the_records_are_whole(report, name):
    results = stacko.load(copied(name))
    text = report(results)
    assert "From 4 finished games" in text
    assert "at least one block fell" in text and "What fell" not in text
    for game in range(4):
        assert results.record(game).moves == list(results.moves.query("game == @game")["move"])
    assert results.path.read_bytes() == (SAMPLES / f"{name}.sqlite").read_bytes()


def test_the_flick_of_a_release_is_the_flick_of_today():
    first, second = (stacko.load(copied(name)) for name in FILES[:2])
    assert first.record(0).scenario.hand == HandSettings(model="flick")
    assert [second.record(game).scenario.hand.reflex_s for game in (0, 1)] == [0.075, 0]


@pytest.mark.parametrize("name", FILES)
def test_its_own_command_does_not_extend_it(cli, name):
    path = copied(name)
    ran = cli("run", *stacko.load(path)._header.arguments, "--games", 3, "--out", path)
    assert ran.code == 2 and "another version of stacko (0.1.0 in the file" in ran.err
    assert path.read_bytes() == (SAMPLES / f"{name}.sqlite").read_bytes()


def test_the_two_releases_are_not_pooled_though_both_say_the_same_version():
    with pytest.raises(InputError, match="two releases of stacko"):
        stacko.load(*map(copied, FILES[:2]))
