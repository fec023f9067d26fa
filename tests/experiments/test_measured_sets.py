"""Experiments with measured blocks."""

import shutil
from pathlib import Path

import pytest

import stacko
from stacko.errors import InputError

SAMPLES = Path(__file__).parents[1] / "samples"
QUICK = {"games": 1, "seed": 0, "workers": 1, "progress": False}


def test_sets_are_swept_from_beside_the_file_stored_and_not_mixed(cli, tmp_path):
    folder, out = tmp_path / "mine", tmp_path / "x.sqlite"
    folder.mkdir()
    (folder / "low.csv").write_text("height_mm\n" + "14\n" * 45)
    plan = folder / "plan.toml"
    plan.write_text('physics.engine = "ideal"\n[sweep]\n"blocks.measured" = ["low.csv", "none"]')
    results = stacko.run(plan, out=out, **QUICK)
    assert results.games["blocks.measured"][0] == str(folder / "low.csv")
    (folder / "low.csv").write_text("height_mm\n" + "14.5\n" * 45)
    with pytest.raises(InputError, match=r"blocks\.height_mm: 14; 15 in the file, 14\.5; 15 now"):
        stacko.run(plan, out=out, **QUICK)
    shutil.rmtree(folder)
    assert stacko.load(out).record(0).scenario.blocks.measured.height_mm == (14,) * 45
    assert cli("report", out, "--to", tmp_path / "x.html").code == 0


def test_a_key_that_measurements_replace_is_not_swept():
    with pytest.raises(InputError, match=r"height_sd_mm cannot be swept"):
        stacko.run("tolerance", settings={"blocks.measured": SAMPLES / "measured-blocks.csv"})
