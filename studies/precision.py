"""How often the 95% interval of a run that stops at a precision holds the true mean.

Outcomes are drawn from known distributions, and stopped by the rule that `stacko run` uses.
"""

import argparse
import sys
from collections import Counter

import numpy as np
from scipy import stats

from stacko.experiments.kinds.registry import KINDS
from stacko.experiments.storage.stopping import fewest_trials, margin_of_error, next_look
from stacko.experiments.storage.summary import Outcomes

LEAST_COVERAGE = 0.93
MOST_TRIALS = 10_000
LENGTHS = np.arange(2000)


def lengths(distribution, limit=LENGTHS[-1]):
    """The chance of each whole length, with longer games stopped at the limit."""
    return np.diff(distribution.cdf(LENGTHS[:limit] + 0.5), prepend=0, append=1)


def mixed(chances):
    return np.bincount(list(chances), list(chances.values()))


IDEAL = stats.norm(40.8, 6.7)
CASES = {
    "bell-shaped, to 1": ("stacko", lengths(IDEAL), 1),
    "bell-shaped, to 4": ("stacko", lengths(IDEAL), 4),
    "1 in 20 ends before the limit": ("stacko", lengths(IDEAL, 30), 0.05, 30),
    "1 in 20, to 0.5": ("stacko", lengths(IDEAL, 30), 0.5, 30),
    "1 in 1,000 ends before the limit": ("stacko", lengths(IDEAL, 20), 0.05, 20),
    "1 in 100 is 25 short": ("stacko", mixed({30: 0.99, 5: 0.01}), 0.5, 30),
    "1 in 10 is 1 short, 1 in 100 is 25": ("stacko", mixed({30: 0.89, 29: 0.1, 5: 0.01}), 0.25, 30),
    "1 in 50 is 1 short, 1 in 100 is 10": (
        "stacko",
        mixed({30: 0.97, 29: 0.02, 20: 0.01}),
        0.5,
        30,
    ),
    "1 in 20 is ten times as long": ("stacko", mixed({5: 0.95, 50: 0.05}), 1),
    "1 in 100 goes past its first move": ("stacko", mixed({0: 0.99, 20: 0.01}), 1),
    "exponential, to 2": ("stacko", lengths(stats.expon(scale=20)), 2),
    "exponential, to 8": ("stacko", lengths(stats.expon(scale=20)), 8),
    "log-normal, to 10": ("cards", lengths(stats.lognorm(0.7, scale=50)), 10),
    "log-normal and heavy, to 15": ("cards", lengths(stats.lognorm(1, scale=50)), 15),
    **{
        f"a chance of {chance:g}, to {precision:g}": (
            "single-pull",
            [1 - chance, chance],
            precision,
        )
        for chance in (0.003, 0.02, 0.1, 0.3, 0.5)
        for precision in (0.05, 0.1)
    },
}


def stopped(kind, drawn, limit, precision):
    """The interval that the run ends with, and its number of trials."""
    look = next_look(fewest_trials(kind))
    while True:
        counts = np.bincount(drawn[:look]).tolist()
        trials = Counter({(value, 1): count for value, count in enumerate(counts) if count})
        outcomes = Outcomes(kind, trials, limit if len(counts) - 1 == limit else None)
        if (over := margin_of_error(outcomes) / precision) <= 1 or look == MOST_TRIALS:
            break
        # A reach shrinks no faster than the trials grow, so the looks before this cannot stop.
        look = min(next_look(max(look + 1, int(look * over**0.8))), MOST_TRIALS)
    return outcomes.mean, look


def coverage(game, chances, precision, limit=None, *, runs):
    rng, truth = np.random.default_rng(1), np.arange(len(chances)) @ chances
    draws = (rng.choice(len(chances), MOST_TRIALS, p=chances) for _ in range(runs))
    ends = [stopped(KINDS[game], drawn, limit, precision) for drawn in draws]
    held = np.mean([low <= truth <= high for (_, low, high), _ in ends])
    return held, np.median([trials for _, trials in ends])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs, least = parser.parse_args().runs, 1.0
    for name, case in CASES.items():
        held, trials = coverage(*case, runs=runs)
        least = min(least, held)
        print(f"{name:40} held {held:.1%}, after {trials:,.0f} trials at the median", flush=True)
    if least < LEAST_COVERAGE:
        sys.exit(f"an interval held its mean only {least:.1%} of the time")


if __name__ == "__main__":
    main()
