"""Comparing the values of one key, with the other keys held still."""

from collections.abc import Sequence
from itertools import combinations
from math import nan, sqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from stacko.experiments import intervals
from stacko.experiments.intervals import MISS
from stacko.experiments.statistics.groups import groups, sound, trials_of

# Fewer trials than this all point the same way, by chance alone, more than one time in twenty.
FEWEST_TRIALS = 6


class Contrast(NamedTuple):
    baseline: Any
    value: Any
    trials: int
    difference: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """1 for a clear rise, -1 for a clear fall, or else 0."""
        return int(self.low > 0) - int(self.high < 0) if self.trials >= FEWEST_TRIALS else 0


class Contrasts:
    """Games are paired by seed. Those of runs that had other seeds are compared as they are."""

    def __init__(self, games: pd.DataFrame, column: str, key: str, keys: Sequence[str]) -> None:
        others = [other for other in keys if other != key]
        held = games.groupby(others, dropna=False, observed=True).ngroup() if others else 0
        cells = pd.DataFrame({"held": held, "seed": games["seed"]})
        cells["y"] = sound(games)[column].astype(float)
        found = [
            (label[key], cells.loc[group.index].groupby(["held", "seed"])["y"].mean())
            for label, group in groups(games, [key])
        ]
        if games[key].dtype.kind in "iuf":
            found.sort(key=lambda one: one[0])
        self._means = {value: means for value, means in found if means.notna().any()}
        self.values = list(self._means)  # the least number first, or else in the plan's order

    def from_baseline(self, miss: float = MISS) -> list[Contrast]:
        return [self.between(self.values[0], value, miss) for value in self.values[1:]]

    def between(self, baseline: Any, value: Any, miss: float = MISS) -> Contrast:
        old, new = self._means[baseline], self._means[value]
        if not self._share_seeds(baseline, value):
            return Contrast(baseline, value, *_unpaired(old.dropna(), new.dropna(), miss))
        differences = self.paired(baseline, value)
        trials = trials_of(differences["y"], differences["seed"])
        return Contrast(baseline, value, sum(trials.values()), *intervals.mean(trials, miss=miss))

    def paired(self, baseline: Any, value: Any) -> pd.DataFrame:
        """The `seed` of each pair of games, and their difference in `y`."""
        return (self._means[value] - self._means[baseline]).dropna().reset_index()

    def differ(self, miss: float = MISS) -> bool:
        """Whether the key does anything. If it does not, this is true with chance `miss`."""
        if all(self._share_seeds(self.values[0], value) for value in self.values[1:]):
            table = pd.DataFrame(dict(enumerate(self._means.values())))
            offsets = table.sub(table.mean(axis=1), axis=0).groupby(level="seed").sum()
            return chance_alone(offsets.to_numpy()) <= miss
        pairs = list(combinations(self.values, 2))
        return any(self.between(*pair, miss / len(pairs)).sign for pair in pairs)

    def _share_seeds(self, baseline: Any, value: Any) -> bool:
        """Failed games count here, so that losing many of them does not undo the pairing."""
        old, new = self._means[baseline].index, self._means[value].index
        if old.equals(new):
            return True
        both = old.unique("held").intersection(new.unique("held"))
        old, new = (cells[cells.isin(both, "held")] for cells in (old, new))
        return bool(2 * len(old.intersection(new)) >= min(len(old), len(new)))


def chance_alone(offsets: Any) -> float:
    """The p-value of one test of all the values, from each trial's offsets from its own mean.

    It is Cochran's Q, with Box's degrees of freedom for values whose games are not equally alike.
    """
    sizes = (offsets**2).sum(axis=1)
    if np.count_nonzero(sizes > 1e-18) < FEWEST_TRIALS:
        return 1.0
    # Each sum is over the pairs of different trials, which keeps the estimate fair when few.
    own = (sizes**2).sum()
    overlap = ((offsets.T @ offsets) ** 2).sum() - own
    freedom = min((sizes.sum() ** 2 - own) / max(overlap, 1e-12 * own), offsets.shape[1] - 1)
    return float(chdtrc(freedom, freedom * (offsets.sum(axis=0) ** 2).sum() / sizes.sum()))


def _unpaired(old: pd.Series, new: pd.Series, miss: float) -> tuple[int, float, float, float]:
    """Welch's interval, on the fewer trials, over the values of other keys that both sides have."""
    both = old.index.unique("held").intersection(new.index.unique("held"))
    if both.empty:
        return 0, nan, nan, nan
    levels, variance, counts = [], 0.0, []
    for side in (old, new):
        shared = side[side.index.isin(both, "held")]
        by_held = shared.groupby(level="held")
        parts = (shared - by_held.transform("mean")) / by_held.transform("size") / len(both)
        by_trial = parts.groupby(level="seed").sum()
        levels.append(by_held.mean().mean())
        counts.append(len(by_trial))
        variance += (by_trial**2).sum() * counts[-1] / max(counts[-1] - 1, 1)
    difference, count = float(levels[1] - levels[0]), min(counts)
    reach = intervals.student(count, miss) * sqrt(variance)
    return count, difference, difference - reach, difference + reach
