"""The notebooks are run by `pytest --nbmake notebooks`. These check how they were saved."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["tower-stability", "why-towers-fall", "write-an-agent"])
def test_a_notebook_is_saved_after_one_clean_run(name):
    text = (ROOT / "notebooks" / f"{name}.ipynb").read_text(encoding="utf-8")
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert {output["output_type"] for output in outputs} <= {"display_data", "execute_result"}
    assert any("image/png" in output["data"] for output in outputs)
    assert "text/markdown" in outputs[-1]["data"]  # the answer
    assert len(text) < 600_000 and not re.search(r"[\s\"'(]/(tmp|home|root|Users)/", text)


def test_the_readme_gif_is_small():
    path = ROOT / "docs" / "images" / "game.gif"
    with Image.open(path) as gif:
        assert gif.is_animated and path.stat().st_size < 1_000_000
