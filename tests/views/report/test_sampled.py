import re

import pytest
from matplotlib.figure import Figure

from stacko import views
from stacko.experiments import statistics


def test_a_report_ranks_the_keys_plots_each_and_says_whether_a_sweep_holds(run, report):
    """A game of twelve layers lasts far beyond six blocks, and one of three seldom does."""
    sample = {"blocks.gap_mm": [0.5, 1], "tower.layers": [3, 12]}
    results = run(games=32, sample=sample, sweep={"limits.max_blocks": [6, 99]})
    text = report(results)
    assert re.search(r"changed with the number of layers \(\d+% of the variance\)\.", text)
    assert "from 6 to 99 depended on the number of layers. It was" in text
    assert "% is left to chance" in text
    assert re.findall("<figcaption>By (.*?)<", text) == ["number of layers", "gap between blocks"]
    assert "Sampled the gap between blocks from 0.5 to 1 mm." in text
    bars = views.plot_sensitivity(results, ax=Figure().subplots()).patches
    assert [bar.get_width() for bar in bars] == list(statistics.sensitivity(results)["share"])


@pytest.mark.parametrize(
    ("length", "peaks"),
    [
        ("30 - (start_height - 6) * (start_height - 6)", [("highest", "6")]),
        ("10 + 20 * (start_height > 6)", []),
    ],
)
def test_a_report_tells_a_peak_and_takes_no_step_for_one(run, report, length, peaks, execute):
    results = run(games=64, sample={"tower.layers": [2, 10]}, settings={"limits.max_blocks": 1})
    execute(results.path, f"UPDATE games SET blocks_moved = {length} + game % 3")
    assert re.findall(r"was (\w+) between the two, near (\d+)", report(results, only=[])) == peaks


def test_a_report_tells_of_an_effect_that_reverses_and_is_nothing_on_average(run, report, execute):
    results = run(games=32, sample={"tower.layers": [2, 9]}, sweep={"limits.max_blocks": [1, 2]})
    length = "20 + point * (2 * start_height - 11) + trial % 3"
    execute(results.path, f"UPDATE games SET blocks_moved = {length}")
    assert "from 1 to 2 depended on the number of layers. It was -" in report(results, only=[])
