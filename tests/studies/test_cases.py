from argparse import Namespace
from functools import partial

import pytest

from studies import cases


@pytest.fixture
def collect(tmp_path, monkeypatch):
    """Runs a study whose result is a label that tells the runs apart."""
    monkeypatch.setattr(cases, "RESULTS", tmp_path)

    def run(seeds, label, stamp="a", summary=False):
        monkeypatch.setattr(cases, "stamp", lambda name: stamp)
        options, wanted = Namespace(workers=1, summary=summary), [{"seed": s} for s in seeds]
        rows = cases.collect("study", partial(dict, label=label), wanted, options)
        return [row["label"] for row in rows]

    return run


def test_a_study_resumes(collect):
    collect([1], "old")
    assert collect([1, 2], "new") == ["old", "new"]


def test_what_other_code_measured_is_measured_again(collect, tmp_path):
    collect([1, 2], "old")
    assert collect([1], "new", stamp="b") == ["new"]
    assert len((tmp_path / "study.jsonl").read_text().splitlines()) == 1


def test_a_summary_shows_nothing_stale_and_discards_nothing(collect):
    collect([1], "old")
    with pytest.raises(SystemExit, match="nothing that today's code measured"):
        collect([1], "new", stamp="b", summary=True)
    assert collect([1], "new", summary=True) == ["old"]


def test_a_line_torn_by_a_kill_is_measured_again(collect, tmp_path):
    collect([1, 2], "old")
    saved = tmp_path / "study.jsonl"
    saved.write_text(saved.read_text()[:-5])
    collect([1, 2], "new")
    assert collect([1, 2], "unused", summary=True) == ["old", "new"]
