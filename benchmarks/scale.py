"""Whether a run of games keeps to flat memory, and how long its report takes.

It plays a tenth of the games, extends the run to all of them, and compares the two peaks of
memory. It needs Linux or macOS, and 0.5 GB of disk.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_GROWTH = 1.1
SLOWEST_REPORT_S = 60


def measure(*arguments: object, program: tuple[str, ...] = ("-m", "stacko")) -> dict[str, float]:
    """Run a stacko command. The peak is that of its largest process."""
    started = time.perf_counter()
    line = [sys.executable, *program, *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(line, stdout=sys.stderr).pid, 0)
    if status:
        sys.exit(f"{' '.join(line)} failed")
    return {
        "wall_s": round(time.perf_counter() - started, 1),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", default="ideal")
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scale.sqlite")
        run = ("run", options.scenario, "--seed", 1, "--workers", options.workers, "--out", path)
        found = {
            "games": options.games,
            "workers": options.workers,
            "first_tenth": measure(*run, "--games", options.games // 10),
            "the_rest": measure(*run, "--games", options.games),
            "report": measure("report", path, "--to", Path(folder, "report.html")),
            "export": measure("export", path, "--to", Path(folder, "games.csv")),
            "file_mb": round(path.stat().st_size / 1e6, 1),
        }
    print(json.dumps(found, indent=1))
    if found["the_rest"]["peak_mb"] > MOST_GROWTH * found["first_tenth"]["peak_mb"]:
        sys.exit("memory grew with the number of games")
    if found["report"]["wall_s"] > SLOWEST_REPORT_S:
        sys.exit(f"the report took over {SLOWEST_REPORT_S} s")


if __name__ == "__main__":
    main()
