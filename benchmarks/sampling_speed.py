"""What sensitivity and calibration cost on 100,000 made-up games, beside an export of them."""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.scale import measure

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
        subprocess.run([sys.executable, "-m", __spec__.name, "--make", path], check=True)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--make", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.make:
        made_up(options.make)
    else:
        at_scale()


if __name__ == "__main__":
    main()
