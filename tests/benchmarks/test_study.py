"""The long studies' saved results."""

import runpy
from argparse import Namespace
from functools import partial
from pathlib import Path

import pytest

STUDY = Path(__file__).parents[2] / "benchmarks" / "study.py"


@pytest.fixture
def collect(tmp_path):
    """Runs a study whose result is its case and a label that tells the runs apart."""
    collect_study = runpy.run_path(str(STUDY))["collect"]
    collect_study.__globals__["RESULTS"] = tmp_path

    def run(seeds, label, fresh=False, summary=False):
        options = Namespace(workers=1, fresh=fresh, summary=summary)
        cases = [{"seed": seed} for seed in seeds]
        rows = collect_study("study", partial(dict, label=label), cases, options)
        return [row["label"] for row in rows]

    return run


def test_a_study_resumes(collect):
    collect([1], "old")
    assert collect([1, 2], "new") == ["old", "new"]


def test_fresh_measures_its_own_cases_again_and_keeps_the_others_in_the_file(collect, tmp_path):
    collect([1, 2, 3], "old")
    collect([1], "first part", fresh=True)
    collect([2], "second part", fresh=True)
    assert collect([1, 2, 3], "unused", summary=True) == ["first part", "second part", "old"]
    assert len((tmp_path / "study.jsonl").read_text().splitlines()) == 3


def test_a_summary_discards_nothing(collect):
    collect([1], "old")
    assert collect([1], "new", fresh=True, summary=True) == ["old"]


def test_a_line_torn_by_a_kill_is_measured_again(collect, tmp_path):
    collect([1, 2], "old")
    saved = tmp_path / "study.jsonl"
    saved.write_text(saved.read_text()[:-5])
    collect([1, 2], "new")
    assert collect([1, 2], "unused", summary=True) == ["old", "new"]
