"""What a report claims, on games whose answer is known by construction."""

import re
import sqlite3
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from stacko import views
from stacko.experiments import load, statistics
from stacko.experiments.statistics.differences import Contrasts, chance_alone
from stacko.views import key_words as keys
from stacko.views.report import comparing, figures, sources, winners
from stacko.views.report.layouts import LAYOUTS
from stacko.views.report.page import description

LENGTH = LAYOUTS["stacko"].measure
SAMPLES = Path(__file__).parents[1] / "samples"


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


def test_effects_find_what_each_key_adds_even_when_failures_are_lopsided():
    games = grid(
        lambda seed, a, b: 3 * a + 50 * (b == "y"),
        failed=lambda seed, a, b: (a, b) == (2, "y") and seed < 9,
        values=(2, 1),
    )
    found = statistics.effects(games, by=["a", "b"]).to_numpy().tolist()
    assert [row[:5] for row in found] == [["a", 1, 2, 12, 3], ["b", "x", "y", 12, 50]]


def test_an_effect_counts_the_games_of_a_seed_as_one_trial():
    games = grid(lambda seed, a, b: a * (seed % 3))
    once = statistics.effects(games[games["b"] == "x"], by=["a"])
    twice = statistics.effects(games, by=["a", "b"]).iloc[:1]
    pd.testing.assert_frame_equal(once, twice)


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


def test_a_loss_for_want_of_a_match_is_no_topple():
    games = pd.DataFrame({"seed": range(4), "ending": ["collapse"] + ["no_match"] * 3})
    rates = statistics.topple_rates(games.assign(seating="p,q", toppler=1))
    assert rates[["games", "topples", "even"]].to_numpy().tolist() == [[4, 1, 1 / 8], [4, 0, 1 / 8]]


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


@pytest.mark.parametrize(("values", "noise"), [(12, "normal"), (4, "exponential")])
def test_a_sweep_of_pure_noise_gets_a_claim_about_one_time_in_twenty(values, noise):
    runs = getattr(np.random.default_rng(1), noise)(size=(3000, 20, values))
    claims = sum(chance_alone(run - run.mean(axis=1, keepdims=True)) <= 0.05 for run in runs)
    assert 75 <= claims <= 186  # 5% of 3,000, and three standard deviations more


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


@pytest.mark.parametrize(("wins", "clear"), [(17, False), (21, True)])
def test_one_seat_of_ten_must_stand_out_from_them_all(wins, clear):
    """Of 100 games, a seat wins 17 or more 2% of the time, and 21 or more 0.08%."""
    seats_won = [1] * wins + [2 + game % 9 for game in range(100 - wins)]
    games = pd.DataFrame({"seed": range(100), "winner": seats_won})
    seats = statistics.win_rates(games.assign(ending="collapse", seating=",".join("p" * 10)))
    assert seats["low"][0] > 0.1
    assert ("seat 1 won" in winners.fairness(seats, 100)) == clear


@pytest.mark.parametrize(("wins", "clear"), [(59, False), (60, True)])
def test_a_lead_is_clear_only_beyond_its_interval(wins, clear):
    """Wilson's interval leaves out a half once the lead is 1.96 times 5 wins in 100."""
    seats_won = [1] * wins + [2] * (100 - wins)
    games = pd.DataFrame({"seed": range(100), "winner": seats_won})
    games = games.assign(ending="collapse", seating="p,q")
    best = winners.leader(statistics.win_rates(games, of="agent"), 100)
    assert best.startswith("The best agent was p" if clear else "No agent is clearly best")
    assert ("seat 1 won" in winners.fairness(statistics.win_rates(games), 100)) == clear


def test_two_keys_get_an_effect_each_and_a_panel_for_each_value(run, page):
    results = run(games=8, sweep={"tower.layers": [3, 9, 6], "rules.matching": [True, False]})
    text, means = page(results), results.games.groupby("tower.layers")["blocks_moved"].mean()
    assert "changed with the number of layers" in lead(text)
    assert f"from 3 to 9 lengthened games by {means[9] - means[3]:.1f} blocks" in text
    assert "Changing colour matching from on to off" in text
    assert re.findall("<figcaption>Survival, with (.*?)<", text) == [
        "colour matching = on",
        "colour matching = off",
    ]
    assert "tower.layers" not in text[: text.index('id="settings"')]
    assert "These plots show" not in text


def test_plots_that_leave_conditions_out_say_how_many(run, page, monkeypatch):
    monkeypatch.setattr(figures, "_MOST_PANELS", 1)
    text = page(run("cards", games=1, sweep={"players": [2, 3, 4], "forget_uno": [0, 1]}))
    assert "These plots show 3 of the 6 conditions" in text
    assert "These plots show" not in text[: text.index("<nav>")]


def test_a_tournament_has_a_standing_without_self_play_or_failed_games(run, page):
    lineups = [["trouble:Cancelled"] * 2, ["random", "safe"], ["random", "random"]]
    results = run(games=12, lineups=lineups)
    games = results.games[results.games["lineup"] == "random,safe"]
    rate = (games["winner_agent"] == "safe").mean()
    text = page(results)
    assert lead(text).startswith(f"The best agent was safe, which won {rate:.1%}")
    standing = text[text.index('id="overall-standing"') :].partition("</section>")[0]
    assert re.findall(r'"(?:agent|games)">(\w+)', standing) == ["safe", "24", "random", "24"]
    assert "Every game failed with line-up = trouble:Cancelled, trouble:Cancelled." in text
    assert 'data-heading="from">random, safe<' in text


def test_a_standing_says_when_it_is_not_a_fair_one(run, page):
    lineups = [["safe", "random"], ["careful", "random"]]
    text = page(run("cards", games=1, lineups=[["careful", "random"]], rotate=False))
    assert "a lead may be the seat's" in text
    assert "Not every agent met" not in text
    text = page(run(games=1, lineups=lineups, settings={"tower.layers": 3}))
    assert "Not every agent met" in text
    assert "a lead may be the seat's" not in text


def test_a_description_is_shown_only_with_the_settings_that_it_describes(run, cli):
    def shown(*scenario, **options):
        return description(run(*scenario, games=1, **options)._header)

    assert shown().startswith("Four safe players")
    assert shown(players="random,random") == shown(sweep={"tower.layers": [3, 4]}) == ""
    assert shown(settings={"tower.layers": 3, "description": "Short"}) == "Short"
    Path("mine.toml").write_text(cli("scenarios", "ideal").out.replace('"safe"', '"random"'))
    assert shown("mine.toml") == ""


def sources_of(results, **changes):
    for key, table in changes.items():
        results._header.points[0].settings[key] |= table
    return {one.key: one.source for one in sources.settings_of(results)}


def test_only_values_that_have_a_source_are_called_measured(run):
    results = run("jenga", games=1, settings={"physics.engine": "ideal", "tower.layers": 3})
    assert sources_of(results)["hand.reflex_s"] == "not used"
    found = sources_of(results, physics={"engine": "pybullet"}, blocks={"mass_g": 15})
    assert {key for key, source in found.items() if "published" in source} == {
        f"hand.{name}" for name in ("reflex_s", "reaction_s", "tremor_mm", "force_sense")
    }
    assert "Jenga" in found["blocks.length_mm"]
    assert found["blocks.mass_g"] == found["blocks.friction"] == found["hand.aim_deg"] == "assumed"
    assert sources_of(results, hand={"reflex_s": 0.3})["hand.reflex_s"] == "assumed"


def test_only_the_columns_of_a_measured_set_are_called_measured(run):
    Path("set.csv").write_text("length_mm\n" + "75.1\n74.9\n" * 5)
    found = sources_of(run(games=1, settings={"blocks.measured": "set.csv", "tower.layers": 3}))
    assert found["blocks.length_mm"] == "measured on your own blocks"
    assert found["blocks.width_mm"] == "assumed"


@pytest.mark.parametrize("name", ["v1", "cards-v1", "jenga-v1"])
def test_files_of_version_1_have_reports(page, name):
    text = page(load(SAMPLES / f"experiment-{name}.sqlite"))
    assert "Mean length of a game" in text
    assert ("Measured on a wooden Jenga set" in text) == (name == "jenga-v1")


def test_a_key_has_a_plain_name_and_a_unit_even_if_it_is_not_listed():
    assert keys.title_of("hand.max_speed_mm_s") == "hand's top speed (mm/s)"
    assert keys.setting_text("new.side_force_n", 0.5) == "new side force = 0.5 N"


def test_a_report_says_how_much_fell(run, page):
    results = run(games=5)
    assert "What fell" not in page(results) and results.games["blocks_fallen"].isna().all()
    with closing(sqlite3.connect(results.path)) as connection, connection:
        connection.execute("UPDATE games SET blocks_fallen = 1 + 40 * (game > 2)")
    text = page(results)
    assert "In 3 of 5 falls, no more than 2 blocks fell." in text
    assert 'data-heading="mean blocks fallen">17.0 ' in text
    assert "the tower fell" not in text
