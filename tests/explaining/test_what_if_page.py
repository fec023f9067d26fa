"""Follows the page on looking inside a game, as a reader would."""

import re
import shlex
from pathlib import Path

from matplotlib import pyplot

PAGE = Path(__file__).parents[2] / "docs" / "what-if.md"


def test_every_example_runs_in_order(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("stacko.explaining.trials._WORK", 1)
    monkeypatch.setattr("stacko.advice.ranking.NODES", 200)
    pyplot.switch_backend("agg")
    examples = re.findall(r"^```(sh|python)\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M)
    names = {}
    for language, text in examples:
        if language == "python":
            exec(text, names)
        else:
            for line in text.splitlines():
                assert cli(*shlex.split(line)[1:]).code == 0, line
    pyplot.close("all")
    assert Path("why.png").exists() and len(names["trace"]) > 2
