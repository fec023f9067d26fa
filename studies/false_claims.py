"""How often a report's headline claims an effect in a sweep of pure noise, and finds a real one."""

import argparse
import sys

import numpy as np

from stacko.experiments.statistics.differences import chance_alone
from stacko.intervals import MISS

NOISES = {
    "bell-shaped": lambda rng, shape: rng.normal(40, 7, shape).round(),
    "skewed": lambda rng, shape: rng.lognormal(3, 1, shape).round(),
    "a fall in 3": lambda rng, shape: rng.random(shape) < 1 / 3,
    "a fall in 30": lambda rng, shape: rng.random(shape) < 1 / 30,
    "all but one value alike": lambda rng, shape: rng.normal(40, 7, shape)[
        ..., np.arange(shape[-1]).clip(max=1)
    ],
    "neighbours alike": lambda rng, shape: rng.normal(0, 3, shape).cumsum(axis=-1),
}


def claims(runs):
    """The share of runs, each a table of trials by values, that get a claim."""
    offsets = runs - runs.mean(axis=-1, keepdims=True)
    return np.mean([chance_alone(run) <= MISS for run in offsets])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    runs, rng, worst = parser.parse_args().runs, np.random.default_rng(1), 0.0
    plans = [(trials, values) for trials in (8, 30, 100) for values in (2, 5, 20)]
    print(f"{'trials x values':25}", *(f"{f'{t} x {v}':>9}" for t, v in plans))
    for name, draw in NOISES.items():
        shares = [claims(draw(rng, (runs, *plan))) for plan in plans]
        worst = max(worst, *shares)
        print(f"{name:25}", *(f"{share:9.1%}" for share in shares), flush=True)
    real = (rng.normal(np.linspace(0, 1, v), 1, (runs, t, v)) for t, v in plans)
    print(f"{'a real rise of one sd':25}", *(f"{claims(one):9.1%}" for one in real))
    if worst > MISS + 4 * (MISS * (1 - MISS) / runs) ** 0.5:
        sys.exit(f"{worst:.1%} of the sweeps of noise got a claim")


if __name__ == "__main__":
    main()
