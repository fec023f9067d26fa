"""The notebooks are run by `pytest --nbmake notebooks`. These check how they were saved."""

import ast
import json
import re
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
NAMES = [
    "tower-stability",
    "when-to-pull-fast",
    "which-assumptions-matter",
    "why-towers-fall",
    "write-an-agent",
]


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_is_saved_after_one_clean_run(name):
    text = (ROOT / "notebooks" / f"{name}.ipynb").read_text(encoding="utf-8")
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert {output["output_type"] for output in outputs} <= {"display_data", "execute_result"}
    assert any("image/png" in output["data"] for output in outputs)
    assert "text/markdown" in outputs[-1]["data"]  # the answer
    assert len(text) < 600_000 and not re.search(r"[\s\"'(]/(tmp|home|root|Users)/", text)


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_uses_only_promised_names(name):
    lines = (ROOT / "tests" / "api" / "promised.txt").read_text(encoding="utf-8").splitlines()
    promised = {line.rsplit(".", cut)[0] for line in lines for cut in (0, 1)}  # and their modules
    cells = json.loads((ROOT / "notebooks" / f"{name}.ipynb").read_bytes())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    nodes = list(ast.walk(ast.parse(code)))
    imported = {"stacko": "stacko"} | {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("stacko")
        for alias in node.names
    }
    reads = [(ast.unparse(n.value), n.attr) for n in nodes if isinstance(n, ast.Attribute)]
    used = {f"{imported[owner]}.{attribute}" for owner, attribute in reads if owner in imported}
    assert (used | set(imported.values())) - promised == set()
    assert [attribute for _, attribute in reads if attribute.startswith("_")] == []


def test_the_readme_gif_is_small():
    path = ROOT / "docs" / "images" / "game.gif"
    with Image.open(path) as gif:
        assert gif.is_animated and path.stat().st_size < 1_000_000
