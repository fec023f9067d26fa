from stacko.views.report import comparing, figures
from stacko.views.report.layouts import LAYOUTS
from stacko.views.report.study import Study


def texts(labels):
    return [label.get_text() for label in labels]


def test_plots_that_leave_conditions_out_say_how_many(run, report, monkeypatch):
    monkeypatch.setattr(figures, "_MOST_PANELS", 1)
    text = report(
        run("cards", games=1, sweep={"players": [2, 3, 4], "forget_uno": [0, 1]}),
        only=["survival_section"],
    )
    assert "These plots show 3 of the 6 conditions" in text
    assert "These plots show" not in text[: text.index("<nav>")]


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
