"""That a report's pictures can be read, whatever was swept."""

import re
from itertools import pairwise

import pandas as pd
import pytest
from matplotlib.figure import Figure

from stacko import views


def texts(labels):
    return [label.get_text() for label in labels]


def swept(key, values):
    rows = [(seed, value, seed) for seed in range(2) for value in values]
    return pd.DataFrame(rows, columns=["seed", key, "blocks_moved"]).assign(ending="collapse")


@pytest.mark.parametrize(
    "values",
    [
        [0, 0.01, 0.02, 0.1, 1],
        [10, 20, 50, 2000],
        [0.1125 * step for step in range(1, 13)],
        [
            ",".join(["careful", "strategist"] * 5),
            ",".join(["careful"] * 9 + ["safe"]),
            "safe,safe",
        ],
    ],
)
def test_every_value_has_a_label_and_none_overlap(values):
    canvas = Figure((4.2, 4), layout="constrained")
    key = "hand.tremor_mm"
    ax = views.plot_sweep(swept(key, values), key, by=[], ax=canvas.subplots())
    canvas.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert len(boxes) == len(values)
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))
    assert ax.get_xlabel().startswith("tremor (mm)")


def test_a_long_lineup_is_whole_in_a_legend_under_a_plain_title():
    lineups = [",".join(["careful", "strategist"] * 5), ",".join(["careful"] * 9 + ["safe"])]
    games = swept("lineup", lineups).assign(cause="placement")
    legend = views.plot_survival(games, by="lineup", ax=Figure().subplots()).get_legend()
    first, second = texts(legend.get_texts())
    assert re.sub(r"\s", "", first) == lineups[0]
    assert (second, legend.get_title().get_text()) == ("careful\u00d79, safe", "line-up")
