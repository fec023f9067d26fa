"""Whether sensitivity and calibration are right, and how they scale to 100,000 games.

`--accuracy` tries them on functions whose answers are known, and on ideal games with known values.
Without it, 100,000 games of `assumptions` are made up, and each command is timed beside an export
of them. Run it as `python benchmarks/sampling.py [--accuracy]`, on Linux or macOS.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from itertools import product
from pathlib import Path

from scale import measure

GAMES, SLOWEST_S, MOST_MB = 100_000, 60, 1000


def made_up(path: Path) -> None:
    """The rows of a run of `assumptions`, with lengths from a formula: playing would take weeks."""
    import numpy as np

    import stacko
    from stacko.experiments.planning.varied_keys import Sample

    settings = {"tower.layers": 2, "limits.max_blocks": 1}
    ranges = stacko.run(
        "assumptions", games=1, seed=1, settings=settings, out=path, workers=1
    ).sample
    sample, rng = Sample(ranges), np.random.default_rng(1)
    lows, highs = np.array(list(ranges.values())).T

    def row(trial: int) -> tuple:
        values = sample.at(1, trial)
        u = (list(values.values()) - lows) / (highs - lows)
        mean = 10 + 20 * u[0] * u[1] + 30 * u[2] * (1 - u[2]) + np.sin(6 * u).sum() ** 2 / 10
        return trial, trial, trial, json.dumps(values), round(rng.gamma(6, mean / 6))

    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE run SET value = ? WHERE key = 'trials'", [str(GAMES)])
        connection.executemany(
            "REPLACE INTO games (game, trial, seed, sampled, blocks_moved, point, ending) "
            "VALUES (?, ?, ?, ?, ?, 0, 'collapse')",
            map(row, range(GAMES)),
        )
    lengths = "\n".join(str(row(0)[-1]) for _ in range(50))
    path.with_name("real.csv").write_text(f"blocks_moved\n{lengths}\n")


def at_scale() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sampled.sqlite")
        # In a process of its own, because a child's peak of memory starts from its parent's.
        subprocess.run([sys.executable, __file__, "--make", path], check=True)
        script = (
            "import stacko, sys; from stacko.experiments.statistics import sensitivity; "
            "print(sensitivity(stacko.load(sys.argv[1])).head())"
        )
        found = {
            "export": measure("export", path, "--to", Path(folder, "games.csv")),
            "sensitivity": measure(path, program=("-c", script)),
            "calibrate": measure("calibrate", path, "--observed", Path(folder, "real.csv")),
        }
    for name, cost in found.items():
        print(name, cost, f"{cost['cpu_s'] / found['export']['cpu_s']:.1f} times the export")
    if any(cost["cpu_s"] > SLOWEST_S or cost["peak_mb"] > MOST_MB for cost in found.values()):
        sys.exit(f"a command took over {SLOWEST_S} s or {MOST_MB} MB")


def sensitivity_accuracy(runs: int = 300) -> None:
    import numpy as np
    import pandas as pd
    from scipy.stats import qmc

    from stacko.experiments.statistics.sampled_keys import Sensitivity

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
    import numpy as np
    from scipy.stats import qmc

    from stacko.experiments.calibration import Emulator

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


def calibration_on_games(sets: int = 100, size: int = 20) -> None:
    import numpy as np

    import stacko
    from stacko.experiments.calibration import Emulator
    from stacko.experiments.planning.varied_keys import Sample

    sample = {"tower.layers": [4, 12], "table.tilt_deg": [0, 4], "limits.free_moves": [5, 20]}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accuracy", action="store_true")
    parser.add_argument("--make", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.make:
        made_up(options.make)
    elif options.accuracy:
        sensitivity_accuracy()
        calibration_on_formulas()
        calibration_on_games()
    else:
        at_scale()


if __name__ == "__main__":
    main()
