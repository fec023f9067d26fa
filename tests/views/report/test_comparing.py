"""What a report claims, on games whose answer is known by construction."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from stacko import views
from stacko.experiments import statistics
from stacko.experiments.statistics.differences import Contrasts
from stacko.views.report import comparing
from stacko.views.report.layouts import LAYOUTS

LENGTH = LAYOUTS["stacko"].measure


def grid(length, failed=lambda seed, a, b: False, seeds=12, values=(1, 2)):
    """Seeds differ far more than conditions do, so only paired games can show an effect."""
    rows = [
        (seed, a, b, 10 * seed + length(seed, a, b), "crash" if failed(seed, a, b) else "collapse")
        for seed, a, b in product(range(seeds), values, "xy")
    ]
    games = pd.DataFrame(rows, columns=["seed", "a", "b", "blocks_moved", "ending"])
    return games.assign(cause="placement")


def contrasts(games, key="a", column="blocks_moved"):
    return Contrasts(games, column, key, ["a", "b"])


def said_of(games, key="hand.tremor_mm"):
    return comparing.effect_of(key, contrasts(games), LENGTH)


def lead(text):
    return re.search('<p class="lead">(.*?)</p>', text)[1]


def test_a_baseline_whose_games_all_failed_gives_way_and_keeps_its_colour():
    games = grid(lambda seed, a, b: 3 * a, lambda seed, a, b: a == 1, values=(1, 2, 4))
    assert statistics.effects(games, by="a").iloc[0, 1:5].tolist() == [2, 4, 12, 6]
    assert statistics.paired_differences(games, by="a").iloc[-1, :3].tolist() == [4, 12, 6]
    games = games.assign(seating="p,q", winner=1)
    curves = views.plot_survival(games, by="a", ax=Figure().subplots()).lines
    dots = views.plot_win_rates(games, by="a", ax=Figure().subplots()).containers
    colours = {line.get_label(): line.get_color() for line in curves}
    assert {one.get_label(): one.lines[0].get_color() for one in dots} == {
        label: colours[label] for label in ("2", "4")
    }


@pytest.mark.parametrize(
    ("games", "words"),
    [
        (grid(lambda s, a, b: 3 * a), "from 1 to 2 mm lengthened games by 3.0 blocks (2.2 to 3.8)"),
        (grid(lambda s, a, b: 9 - 3 * a), "shortened games by 3.0 blocks (2.2 to 3.8)"),
        (grid(lambda s, a, b: 0.02 * a), "lengthened games by 0.02 blocks (0.01 to 0.03)"),
        (grid(lambda s, a, b: a * (5 if s % 2 else -4)), "no clear difference, at +0.5 blocks (-"),
        (grid(lambda s, a, b: 0, values=(1, 2, 3)), "no difference in any of 12 trials"),
        (grid(lambda s, a, b: 3 * a, seeds=5), "too few finished games"),
        (
            grid(lambda s, a, b: [5.6, 28.7, 10][a - 1], values=(1, 2, 3)),
            "was highest at 2 mm. Changing the tremor from 1 to 2 mm lengthened games by 23.1 "
            "blocks (17.0 to 29.2), and going on to 3 mm shortened games by 18.7",
        ),
        (grid(lambda s, a, b: (a - 3) ** 2, values=(1, 2, 3, 4)), "was lowest at 3 mm"),
        (
            grid(lambda s, a, b: min(a, 2), values=(1, 2, 3)),
            "from 1 to 3 mm lengthened games by 1.0",
        ),
        (
            grid(lambda s, a, b: 2 * (a == "r") - (a == "t"), values="pqrst"),
            "from r to t shortened games by 3.0 blocks (2.2 to 3.8), the largest difference",
        ),
    ],
)
def test_the_sentence_claims_only_what_the_interval_shows(games, words):
    assert words in said_of(games)


def test_one_value_of_many_that_stands_out_by_chance_is_no_finding():
    noise = np.random.default_rng(0).normal(size=(12, 20))
    noise -= noise.mean(axis=0)
    # By itself, value 1 is now just clear of value 0.
    noise[:, 1] += 2.8 * (noise[:, 1] - noise[:, 0]).std(ddof=1) / 12**0.5
    games = grid(lambda seed, a, b: noise[seed, a], values=range(20))
    assert statistics.effects(games, by=["a", "b"])["low"][0] > 0
    assert "made no clear difference: the means of its 20 values" in said_of(games)


def test_a_change_in_a_share_is_in_percentage_points():
    games = grid(lambda seed, a, b: 0).eval("fell = a == 2 and b == 'x'")
    said = comparing.effect_of(
        "players", contrasts(games, "a", "fell"), LAYOUTS["single-pull"].measure
    )
    assert "raised the chance of a fall by 50.0 percentage points" in said


def test_the_overview_tells_the_keys_that_matter_from_the_rest():
    games = grid(lambda seed, a, b: a)
    both = {"blocks.friction": contrasts(games), "hand.model": contrasts(games, "b")}
    said = comparing.overview(both, LENGTH)
    assert said.endswith("changed with friction, but not clearly with the kind of hand.")


def test_two_keys_get_an_effect_each_and_a_panel_for_each_value(run, report):
    results = run(games=8, sweep={"tower.layers": [3, 9, 6], "rules.matching": [True, False]})
    text, means = report(results), results.games.groupby("tower.layers")["blocks_moved"].mean()
    assert "changed with the number of layers" in lead(text)
    assert f"from 3 to 9 lengthened games by {means[9] - means[3]:.1f} blocks" in text
    assert "Changing colour matching from on to off" in text
    assert re.findall("<figcaption>Survival, with (.*?)<", text) == [
        "colour matching = on",
        "colour matching = off",
    ]
    assert "tower.layers" not in text[: text.index('id="settings"')]
    assert "These plots show" not in text
