import pandas as pd
import pytest
from pytest import approx

from stacko.errors import InputError
from stacko.experiments import statistics


def test_copies_of_a_game_do_not_narrow_an_interval(games_of, scipys_wilson):
    once = games_of(winner=[1] * 6 + [2] * 14, seating="a,b", blocks_moved=range(20))
    thrice = pd.concat([once] * 3)
    for table in (statistics.win_rates, statistics.means, statistics.survival, statistics.hazard):
        assert table(thrice)[["low", "high"]].values == approx(table(once)[["low", "high"]].values)
    assert tuple(statistics.win_rates(thrice).loc[0, ["low", "high"]]) == approx(
        scipys_wilson(6, 20)
    )


def test_an_unknown_column_is_named(run):
    with pytest.raises(InputError, match="did you mean blocks_moved"):
        statistics.means(run(), measure="block_moved")
