"""A smooth surface through scattered outcomes, by least squares.

It is a cubic regression spline in each key, and products of two keys' cubics. The Bayesian
information criterion chooses the knots and the products, so more games show more detail.
"""

from collections.abc import Iterable, Iterator
from math import log
from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtrc

from stacko.array_types import Floats

# Each size of a curve has the knots of the one before, and those halfway between.
_KNOTS = np.concatenate([np.arange(1, parts, 2) / parts for parts in (2, 4, 8, 16)])
_SIZES = (1, 2, 3, 4, 6, 10, 18)
_CUBIC = 3
_ROWS_A_TERM = 5
_PASSES = 3
_SPARE_SIZES = 2
_CHUNK = 10_000


class Curves:
    """Curves of one key that are orthonormal over its values, the simplest first."""

    def __init__(self, values: Floats) -> None:
        self._low, self._span = values.min(), np.ptp(values) or 1.0
        self._knots = np.quantile(self._shares(values), _KNOTS)
        triangle = np.linalg.qr(self._raw(values, _SIZES[-1]), mode="r") / np.sqrt(len(values))
        # A key with few values has only so many curves.
        distinct = np.abs(np.diag(triangle)) > 1e-9
        self.most = int(np.argmin([*distinct, False])) - 1
        self._mix = np.linalg.inv(triangle[: self.most + 1, : self.most + 1])

    def at(self, values: Floats, size: int) -> Floats:
        return self._raw(values, size) @ self._mix[: size + 1, 1 : size + 1]

    def _shares(self, values: Floats) -> Floats:
        return np.asarray((values - self._low) / self._span)

    def _raw(self, values: Floats, size: int) -> Floats:
        shares = self._shares(values)[:, None]
        past = np.maximum(shares - self._knots[: max(size - _CUBIC, 0)], 0)
        return np.hstack(
            [np.vander(shares[:, 0] - 0.5, min(size, _CUBIC) + 1, True), past * past * past]
        )


class KeyFit(NamedTuple):
    """What one key does by itself."""

    variance: float  # of its curve, less what noise alone would give
    chance: float  # that noise alone would give so large a curve


class Surface:
    """`x` has a row for each outcome in `y`, and a column for each key. See `can_fit`."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self._x, self._y = x, y
        self._curves = [Curves(column) for column in x.T]
        self._room = max(len(y) // _ROWS_A_TERM, x.shape[1])
        start = min(self._room // x.shape[1], _CUBIC)
        self._sizes = [min(start, curves.most) for curves in self._curves]
        self._cubics = list(self._sizes)
        self._products: list[tuple[int, int]] = []  # places among the cubics of all the keys
        self._solve()
        for _ in range(_PASSES):
            if not self._grow():
                break
            self._solve()

    @staticmethod
    def can_fit(rows: int, keys: int) -> bool:
        return rows >= keys + 6

    def refine(self, keys: Iterable[int]) -> None:
        """Give these keys more knots than the outcomes prove that they need.

        The criterion leaves out a bend that is as great as the noise of the fit, and the errors
        know nothing of it. With knots to spare, what the surface misses is small beside them.
        """
        room = self._room - len(self._weights)
        for key in [*keys] * _SPARE_SIZES:
            size = self._sizes[key]
            grown = min(next((n for n in _SIZES if n > size), size), self._curves[key].most)
            if grown - size <= room:
                room, self._sizes[key] = room - (grown - size), grown
        self._solve()

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """The mean outcome at each row, and the variance of that estimate."""
        parts = [
            (terms @ self._weights, ((terms @ self._covariance) * terms).sum(axis=1))
            for _, terms in self._chunks(x)
        ]
        means, variances = map(np.concatenate, zip(*parts, strict=True))
        return means, np.maximum(variances, 0)

    def curve(self, key: int, values: Floats) -> tuple[Floats, Floats]:
        """The mean outcome at these values of one key, over all the others, and its error."""
        terms = np.zeros((len(values), len(self._weights)))
        terms[:, 0], terms[:, self._own(key)] = 1, self._curves[key].at(values, self._sizes[key])
        variances = ((terms @ self._covariance) * terms).sum(axis=1)
        return terms @ self._weights, np.sqrt(np.maximum(variances, 0))

    def change(self, key: int, low: float, high: float) -> tuple[float, float]:
        """How that mean changes from one value to another, and the error of the change."""
        own, ends = self._own(key), self._curves[key].at(np.array([low, high]), self._sizes[key])
        step = ends[1] - ends[0]
        variance = max(step @ self._covariance[own, own] @ step, 0)
        return float(step @ self._weights[own]), float(np.sqrt(variance))

    def line_at_end(self, key: int, end: float) -> tuple[float, bool]:
        """How far a line through the trials near one end is off the curve, and if it fits better.

        A spline is least sure at its ends, where a step in the middle makes it swing.
        """
        distances = np.abs(self._x[:, key] - end)
        near = distances <= np.quantile(distances, min(len(distances) ** -0.25, 1 / 3))
        if not np.ptp(distances[near]):
            return 0.0, False
        curve = self.curve(key, np.append(self._x[near, key], end))[0]
        misses, terms = self._misses[near], np.vander(distances[near] / distances.max(), 2)
        outcomes = curve[:-1] + misses  # less what the other keys did
        line = np.linalg.lstsq(terms, outcomes, rcond=None)[0]
        left = ((outcomes - terms @ line) ** 2).sum()
        better = left * (1 + 2 * log(len(distances)) / len(misses)) < misses @ misses
        return float(line[1] - curve[-1]), bool(better and len(misses) > 4)

    @property
    def has_pairs(self) -> bool:
        return bool(self._products)

    def alone(self, key: int) -> KeyFit:
        own, size = self._own(key), self._sizes[key]
        if not size:
            return KeyFit(0.0, 1.0)
        weights = self._weights[own]
        variance = weights @ weights - np.trace(self._covariance[own, own])
        explained = weights @ np.linalg.pinv(self._inverse[own, own], hermitian=True) @ weights
        chance = fdtrc(size, self.freedom, explained / size / self._floored_noise)
        return KeyFit(max(float(variance), 0.0), float(chance))

    def acts(self, key: int, chance: float) -> bool:
        """Whether a key does anything, by itself or with another."""
        owners = np.repeat(np.arange(len(self._cubics)), self._cubics)
        in_a_pair = any(key in owners[list(pair)] for pair in self._products)
        return in_a_pair or self.alone(key).chance <= chance

    @property
    def _floored_noise(self) -> float:
        """Rounding must not pass for an effect where the fit is exact."""
        return float(max(self.noise, 1e-12 * np.mean(self._y**2), 1e-300))

    def _own(self, key: int) -> slice:
        first = 1 + sum(self._sizes[:key])
        return slice(first, first + self._sizes[key])

    def _chunks(self, x: Floats) -> Iterator[tuple[slice, Floats]]:
        """The terms of a few rows at a time, so that memory does not grow with the games."""
        for first in range(0, len(x), _CHUNK):
            rows = slice(first, first + _CHUNK)
            singles = zip(self._curves, x[rows].T, self._sizes, strict=True)
            terms = np.hstack([np.ones((len(x[rows]), 1)), *(c.at(v, n) for c, v, n in singles)])
            left, right = self._cubic_places[np.array(self._products, int).reshape(-1, 2).T]
            yield rows, np.hstack([terms, terms[:, left] * terms[:, right]])

    @property
    def _cubic_places(self) -> Any:
        starts = (self._own(key).start for key in range(len(self._sizes)))
        runs = zip(starts, self._cubics, strict=True)
        return np.array([start + at for start, size in runs for at in range(size)], int)

    def _solve(self) -> None:
        gram: Any = 0
        moments: Any = 0
        for rows, terms in self._chunks(self._x):
            gram, moments = gram + terms.T @ terms, moments + terms.T @ self._y[rows]
        self._inverse = np.linalg.pinv(gram, 1e-10, hermitian=True)
        self._weights = self._inverse @ moments
        self.residuals = np.empty(len(self._y))  # each as if its own row had been left out
        spread: Any = 0
        self._misses = np.empty(len(self._y))
        for rows, terms in self._chunks(self._x):
            misses = self._y[rows] - terms @ self._weights
            kept = np.maximum(1 - ((terms @ self._inverse) * terms).sum(axis=1), 1e-3)
            self._misses[rows], self.residuals[rows] = misses, misses / kept
            scaled = terms * self.residuals[rows, None]
            spread = spread + scaled.T @ scaled
        # The sandwich (HC3), because long games vary more than short ones.
        self._covariance = self._inverse @ spread @ self._inverse
        self.freedom = len(self._y) - len(self._weights)
        self.noise = float(self._misses @ self._misses) / self.freedom

    def _grow(self) -> bool:
        """Add the knots and products that the residuals call for. Returns whether any were."""
        before, price = len(self._weights), log(len(self._y))
        room = self._room - before
        for key, curves in enumerate(self._curves):
            size = self._sizes[key]
            scores = self._scores(curves.at(self._x[:, key], curves.most)[:, size:])
            sizes = [n for n in (*_SIZES, curves.most) if size < n <= min(curves.most, size + room)]
            gains = {size: 0.0} | {n: (scores[: n - size] - price).sum() for n in sizes}
            grown = max(gains, key=gains.__getitem__)
            room, self._sizes[key] = room - (grown - size), grown
        self._products += self._new_products(price)[: max(room, 0)]
        return 1 + sum(self._sizes) + len(self._products) > before

    def _scores(self, terms: Floats) -> Floats:
        """Each term's squared z."""
        sums = self.residuals @ terms
        return np.asarray(sums**2 / (self._robust_squares @ terms**2 + 1e-300))

    @property
    def _robust_squares(self) -> Floats:
        return np.asarray(self.residuals**2 + (self._floored_noise - self.noise))

    def _new_products(self, price: float) -> list[tuple[int, int]]:
        sums: Any = 0
        squares: Any = 1e-300
        places, robust = self._cubic_places, self._robust_squares
        for rows, terms in self._chunks(self._x):
            cubics = terms[:, places]
            sums = sums + (cubics.T * self.residuals[rows]) @ cubics
            squares = squares + (cubics.T**2 * robust[rows]) @ cubics**2
        owners = np.repeat(np.arange(len(self._cubics)), self._cubics)
        pairs, scores = owners[:, None] < owners, sums**2 / squares
        # There are so many products that some would pass by chance, so each must pay more.
        found = np.argwhere(pairs & (scores > price + 2 * log(max(pairs.sum(), 1))))
        best = sorted(((int(a), int(b)) for a, b in found), key=lambda pair: -scores[pair])
        return [pair for pair in best if pair not in self._products]
