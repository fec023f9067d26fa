"""Follows the two how-to pages as a reader would."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from stacko.cases import judge_case
from stacko.rules import State, parse_tower

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture
def reader(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr("stacko.advice.ranking.NODES", 200)
    monkeypatch.setattr("stacko.experiments.runner.available_cores", lambda: 1)
    Path("my_rules.py").write_text(blocks("house-rules.md", "python")[0])

    def type_commands(page):
        for line in "".join(blocks(page, "sh")).splitlines():
            program, *arguments = shlex.split(line)
            if program == "stacko":
                assert cli(*arguments).code == 0, line

    yield type_commands
    sys.modules.pop("my_rules", None)


def test_the_page_on_house_rules(reader):
    reader("house-rules.md")
    assert Path("add-up.stacko.toml").read_text() == blocks("house-rules.md", "toml")[0]
    exec(blocks("house-rules.md", "python")[1], {})


def test_its_two_rules_do_what_it_says(reader):
    from my_rules import DrawTwosAddUp, ThreeDown

    tower = parse_tower("R1 G2 B3\nYD RD G1\nBD GR YD\nRD GD GD\nG4 BD RD")
    assert {at.layer for at in State.start(tower, 3, ThreeDown).pullable} == {1, 2}
    state, owed = State.start(tower, 3, DrawTwosAddUp), []
    for position in ("1b", "1c", "2a", "2b", "2c", "3a", "3c"):
        state = state.apply(f"pull {position}")
        state = state.apply(state.advancing_moves[0])
        owed.append((state.to_move, state.owed))
    assert owed == [(2, 2), (2, 1), (3, 4), (3, 3), (3, 2), (3, 1), (1, 6)]


def test_the_page_on_cases(reader):
    case, hook, script = blocks("cases.md", "toml")[0], *blocks("cases.md", "python")
    Path("skip.stacko.toml").write_text(case)
    reader("cases.md")
    exec(script, {})
    assert judge_case("dispute.stacko.toml").passed
    Path("skip.stacko.toml").write_text(case.replace("to_move = 1", "to_move = 3"))
    assert str(judge_case("skip.stacko.toml")).endswith(blocks("cases.md", "text")[0].rstrip())
    exec(hook, conftest := {})
    Path("add-up.toml").write_text(blocks("house-rules.md", "toml")[0])
    rules = conftest["pytest_stacko_rules"](Path("add-up.toml"), "my_rules:DrawTwosAddUp")
    assert judge_case("add-up.toml", rules).passed
