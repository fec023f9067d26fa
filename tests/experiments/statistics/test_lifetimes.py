import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from stacko.experiments import statistics


def test_survival_and_hazard_by_hand(games_of, scipys_wilson):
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
    assert tuple(pooled.loc[0, ["low", "high"]]) == approx(scipys_wilson(2, 9))
    by_height = statistics.hazard(games, against="height")
    assert by_height[["height", "at_risk", "ended"]].values.tolist() == [
        [3, 3, 0],
        [4, 4, 2],
        [5, 1, 1],
    ]


@given(st.lists(st.tuples(st.integers(1, 12), st.booleans()), min_size=1, max_size=30))
@settings(max_examples=30)
def test_survival_is_scipys_kaplan_meier(games_of, lives):
    lengths, fell = map(np.array, zip(*lives, strict=True))
    endings = np.where(fell, "collapse", "limit")
    curve = statistics.survival(games_of(blocks_moved=lengths, ending=endings, cause="placement"))
    expected = stats.ecdf(stats.CensoredData.right_censored(lengths, ~fell)).sf
    assert curve["survival"].values == approx(expected.evaluate(curve["move"]))
    assert (curve["low"] <= curve["survival"]).all()
    assert (curve["survival"] <= curve["high"]).all()


def test_uncensored_survival_has_wilson_bands(games_of, scipys_wilson):
    curve = statistics.survival(games_of(blocks_moved=range(1, 11)))
    for row in curve[1:].itertuples():
        assert (row.low, row.high) == approx(scipys_wilson(11 - row.move, 10))
