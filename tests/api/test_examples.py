"""Follows each page of the manual from top to bottom, in an empty folder, as a reader would.

- A block after a paragraph that says "as `NAME`" or "into `NAME`" is saved as that file.
- Any other `python` block is run. Those of a page share their names.
- In an `sh` or `console` block, each `stacko` command must succeed. After a `$ ` prompt, it must
  also print the lines that follow. Of other programs, only `printf` is run.

To be quick, a run has one trial, a simulated tower has two layers, and its game stops after one
block unless it is recorded. A command that waits for a person, needs more than the page gives, or
is the evidence for a figure has only its flags checked.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest
import typer
from matplotlib import pyplot

from stacko.cases import judge_case
from stacko.cli.app import build_app
from stacko.inputs.files import read_toml
from stacko.rules import State, parse_tower

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]}
EVIDENCE = {name for name, page in PAGES.items() if page.parent.name == "evidence"}
NOT_RUN = re.compile(r"--web|\bhuman\b|\bsolo\b|--scheduler|examples\.|stacko (validate|calibrate)")
FILE_NAME = re.compile(r"\b(?:as|into)\s`([\w.-]+\.(?:py|toml|txt|csv))`")
FENCE = re.compile(r"((?:^.+\n)*)\n^```(\w+)\n((?s:.*?))^```", re.MULTILINE)
LAYERS = 2


class Block(NamedTuple):
    language: str
    text: str
    file: str | None


def blocks(page, language=None):
    found = []
    for before, kind, text in FENCE.findall(PAGES[page].read_text(encoding="utf-8")):
        named = FILE_NAME.search(before) if kind not in ("sh", "console") else None
        found.append(Block(kind, text, named and named[1]))
    return [block for block in found if language in (None, block.language)]


def commands(text):
    """Each command, with what it is shown to print, if anything."""
    text = text.replace("\\\n", "")
    if text.startswith("$ "):
        return [part.split("\n", 1) for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]
    return [(line, "") for line in text.splitlines()]


def is_simulated(scenario):
    return scenario.get("game") != "cards" and scenario.get("physics", {}).get("engine") != "ideal"


def with_a_short_tower(path):
    scenario = read_toml(path)
    if is_simulated(scenario):
        scenario.setdefault("tower", {})["layers"] = LAYERS
    return scenario


def plays_simulated_games(first_argument):
    bundled = ROOT / "scenarios" / f"{first_argument}.toml"
    scenario = read_toml(bundled) if bundled.exists() else {}
    return is_simulated(scenario) and scenario.get("game") != "single-pull"


def shortened(line):
    line = re.sub(r"(?<=--set tower\.layers=)\d+", str(LAYERS), line)
    words = shlex.split(line, comments=True)[1:]
    if words[0] in ("play", "run") and "--record" not in words and plays_simulated_games(words[1]):
        words += ["--set", "limits.max_blocks=1"]
    return [*words, "--games", "1"] if words[0] == "run" else words


def check_flags(words):
    command = typer.main.get_command(build_app())
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("stacko", words)


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr("stacko.inputs.scenario_files.read_toml", with_a_short_tower)
    monkeypatch.setattr("stacko.experiments.preparing.available_cores", lambda: 1)
    monkeypatch.setattr("stacko.explaining.trials._WORK", 1)
    monkeypatch.setattr("stacko.advice.ranking.NODES", 200)
    monkeypatch.setitem(sys.modules, "reader", reader := ModuleType("reader"))
    pyplot.switch_backend("agg")

    def type_in(page, line, shown):
        if line.startswith("printf "):
            subprocess.run(line, shell=True, check=True)
        elif line.startswith("stacko ") and (page in EVIDENCE or NOT_RUN.search(line)):
            check_flags(shlex.split(line, comments=True)[1:])
        elif line.startswith("stacko "):
            words = shortened(line)
            words, output = (words[:-2], words[-1]) if ">" in words else (words, None)
            ran = cli(*words)
            assert ran.code == 0, f"{line}\n{ran.err}"
            assert not shown or ran.out.split() == shown.split(), line
            if output:
                Path(output).write_text(ran.out, encoding="utf-8")

    def follow(page):
        for block in blocks(page):
            if block.file:
                Path(block.file).write_text(block.text, encoding="utf-8")
            elif block.language == "python":
                exec(compile(block.text, f"<{page}>", "exec"), vars(reader))
            elif block.language in ("sh", "console"):
                for line, shown in commands(block.text):
                    type_in(page, line, shown)
        return reader

    yield follow
    pyplot.close("all")
    for saved in tmp_path.glob("*.py"):
        sys.modules.pop(saved.stem, None)


@pytest.mark.parametrize("page", PAGES)
def test_no_block_is_overlooked(page):
    assert 2 * len(blocks(page)) == PAGES[page].read_text(encoding="utf-8").count("```")


@pytest.mark.parametrize("page", sorted(PAGES.keys() - {"house-rules.md", "cases.md"}))
def test_the_examples_run(follow, page):
    follow(page)


def test_the_page_on_house_rules(follow):
    follow("house-rules.md")
    assert Path("add-up.stacko.toml").read_text() == blocks("house-rules.md", "toml")[0].text


def test_its_two_rules_do_what_it_says():
    exec(blocks("house-rules.md", "python")[0].text, rules := {"__name__": "my_rules"})
    tower = parse_tower("R1 G2 B3\nYD RD G1\nBD GR YD\nRD GD GD\nG4 BD RD")
    assert {at.layer for at in State.start(tower, 3, rules["ThreeDown"]).pullable} == {1, 2}
    state, owed = State.start(tower, 3, rules["DrawTwosAddUp"]), []
    for position in ("1b", "1c", "2a", "2b", "2c", "3a", "3c"):
        state = state.apply(f"pull {position}")
        state = state.apply(state.advancing_moves[0])
        owed.append((state.to_move, state.owed))
    assert owed == [(2, 2), (2, 1), (3, 4), (3, 3), (3, 2), (3, 1), (1, 6)]


def test_the_page_on_cases(follow):
    Path("my_rules.py").write_text(blocks("house-rules.md", "python")[0].text)
    follow("cases.md")
    assert judge_case("dispute.stacko.toml").passed
    case = Path("skip.stacko.toml")
    case.write_text(case.read_text().replace("to_move = 1", "to_move = 3"))
    assert str(judge_case(case)).endswith(blocks("cases.md", "text")[0].text.rstrip())
    exec(Path("conftest.py").read_text(), conftest := {})
    Path("add-up.toml").write_text(blocks("house-rules.md", "toml")[0].text)
    rules = conftest["pytest_stacko_rules"](Path("add-up.toml"), "my_rules:DrawTwosAddUp")
    assert judge_case("add-up.toml", rules).passed
