"""Shares and differences in words, with 95% intervals."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import stats

from stacko.intervals import wilson


def share(count: int, total: int) -> str:
    low, high = wilson(count / total, total)
    return f"{count}/{total} = {count / total:.2%} ({low:.2%} to {high:.2%})"


def mean(values: Iterable[float], form: str = ".1f") -> str:
    """With a bootstrap's interval."""
    values = np.array(list(values), dtype=float)
    means = np.random.default_rng(0).choice(values, (10_000, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{values.mean():{form}} ({low:{form}} to {high:{form}})"


def ratio_of_sums(top: np.ndarray, bottom: np.ndarray) -> tuple[float, float, float]:
    """With a bootstrap's interval. Each place in the two is one game's, and games are resampled."""
    draws = np.random.default_rng(0).integers(len(top), size=(10_000, len(top)))
    low, high = np.percentile(top[draws].sum(axis=1) / bottom[draws].sum(axis=1), [2.5, 97.5])
    return top.sum() / bottom.sum(), low, high


def paired_difference(first: Iterable[float], second: Iterable[float], digits: int = 1) -> str:
    return mean(np.subtract(list(first), list(second), dtype=float), f"+.{digits}f")


def disagreement(way: pd.Series, judge: pd.Series) -> str:
    """Of two columns of yes and no. The p is McNemar's, that as many are missed as are added."""
    missed, added = int((way < judge).sum()), int((way > judge).sum())
    even = stats.binomtest(missed, missed + added).pvalue if missed + added else 1
    return f"missed {missed}, added {added} (p = {even:.2f}): {share(missed + added, len(way))}"
