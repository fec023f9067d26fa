"""That a report's pictures can be read, whatever was swept."""

import re
from itertools import pairwise

import pandas as pd
import pytest
from matplotlib.figure import Figure

from stacko import views
from stacko.views.report import comparing, figures
from stacko.views.report.layouts import LAYOUTS
from stacko.views.report.study import Study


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


def test_many_values_share_one_plot_of_means_and_a_heat_map_is_in_order(run, monkeypatch):
    canvases = []
    monkeypatch.setattr(figures, "_address", lambda canvas: canvases.append(canvas) or "")
    sweep = {"tower.layers": [10, *range(2, 10), 11], "table.tilt_deg": [2, 0, 0.5]}
    results = run(games=1, sweep=sweep, settings={"limits.max_blocks": 1})
    study, layers = Study(results, LAYOUTS["stacko"].measure), list(map(str, range(2, 12)))
    assert [panel.conditions for panel in study.panels] == [5] * 6
    list(comparing._heat_maps(study))
    list(comparing.means_section(study))
    heat_map, *means = (canvas.axes[0] for canvas in canvases)
    assert texts(heat_map.get_yticklabels()) == ["0", "0.5", "2"]
    assert [texts(ax.get_xticklabels()) for ax in (heat_map, *means)] == [layers] * 4
