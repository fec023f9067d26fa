"""The speed of `ideal` games under the standard rules, as a share of another copy's speed.

Each copy plays the same games in a process of its own. They take turns in short batches, so that
both meet the same load. Unpack a release, and run
`python benchmarks/against_release.py FOLDER [--batches N]`.
"""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import geometric_mean, stdev

LEAST_RATIO = 0.9
GAMES_A_BATCH = 50

_PLAYER = f"""
import sys, time, stacko
print(stacko.__file__, flush=True)
scenario = stacko.load_scenario("ideal")
stacko.play(scenario, seed=0)
for line in sys.stdin:
    seeds = range(int(line) * {GAMES_A_BATCH}, (int(line) + 1) * {GAMES_A_BATCH})
    start = time.process_time()
    blocks = sum(stacko.play(scenario, seed=seed).blocks_moved for seed in seeds)
    print(time.process_time() - start, blocks, flush=True)
"""


def start(folder: Path) -> subprocess.Popen[str]:
    player = subprocess.Popen(
        [sys.executable, "-c", _PLAYER],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    if Path(player.stdout.readline().strip()).parents[1:2] != (folder,):
        sys.exit(f"{folder} has no stacko package that can be imported")
    return player


def play(player: subprocess.Popen[str], batch: int) -> tuple[float, int]:
    print(batch, file=player.stdin, flush=True)
    seconds, blocks = player.stdout.readline().split()
    return float(seconds), int(blocks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds the other stacko package")
    parser.add_argument("--batches", type=int, default=100)
    arguments = parser.parse_args()
    if arguments.batches < 2 or not arguments.folder.is_dir():
        parser.error("give a folder, and at least 2 batches")

    folders = (Path(__file__).resolve().parents[1], arguments.folder.resolve())
    with ExitStack() as stack:
        players = [stack.enter_context(start(folder)) for folder in folders]
        rows = []
        for batch in range(arguments.batches):
            order = 1 if batch % 2 else -1
            rows.append([play(player, batch) for player in players[::order]][::order])
    if any(ours[1] != theirs[1] for ours, theirs in rows):
        sys.exit("the two copies played different games, so their speeds cannot be compared")

    games = GAMES_A_BATCH * len(rows)
    for name, times in zip(("this copy", "the other"), zip(*rows, strict=True), strict=True):
        print(f"{name}: {games / sum(seconds for seconds, _ in times):.0f} games a CPU second")
    ratios = [theirs[0] / ours[0] for ours, theirs in rows]
    ratio, error = geometric_mean(ratios), stdev(ratios) / len(ratios) ** 0.5
    print(f"ratio {ratio:.3f} (standard error {error:.3f}, {games} games each)")
    if ratio < LEAST_RATIO:
        sys.exit(f"below the target of {LEAST_RATIO}")


if __name__ == "__main__":
    main()
