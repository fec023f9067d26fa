"""95% intervals. Where games share a seed, the trial is the independent unit."""

from collections.abc import Mapping
from math import inf, nan, sqrt
from typing import Any, NamedTuple

import numpy as np

Z = 1.959963984540054  # the normal distribution's 97.5% point
MISS = 0.05  # how often an interval may miss
_FEWEST_SKEWED = 10  # fewer trials than this cannot show that they are lopsided
_FEW_HITS = 3
_WHOLE_GAME = 50  # about as many blocks, or card moves, as a game has that goes well

# How many trials gave each (sum of the values, number of games).
TrialCounts = Mapping[tuple[float, int], int]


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


def proportion(trials: TrialCounts) -> Interval:
    """Wilson's interval on as many independent games as would be this precise.

    That is at least one for each trial, and at most all of them. So with one game to a trial,
    it is the plain interval. Up to three hits, or misses, get Poisson's bound on the near side,
    where Wilson's is too short (Brown, Cai and DasGupta's modification).
    """
    from scipy.special import gammaincinv

    if not trials:
        return UNKNOWN
    share, variance, games, trial_count = _ratio(trials)
    _, sizes, weights = _columns(trials)
    count = games**2 / float(weights @ sizes**2)  # if the games of a trial were all alike
    if 0 < share < 1 and 1 < trial_count < games:
        as_precise = min(games, share * (1 - share) / variance) if variance else games
        # Korn and Graubard's allowance for a variance that was judged from few trials.
        count = max(count, as_precise * (Z / student_t(trial_count)) ** 2)
    low, high = wilson(share, count)
    hits, misses = round(share * count, 6), round((1 - share) * count, 6)
    if 0 < hits <= min(_FEW_HITS, misses):
        low = min(low, gammaincinv(hits, MISS) / count)
    if 0 < misses <= min(_FEW_HITS, hits):
        high = max(high, 1 - gammaincinv(misses, MISS) / count)
    return Interval(share, float(low), float(high))


def mean(
    trials: TrialCounts, least: float = -inf, most: float | None = None, miss: float = MISS
) -> Interval:
    """Student's interval, reaching farther where the trials may hide a rare outcome.

    No value can be below `least`. If most trials are alike, it allows for an outcome that none
    had, from zero to `most`, by default twice theirs. It misses with chance `miss`.
    """
    if not trials:
        return UNKNOWN
    value, variance, games, count = _ratio(trials)
    if count < 2:
        return Interval(value, nan, nan)
    sums, sizes, weights = _columns(trials)
    offsets = (sums - value * sizes) * count / games
    below = above = student_t(count, miss) * sqrt(variance * count / (count - 1))
    all_alike = np.ptp(offsets) <= 1e-12 * abs(value)
    if count >= _FEWEST_SKEWED and not all_alike:
        # Nothing here suggests a mean beyond every trial, and a limit may rule it out.
        below = min(max(below, _long_tail(-offsets, weights, miss)), -offsets.min())
        above = min(max(above, _long_tail(offsets, weights, miss)), offsets.max())
    if all_alike or (count >= _FEWEST_SKEWED and 2 * weights.max() > count):
        chance = unseen_chance(count, miss)
        below = max(below, abs(value) * chance)
        above = max(above, (abs(value) if most is None else most - value) * chance)
    return Interval(value, float(max(value - below, least)), float(value + above))


def mean_length(trials: TrialCounts, limit: float | None) -> Interval:
    """`limit` is the length at which some of the games were stopped, if any were."""
    return mean(trials, 0.0, longest_unseen(_ratio(trials)[0], limit)) if trials else UNKNOWN


def longest_unseen(mean_length: float, limit: float | None) -> float:
    """How long a game might be that is unlike all those so far."""
    return mean_length + max(mean_length, _WHOLE_GAME) if limit is None else limit


def unseen_chance(trial_count: float, miss: float = MISS) -> float:
    """The greatest chance that an outcome may have, and yet be in none of so many trials."""
    return float(1 - (miss / 2) ** (1 / trial_count))


def student_t(trial_count: float, miss: float = MISS) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(trial_count - 1, 1 - miss / 2))


def _long_tail(offsets: Any, weights: Any, miss: float) -> float:
    """The upper bound of the Bayesian bootstrap, with one more trial far out in the tail.

    A long tail goes on beyond its last trial. The added one lies at twice the amount by which this
    tail is longer than the other, so it adds nothing to a symmetrical sample. The mean under
    Dirichlet weights has known moments, and a gamma curve is fitted to the first three.
    """
    from scipy.special import gammaincinv

    offsets = np.append(offsets, 2 * max(offsets.max() + offsets.min(), 0))
    weights = np.append(weights, 1)
    count = weights.sum()
    centre = weights @ offsets / count
    second, third = (weights @ (offsets - centre) ** power / count for power in (2, 3))
    spread = sqrt(second / (count + 1))
    skew = 2 * third / ((count + 1) * (count + 2)) / spread**3
    if skew < 1e-3:
        return 0.0
    shape = 4 / skew**2
    return float(centre + spread * (gammaincinv(shape, 1 - miss / 2) - shape) / sqrt(shape))


def _ratio(trials: TrialCounts) -> tuple[float, float, float, float]:
    """The mean for a game, that mean's variance, and the numbers of games and trials."""
    sums, sizes, weights = _columns(trials)
    games = float(weights @ sizes)
    value = float(weights @ sums) / games
    variance = float(weights @ (sums - value * sizes) ** 2) / games**2
    return value, variance, games, float(weights.sum())


def _columns(trials: TrialCounts) -> Any:
    return np.array(sorted((*key, weight) for key, weight in trials.items()), dtype=float).T
