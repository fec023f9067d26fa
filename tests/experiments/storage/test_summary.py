import numpy as np
import pandas as pd
from pytest import approx

from stacko.experiments import statistics
from stacko.experiments.storage.summary import with_interval


def test_the_short_table_the_results_and_an_export_agree(run):
    results = run(games=20, lineups=["safe,safe,random", "safe,careful"])
    results.export("x.csv")
    for games in (results, pd.read_csv("x.csv")):
        rates = statistics.win_rates(games, of="agent")[["rate", "low", "high"]]
        tallied = [share for one in results._tallies() for share in one.wins.values()]
        assert rates.values == approx(np.array(tallied))
        lengths = statistics.means(games)[["mean", "low", "high"]]
        assert lengths.values == approx(np.array([one.length for one in results._tallies()]))


def test_a_narrow_interval_is_shown_with_its_width():
    assert with_interval((29.81, 29.77, 29.84)) == "29.81 (29.77 to 29.84)"
    assert with_interval((29.81, 29.7, 29.9)) == "29.8 (29.7 to 29.9)"
