import inspect
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

CASE = 'players = 2\ntower = """\nR1 G2 B3\nY4 R2 G1\n"""\n'
NO_PULL_FROM_A = """
from stacko.rules import HouseRules

class Mine(HouseRules):
    def in_reach(self, state, position):
        return position.slot > 0 and super().in_reach(state, position)

def pytest_stacko_rules(path, name):
    return Mine
"""


def run_pytest(folder, files, flags=("-p", "stacko.pytest_plugin")):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return subprocess.run(
        [sys.executable, "-m", "pytest", *flags, "-v"],
        cwd=folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"},
        capture_output=True,
        text=True,
        check=False,
    )


def test_our_own_cases_are_collected(request):
    """Without the plugin they would not fail, but vanish."""
    loaded = [getattr(one, "__name__", "") for one in request.config.pluginmanager.get_plugins()]
    assert "stacko.pytest_plugin" in loaded, "install stacko again: pip install -e ."
    cases = list(Path(__file__).parent.glob("*/cases/*.toml"))
    assert cases and all(path.name.endswith(".stacko.toml") for path in cases)


def test_each_case_is_a_test_under_the_rules_of_its_folder(tmp_path):
    fewer = CASE + '[expect]\npullable = ["1b", "1c"]'
    files = {
        "right.stacko.toml": CASE + "[expect]\nowed = 1",
        "wrong.stacko.toml": CASE + 'moves = ["pull 1a", "place b"]\n[expect]\nto_move = 1',
        "broken.stacko.toml": CASE + "[expect]\nowd = 1",
        "cards.stacko.toml": 'hands = ["R5", "R2"]\ndiscard = "R1"\n[expect]\nto_move = 1',
        "named.stacko.toml": CASE + '[rules]\nhouse = "trap:Rules"',
        "trap.py": 'open("imported", "w")',
        "._right.stacko.toml": "\0\5\26\7\0\2\0\0Mac OS X",
        "plain.toml": "not even TOML",
        "outside.stacko.toml": fewer,
        "family/inside.stacko.toml": fewer,
        "family/conftest.py": NO_PULL_FROM_A,
    }
    out = run_pytest(tmp_path, files).stdout
    lines = [line.split("::")[1].split() for line in out.splitlines() if line.endswith("%]")]
    assert {name: result for name, result, *_ in lines} == {
        **dict.fromkeys(["right", "cards", "inside"], "PASSED"),
        **dict.fromkeys(["wrong", "broken", "named", "outside"], "FAILED"),
    }
    words = " ".join(out.split())
    assert "After pull 1a, place b: a b c 3 - Y4 - 2 R1 G2 B3 1 - R2 G1" in words
    assert "expected got to_move 1 2" in words
    assert "did you mean owed?" in words
    assert "needs the house rules trap:Rules; return that name from pytest_stacko_rules" in words
    assert "Traceback" not in out and not (tmp_path / "imported").exists()


def test_a_project_with_no_cases_loads_no_more_of_stacko(tmp_path):
    test = """
import sys

def test_it():
    assert {"numpy", "pydantic", "stacko.rules", "stacko.cases"}.isdisjoint(sys.modules)
    assert "stacko.pytest_plugin" in sys.modules
"""
    assert run_pytest(tmp_path, {"test_other.py": test}).returncode == 0


@pytest.mark.parametrize(
    ("flags", "result"),
    [(("-p", "stacko.pytest_plugin", "--import-mode=importlib"), "2 passed"), ((), "1 passed")],
    ids=["importlib", "no-plugin"],
)
def test_the_manuals_conftest(tmp_path, flags, result):
    def example(page, language):
        text = (Path(__file__).parents[1] / "docs" / "how-to" / page).read_text(encoding="utf-8")
        return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]

    files = {
        "family/conftest.py": example("cases.md", "python"),
        "family/my_rules.py": example("house-rules.md", "python"),
        "family/add-up.stacko.toml": example("house-rules.md", "toml"),
        "family/test_other.py": "def test_it(): pass",
    }
    ran = run_pytest(tmp_path, files, flags)
    assert ran.returncode == 0 and result in ran.stdout


def test_the_plugin_uses_nothing_that_pytest_6_lacks(monkeypatch):
    for name in ("version_tuple", "PytestPluginManager"):
        monkeypatch.delattr(pytest, name)
    plugin = runpy.run_path(str(Path(__file__).parents[1] / "stacko" / "pytest_plugin.py"))
    assert set(inspect.signature(plugin["pytest_collect_file"]).parameters) <= {"path", "parent"}
