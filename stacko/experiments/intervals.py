"""95% intervals in which the trial, not the game, is the independent unit."""

from collections.abc import Mapping
from math import inf, nan, sqrt
from typing import Any, NamedTuple

import numpy as np

Z = 1.959963984540054  # the normal distribution's 97.5% point
_RESAMPLES = 5000
_FEWEST_TRIALS = 10  # resamples of fewer cannot reach far enough: two would cover half the time
_MOST_DISTINCT = 1000  # with more, the bootstrap would be slow, and would agree with Student's t

# How many trials gave each (sum of the values, number of games).
Trials = Mapping[tuple[float, int], int]


class Interval(NamedTuple):
    value: float
    low: float
    high: float


UNKNOWN = Interval(nan, nan, nan)


def wilson(share: Any, count: Any) -> tuple[Any, Any]:
    """Wilson's interval, for numbers or arrays. `count` need not be whole."""
    spread = Z * np.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    centre, scale = share + Z**2 / (2 * count), 1 + Z**2 / count
    # Rounding must not leave an end on the wrong side of the share.
    return np.clip((centre - spread) / scale, 0, share), np.clip(
        (centre + spread) / scale, share, 1
    )


def proportion(trials: Trials) -> Interval:
    """Wilson's interval on as many independent games as would be this precise.

    That is at least one for each trial, and at most all of them. So with one game to a trial,
    it is the plain interval.
    """
    if not trials:
        return UNKNOWN
    share, variance, games, trial_count = _ratio(trials)
    _, sizes, weights = _columns(trials)
    count = games**2 / float(weights @ sizes**2)  # if the games of a trial were all alike
    if 0 < share < 1 and 1 < trial_count < games:
        as_precise = min(games, share * (1 - share) / variance) if variance else games
        # Korn and Graubard's allowance for a variance that was judged from few trials.
        count = max(count, as_precise * (Z / _student(trial_count)) ** 2)
    low, high = wilson(share, count)
    return Interval(share, float(low), float(high))


def mean(trials: Trials, least: float = -inf) -> Interval:
    """A percentile bootstrap over trials, widened for small samples as Student's t is.

    No value can be below `least`.
    """
    from scipy.special import ndtr

    if not trials:
        return UNKNOWN
    value, variance, _, count = _ratio(trials)
    if count < 2:
        return Interval(value, nan, nan)
    reach = _student(count) * sqrt(count / (count - 1))
    if count < _FEWEST_TRIALS or len(trials) > _MOST_DISTINCT:
        spread = reach * sqrt(variance)
        return Interval(value, max(value - spread, least), value + spread)
    sums, sizes, weights = _columns(trials)
    # Drawing how often each distinct trial comes up is a resample, at any number of trials.
    draws = np.random.default_rng(0).multinomial(int(count), weights / count, _RESAMPLES)
    means = (draws * sums).sum(axis=1) / (draws * sizes).sum(axis=1)
    low, high = np.quantile(means, [ndtr(-reach), ndtr(reach)])
    return Interval(value, float(low), float(high))


def _student(trial_count: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(trial_count - 1, 0.975))


def _ratio(trials: Trials) -> tuple[float, float, float, float]:
    """The mean for a game, that mean's variance, and the numbers of games and trials."""
    sums, sizes, weights = _columns(trials)
    games = float(weights @ sizes)
    value = float(weights @ sums) / games
    variance = float(weights @ (sums - value * sizes) ** 2) / games**2
    return value, variance, games, float(weights.sum())


def _columns(trials: Trials) -> Any:
    return np.array(sorted((*key, weight) for key, weight in trials.items()), dtype=float).T
