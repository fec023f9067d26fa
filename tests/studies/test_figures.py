import importlib
import shlex
from contextlib import suppress

import pytest

from studies import figures

LISTED = """
[studies.answer]
pages = ["page.md"]
minutes = 1
rests_on = ["code/*.py"]
commands = ["code_under_study"]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "ROOT", tmp_path)
    for folder in ("code", "studies/results"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "figures.toml").write_text(LISTED)
    (tmp_path / "code/one.py").write_text("first")
    (tmp_path / "code_under_study.py").write_text("print(42)")
    return tmp_path


def test_a_figure_goes_stale_when_what_it_rests_on_changes(project):
    assert figures.state("answer") == "STALE"
    figures.measure("answer")
    assert "42" in (project / "studies/results/answer.txt").read_text()
    (project / "unrelated.py").write_text("other")
    (project / "code/one.py").write_text("first  # with a comment")
    assert figures.state("answer") == "current"
    (project / "code/one.py").write_text("second")
    assert figures.state("answer") == "STALE"


@pytest.mark.parametrize(
    ("file", "text"),
    [("code_under_study.py", "print(43)"), ("figures.toml", LISTED.replace('study"', 'study 2"'))],
)
def test_a_figure_goes_stale_when_its_script_or_its_command_changes(project, file, text):
    figures.measure("answer")
    (project / file).write_text(text)
    assert figures.state("answer") == "STALE"


def test_a_measurement_that_fails_is_not_saved(project):
    (project / "code_under_study.py").write_text("raise SystemExit(1)")
    with pytest.raises(SystemExit, match="answer is not saved"):
        figures.measure("answer")
    assert figures.state("answer") == "STALE"


def test_a_check_that_fails_is_saved_if_that_is_a_result(project):
    (project / "code_under_study.py").write_text("print('30 of 31'); raise SystemExit(1)")
    (project / "figures.toml").write_text(LISTED + 'may_fail = ["code_under_study"]')
    figures.measure("answer")
    assert "30 of 31" in (project / "studies/results/answer.txt").read_text()
    (project / "code_under_study.py").write_text("raise RuntimeError")
    with pytest.raises(SystemExit, match="answer is not saved"):
        figures.measure("answer")


@pytest.mark.parametrize("name", figures.figures())
def test_what_a_figure_names_is_there(name):
    figure = figures.figures()[name]
    assert figures.stamp(name)
    assert all((figures.ROOT / "docs" / page).is_file() for page in figure["pages"])
    for command in figure["commands"]:
        with suppress(SystemExit):  # of a benchmark whose yardstick is not installed
            importlib.import_module(shlex.split(command)[0])
