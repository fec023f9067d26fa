"""Whether a finding holds across the assumptions: its figure in each half of every key's range."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stacko.experiments.planning.request import read_request
from stacko.experiments.planning.varied_keys import Ranges
from studies.comparing import ratio_of_sums

ASSUMED = {  # as floats, since an end that is typed as 0 would make a key a whole number
    key: (float(low), float(high))
    for key, (low, high) in read_request("assumptions", {}).sample.items()
}


def mean_by_trial(values: pd.Series) -> tuple[float, float, float]:
    """With its 95% interval. Rows with one index share a trial, and are resampled together."""
    sums, counts = values.astype(float).groupby(level=0).agg(["sum", "count"]).to_numpy().T
    return ratio_of_sums(sums, counts)


def by_halves(values: pd.Series, sampled: pd.DataFrame, ranges: Ranges) -> pd.DataFrame:
    """The least mean first. `sampled` has one row for each trial."""
    rows = {}
    for key, ends in ranges.items():
        upper = (sampled[key] > np.mean(ends)).loc[values.index].to_numpy()
        for name, inside in (("lower", ~upper), ("upper", upper)):
            rows[f"the {name} half of {key}"] = mean_by_trial(values[inside])
    return pd.DataFrame(rows, index=["mean", "low", "high"]).T.sort_values("mean")


def print_halves(
    figures: Mapping[str, pd.Series], sampled: pd.DataFrame, ranges: Ranges = ASSUMED
) -> None:
    """The extreme halves are picked from many, so chance alone would set them somewhat apart."""
    for name, values in figures.items():
        halves = by_halves(values, sampled, ranges)
        print(f"\n{name}: {_in_words(*mean_by_trial(values))}, of {len(values)}")
        for half, figure in halves.iloc[[0, -1]].iterrows():
            print(f"  {_in_words(*figure)} in {half}")
        print(
            f"  of {len(halves)} halves, {(halves['low'] > 0).sum()} are clearly over 0"
            f" and {(halves['high'] < 0).sum()} clearly under"
        )


def print_quarters(games: pd.DataFrame, measure: str, keys: list[str]) -> None:
    """In each pair of halves of two keys."""
    uppers = [games[key] > np.mean(ASSUMED[key]) for key in keys]
    for halves, values in games[measure].groupby(uppers):
        names = (
            f"{'upper' if up else 'lower'} {key}" for up, key in zip(halves, keys, strict=True)
        )
        print(f"  {_in_words(*mean_by_trial(values))} in the {' and the '.join(names)}")


def _in_words(mean: float, low: float, high: float) -> str:
    return f"{mean:.1f} ({low:.1f} to {high:.1f})"
