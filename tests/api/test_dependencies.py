"""The tests run with every extra installed, so they would not notice an undeclared import."""

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DISTRIBUTIONS = {"PIL": "pillow", "pydantic_core": "pydantic"}


def declared(*extras):
    lists = [PROJECT["dependencies"], *(PROJECT["optional-dependencies"][e] for e in extras)]
    return {re.match(r"[\w-]+", line).group() for lines in lists for line in lines}


def imported(nodes):
    names = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module.split(".")[0])
    return {
        DISTRIBUTIONS.get(n, n.replace("_", "-"))
        for n in names - sys.stdlib_module_names - {"stacko"}
    }


def test_a_plain_install_has_all_that_is_imported_and_extras_load_late():
    for path in (ROOT / "stacko").rglob("*.py"):
        if path.name == "pytest_plugin.py":  # only pytest imports it
            continue
        tree = ast.parse(path.read_text(encoding="utf-8"))
        at_once = declared("env") if path.parent.name == "env" else declared()
        assert imported(tree.body) <= at_once, path
        assert imported(ast.walk(tree)) <= declared("env", "dask", "parquet"), path
