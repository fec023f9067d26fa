"""How many more games two workers play than one. It needs two idle cores.

Both runs play the same games through the whole command, start-up included, and must export the
same table.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import stacko

TARGET = 1.8


def timed_run(scenario: str, games: int, workers: int, out: Path) -> float:
    flags = {"--games": games, "--seed": 1, "--workers": workers, "--out": out}
    line = [sys.executable, "-m", "stacko", "run", scenario]
    line += [str(word) for flag in flags.items() for word in flag]
    started = time.perf_counter()
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", default="classic")
    parser.add_argument("--games", type=int, default=28)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = {workers: Path(folder, f"{workers}.sqlite") for workers in (1, 2)}
        seconds = {k: timed_run(options.scenario, options.games, k, files[k]) for k in files}
        one, two = (stacko.load(path).games for path in files.values())
    if not one.equals(two):
        sys.exit("one worker and two played different games")
    for workers, taken in seconds.items():
        print(f"--workers {workers}: {len(one)} games in {taken:.1f} s")
    ratio = seconds[1] / seconds[2]
    print(f"two workers play {ratio:.2f} times the games of one")
    if ratio < TARGET:
        sys.exit(f"below the target of {TARGET}")


if __name__ == "__main__":
    main()
