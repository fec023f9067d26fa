"""Sensitivity and calibration, on functions whose answers are known and on ideal games."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import qmc

import stacko
from stacko.experiments.calibration import Emulator
from stacko.experiments.planning.varied_keys import Sample
from stacko.experiments.statistics.sampled_keys import Sensitivity


def sensitivity_accuracy(runs: int = 300) -> None:

    # The mean by the first key, and its change from end to end. Nine more keys do nothing.
    curves = {
        "nothing": (lambda u: 25 + 0 * u, 0),
        "a line": (lambda u: 15 + 20 * u, 20),
        "a decay": (lambda u: 10 + 40 * np.exp(-4 * u), 40 * (np.exp(-4) - 1)),
        "a step": (lambda u: 15 + 20 * (u > 0.6), 20),
        "a peak": (lambda u: 15 + 20 * np.sin(np.pi * u), 0),
    }
    keys = dict.fromkeys("abcdefghij", (0, 1))
    for name, (curve, effect) in curves.items():
        means, rows = curve(np.linspace(0, 1, 10_001)), []
        share = means.var() / (means.var() + (means**2).mean() / 6)
        for seed in range(runs):
            table = pd.DataFrame(qmc.Sobol(len(keys), seed=seed).random(512), columns=list(keys))
            table["y"] = np.random.default_rng(seed).gamma(6, curve(table["a"]) / 6)
            found = Sensitivity(table, "y", keys)
            row, idle = found.table.set_index("key").loc["a"], set(found.clear(0.05)) - {"a"}
            rows.append((row["low"] <= effect <= row["high"], row["share"], bool(idle)))
        held, shares, false = np.mean(rows, axis=0)
        print(
            f"{name:8} held {held:.1%}, share {shares:.3f} of {share:.3f}, false claims {false:.1%}"
        )


def calibration_on_formulas(experiments: int = 20, sets: int = 15) -> None:
    """One key sets the mean, by a curve. Another sets the spread, and a third does nothing."""

    rng, ranges = np.random.default_rng(1), dict.fromkeys(("mean", "spread", "idle"), (0.0, 1.0))

    def lengths(x):
        shape = 3 * 10 ** x[:, 1]
        return rng.gamma(shape, (10 + 40 * np.exp(-2 * x[:, 0])) / shape).round()

    rows: dict[int, list] = {5: [], 30: [], 1000: []}
    for seed in range(experiments):
        x = qmc.Sobol(3, seed=seed).random(512)
        emulator = Emulator(x, lengths(x), ranges)
        for size, truth in product(rows, rng.random((sets, 3))):
            found = emulator.fit(lengths(np.tile(truth, (size, 1))))
            held = [
                found.fits and k.low <= t <= k.high for k, t in zip(found.keys, truth, strict=True)
            ]
            rows[size].append([found.fits, *held, *(one.informative for one in found.keys)])
    for size, found in rows.items():
        fits, *shares = (f"{share:.1%}" for share in np.mean(found, axis=0))
        print(f"{size:4} games: fitted {fits}, held", *shares[:3], "informative", *shares[3:])


def calibration_at_the_worst(experiments: int = 100, size: int = 100) -> None:
    """True values just where a smooth surface is most wrong, and games enough to show it."""
    curves = {
        "at a sharp corner": (lambda u: np.interp(u, [0.4, 0.8], [38, 8]), 0.4),
        "a twentieth of the range from a jump": (lambda u: 38 - 20 * (u > 0.5), 0.45),
    }
    rng = np.random.default_rng(1)
    for name, (curve, truth) in curves.items():
        held = []
        for seed in range(experiments):
            x = qmc.Sobol(1, seed=seed).random(512)
            emulator = Emulator(x, rng.normal(curve(x[:, 0]), 4).round(), {"key": (0.0, 1.0)})
            found = emulator.fit(rng.normal(curve(truth), 4, size).round())
            held.append(found.fits and found.keys[0].low <= truth <= found.keys[0].high)
        print(f"{name}: held {np.mean(held):.0%} of {experiments}")


def calibration_on_games(sample: dict, sets: int = 100, size: int = 20) -> None:
    run = stacko.run("ideal", games=600, seed=1, sample=sample, workers=1, progress=False)
    x, lengths = (run.games[names].to_numpy(float) for names in (list(sample), "blocks_moved"))
    emulator, rows = Emulator(x, lengths, run.sample), []
    for number in range(sets):
        truth = Sample(run.sample).at(2, number)
        seeds = range(number * size, (number + 1) * size)
        real = [stacko.play("ideal", seed=seed, settings=truth).blocks_moved for seed in seeds]
        found = emulator.fit(np.array(real, float))
        held = [found.fits and one.low <= truth[one.key] <= one.high for one in found.keys]
        rows.append([found.fits, *held, *(one.informative for one in found.keys)])
    fits, *shares = np.mean(rows, axis=0)
    print(f"{fits:.0%} of {sets} sets of {size} games fitted")
    for key, held, informative in zip(sample, shares, shares[len(sample) :], strict=False):
        print(f"{key:20} held {held:.0%}, informative {informative:.0%}")


if __name__ == "__main__":
    sensitivity_accuracy()
    calibration_on_formulas()
    calibration_at_the_worst()
    calibration_on_games(
        {"tower.layers": [4, 12], "table.tilt_deg": [0, 4], "limits.free_moves": [5, 20]}
    )
    calibration_on_games({"table.tilt_deg": [0, 8]}, size=50)
