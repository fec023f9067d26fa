import pandas as pd
from matplotlib.figure import Figure

from stacko import views
from stacko.experiments import statistics


def test_a_pooled_hazard_is_drawn_over_the_moves_that_it_pools():
    games = pd.DataFrame({"seed": range(10), "blocks_moved": [2] * 5 + [6] * 5})
    games = games.assign(ending="collapse", cause="placement")
    (line,) = views.plot_hazard(games, width=3, ax=Figure().subplots()).lines
    assert line.get_xydata().tolist() == [[0.5, 0.2], [3.5, 0.2], [3.5, 1 / 3], [6.5, 1 / 3]]


def test_the_band_of_a_long_game_has_few_points():
    games = pd.DataFrame({"seed": [0, 1], "length": [10, 5000], "ending": ["went_out", "limit"]})
    (band,) = views.plot_survival(games, ax=Figure().subplots()).collections
    xs = band.get_paths()[0].vertices[:, 0]
    assert set(xs) == {0, 1, 10, 5000}


def test_plots_draw_the_statistics_on_the_axes_given(run):
    results = run(games=8, sweep={"tower.layers": [9, 4]})
    left, right = Figure().subplots(1, 2)
    assert views.plot_survival(results, ax=left) is left
    assert [text.get_text() for text in left.get_legend().get_texts()] == ["9", "4"]
    drawn = [y for line in left.lines for y in line.get_ydata()]
    assert drawn == list(statistics.survival(results)["survival"])
    line = views.plot_sweep(results.games, "tower.layers", ax=right).lines[0]
    means = results.games.groupby("tower.layers")["blocks_moved"].mean()
    assert (list(line.get_xdata()), list(line.get_ydata())) == ([4, 9], list(means))
