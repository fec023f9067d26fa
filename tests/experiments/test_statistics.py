from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from stacko import intervals
from stacko.errors import InputError
from stacko.experiments import statistics
from stacko.experiments.storage.summary import with_interval


def games_of(**columns):
    table = pd.DataFrame(columns)
    usual = {"seed": range(len(table)), "ending": "collapse", "cause": "dragged"}
    return table.assign(**{name: value for name, value in usual.items() if name not in table})


def wilson(count, total):
    return tuple(stats.binomtest(count, total).proportion_ci(method="wilson"))


@given(st.integers(4, 60), st.integers(3, 60))
@settings(max_examples=40)
def test_independent_games_get_the_plain_wilson_interval(wins, losses):
    share = intervals.proportion(+Counter({(1, 1): wins, (0, 1): losses + 1}))
    assert share[1:] == approx(wilson(wins, wins + losses + 1))


def test_a_few_hits_get_poissons_bound_on_the_near_side():
    """Brown, Cai and DasGupta (2001) give 0.0513 hits for one."""
    share = intervals.proportion(Counter({(1, 1): 1, (0, 1): 99}))
    assert share[1:] == approx((0.0513 / 100, wilson(1, 100)[1]), rel=1e-3)
    assert intervals.proportion(Counter({(0, 1): 9}))[1:] == approx(wilson(0, 9))


def test_a_rare_outcomes_interval_holds_the_exact_one_of_its_count():
    found = intervals.mean(Counter({(0, 1): 998, (10, 1): 2}), least=0)
    low, high = stats.binomtest(2, 1000).proportion_ci()
    assert found.low <= 10 * low and 10 * high <= found.high <= 15 * high


def test_copies_of_a_game_do_not_narrow_an_interval():
    once = games_of(winner=[1] * 6 + [2] * 14, seating="a,b", blocks_moved=range(20))
    thrice = pd.concat([once] * 3)
    for table in (statistics.win_rates, statistics.means, statistics.survival, statistics.hazard):
        assert table(thrice)[["low", "high"]].values == approx(table(once)[["low", "high"]].values)
    assert tuple(statistics.win_rates(thrice).loc[0, ["low", "high"]]) == approx(wilson(6, 20))


def test_rotations_that_cancel_never_count_as_more_games_than_there_are():
    games = games_of(seed=np.arange(20) // 2, seating=["a,b", "b,a"] * 10, winner=1)
    row = statistics.win_rates(games, of="agent").iloc[0]
    count = 20 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 9)) ** 2  # Korn and Graubard's
    reach = 0.5 / np.sqrt(1 + count / stats.norm.ppf(0.975) ** 2)  # Wilson's, at a half
    assert (row["low"], row["high"]) == approx((0.5 - reach, 0.5 + reach))


@pytest.mark.parametrize("trials", [3, 5, 10])
def test_a_share_from_a_few_trials_of_many_games_is_covered(trials):
    rng = np.random.default_rng(3)
    wins = rng.binomial(9, rng.beta(1, 2, (1000, trials)))  # the mean share is a third
    found = (intervals.proportion(Counter((count, 9) for count in row)) for row in wins)
    assert sum(low <= 1 / 3 <= high for _, low, high in found) >= 929  # 95%, less 3 deviations


@pytest.mark.parametrize("lengths", [[41, 43], [30, 41, 47], [1, 9]])
def test_a_mean_of_a_few_games_has_students_interval_down_to_zero(lengths):
    row = statistics.means(games_of(blocks_moved=lengths)).iloc[0]
    low, high = stats.ttest_1samp(lengths, 0).confidence_interval()
    assert (row["low"], row["high"]) == approx((max(low, 0), high))


def test_an_agent_with_several_seats_wins_a_game_once():
    games = games_of(
        seating=["a,b,b", "b,a,b", "b,b,a", "a,b,b"],
        winner=[2, 2, 1, None],
        ending=["collapse"] * 3 + ["agent_error"],
    )
    rates = statistics.win_rates(games, of="agent").set_index("agent")
    assert rates[["games", "wins"]].T.to_dict("list") == {"a": [3, 1], "b": [3, 2]}
    assert list(rates["even"]) == approx([1 / 3, 2 / 3])


def test_partners_win_together():
    games = games_of(seating="a,b,a,b", winner=[1, 4, 3], partner=[3, 2, 1], ending="went_out")
    assert list(statistics.win_rates(games)["wins"]) == [2, 1, 2, 1]
    by_agent = statistics.win_rates(games, of="agent")
    assert list(by_agent["wins"]) == [2, 1]
    assert list(by_agent["even"]) == [0.5, 0.5]


def test_survival_and_hazard_by_hand():
    # Falls at the second block (pulling it, and placing it) and the fourth; one game stops at two.
    games = games_of(
        blocks_moved=[1, 2, 2, 3, None],
        ending=["collapse", "collapse", "limit", "collapse", "timeout"],
        cause=["dragged", "placement", None, "probe", None],
        start_height=[3, 3, 3, 4, None],
        height=[4, 4, 4, 5, None],
    )
    assert list(statistics.survival(games)["survival"]) == [1, 1, 0.5, 0.5, 0]
    by_move = statistics.hazard(games)
    assert list(by_move["at_risk"]) == [4, 4, 1, 1]
    assert list(by_move["hazard"]) == [0, 0.5, 0, 1]
    pooled = statistics.hazard(games, width=3)
    assert pooled[["move", "at_risk", "ended"]].values.tolist() == [[1, 9, 2], [4, 1, 1]]
    assert tuple(pooled.loc[0, ["low", "high"]]) == approx(wilson(2, 9))
    by_height = statistics.hazard(games, against="height")
    assert by_height[["height", "at_risk", "ended"]].values.tolist() == [
        [3, 3, 0],
        [4, 4, 2],
        [5, 1, 1],
    ]


@given(st.lists(st.tuples(st.integers(1, 12), st.booleans()), min_size=1, max_size=30))
@settings(max_examples=30)
def test_survival_is_scipys_kaplan_meier(lives):
    lengths, fell = map(np.array, zip(*lives, strict=True))
    endings = np.where(fell, "collapse", "limit")
    curve = statistics.survival(games_of(blocks_moved=lengths, ending=endings, cause="placement"))
    expected = stats.ecdf(stats.CensoredData.right_censored(lengths, ~fell)).sf
    assert curve["survival"].values == approx(expected.evaluate(curve["move"]))
    assert (curve["low"] <= curve["survival"]).all()
    assert (curve["survival"] <= curve["high"]).all()


def test_uncensored_survival_has_wilson_bands():
    curve = statistics.survival(games_of(blocks_moved=range(1, 11)))
    for row in curve[1:].itertuples():
        assert (row.low, row.high) == approx(wilson(11 - row.move, 10))


def test_intervals_cover_a_known_mean():
    rng = np.random.default_rng(1)
    samples = (Counter((value, 1) for value in rng.poisson(4, 15)) for _ in range(300))
    covered = sum(low <= 4 <= high for _, low, high in map(intervals.mean, samples))
    assert 274 <= covered <= 296  # 95% of 300, give or take three standard deviations


@pytest.mark.parametrize("count", [200, 3000])
def test_a_means_interval_is_students_for_normal_values(count):
    values = np.random.default_rng(2).normal(10, 2, count)
    found = intervals.mean(Counter((value, 1) for value in values))
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == approx((low, high), abs=0.04 * (high - low))


def test_pairing_removes_what_the_towers_share():
    towers = np.arange(0, 100, 5)
    games = games_of(
        seed=[*range(20), *range(20)],
        grip=[1] * 20 + [2] * 20,
        blocks_moved=[*towers, *(towers + 3)],
        ending=["timeout"] + ["collapse"] * 39,
    )
    assert statistics.paired_differences(games, by="grip").values[0] == approx(
        [2, 19, 3, 3 * 0.025 ** (1 / 19), 6 - 3 * 0.025 ** (1 / 19)]
    )
    reverse = statistics.paired_differences(games, by="grip", baseline={"grip": 2})
    assert list(reverse["difference"]) == [-3]
    assert list(statistics.means(games, by="grip")["failed"]) == [1, 0]


def test_safe_play_has_the_known_mean_lengths(run):
    results = run(games=150, sweep={"rules.matching": [True, False]})
    table = statistics.means(results)
    for row, known in zip(table.itertuples(), (40.84, 50.31), strict=True):
        assert row.mean == approx(known, abs=row.high - row.low)  # four standard errors
    shares = statistics.causes(results, by=[]).set_index("cause")["share"]
    assert shares["no_safe_block"] == 1


def test_the_short_table_the_results_and_an_export_agree(run):
    results = run(games=20, lineups=["safe,safe,random", "safe,careful"])
    results.export("x.csv")
    for games in (results, pd.read_csv("x.csv")):
        rates = statistics.win_rates(games, of="agent")[["rate", "low", "high"]]
        tallied = [share for one in results._tallies() for share in one.wins.values()]
        assert rates.values == approx(np.array(tallied))
        lengths = statistics.means(games)[["mean", "low", "high"]]
        assert lengths.values == approx(np.array([one.length for one in results._tallies()]))


def test_an_unknown_column_is_named(run):
    with pytest.raises(InputError, match="did you mean blocks_moved"):
        statistics.means(run(), measure="block_moved")


def test_games_with_other_seeds_are_compared_by_welchs_error():
    rng = np.random.default_rng(1)
    old, new = rng.normal(30, 3, 20), rng.normal(35, 9, 40)
    games = games_of(grip=[1] * 20 + [2] * 40, blocks_moved=[*old, *new])
    (row,) = statistics.effects(games, by="grip").itertuples()
    error = row.difference / stats.ttest_ind(new, old, equal_var=False).statistic
    assert row.difference == approx(new.mean() - old.mean())
    assert row.high - row.difference == approx(stats.t.ppf(0.975, 19) * error)


def test_a_narrow_interval_is_shown_with_its_width():
    assert with_interval((29.81, 29.77, 29.84)) == "29.81 (29.77 to 29.84)"
    assert with_interval((29.81, 29.7, 29.9)) == "29.8 (29.7 to 29.9)"
