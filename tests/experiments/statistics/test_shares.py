import numpy as np
import pandas as pd
from pytest import approx
from scipy import stats

from stacko.experiments import statistics


def test_a_loss_for_want_of_a_match_is_no_topple():
    games = pd.DataFrame({"seed": range(4), "ending": ["collapse"] + ["no_match"] * 3})
    rates = statistics.topple_rates(games.assign(seating="p,q", toppler=1))
    assert rates[["games", "topples", "even"]].to_numpy().tolist() == [[4, 1, 1 / 8], [4, 0, 1 / 8]]


def test_rotations_that_cancel_never_count_as_more_games_than_there_are(games_of):
    games = games_of(seed=np.arange(20) // 2, seating=["a,b", "b,a"] * 10, winner=1)
    row = statistics.win_rates(games, of="agent").iloc[0]
    count = 20 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 9)) ** 2  # Korn and Graubard's
    reach = 0.5 / np.sqrt(1 + count / stats.norm.ppf(0.975) ** 2)  # Wilson's, at a half
    assert (row["low"], row["high"]) == approx((0.5 - reach, 0.5 + reach))


def test_an_agent_with_several_seats_wins_a_game_once(games_of):
    games = games_of(
        seating=["a,b,b", "b,a,b", "b,b,a", "a,b,b"],
        winner=[2, 2, 1, None],
        ending=["collapse"] * 3 + ["agent_error"],
    )
    rates = statistics.win_rates(games, of="agent").set_index("agent")
    assert rates[["games", "wins"]].T.to_dict("list") == {"a": [3, 1], "b": [3, 2]}
    assert list(rates["even"]) == approx([1 / 3, 2 / 3])


def test_partners_win_together(games_of):
    games = games_of(seating="a,b,a,b", winner=[1, 4, 3], partner=[3, 2, 1], ending="went_out")
    assert list(statistics.win_rates(games)["wins"]) == [2, 1, 2, 1]
    by_agent = statistics.win_rates(games, of="agent")
    assert list(by_agent["wins"]) == [2, 1]
    assert list(by_agent["even"]) == [0.5, 0.5]
