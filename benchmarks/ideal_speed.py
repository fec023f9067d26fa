"""How many games of four `safe` players the ideal engine plays in a CPU second.

It also gives their mean length, to set beside the known values: 40.84 blocks with colours, and
50.31 without.
"""

import argparse
import sys
import time
from statistics import fmean, stdev

import stacko

TARGET_GAMES_PER_S = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--no-matching", action="store_true", help="play without colours")
    arguments = parser.parse_args()
    if arguments.games < 2:
        parser.error("--games must be at least 2")

    scenario = stacko.load_scenario("ideal", {"rules.matching": not arguments.no_matching})
    stacko.play(scenario, seed=0)  # leaves the imports out of the timing
    start = time.process_time()
    lengths = [stacko.play(scenario, seed=seed).blocks_moved for seed in range(arguments.games)]
    rate = len(lengths) / (time.process_time() - start)

    error = stdev(lengths) / len(lengths) ** 0.5
    print(f"{rate:.0f} games a CPU second, records included")
    print(f"{fmean(lengths):.2f} blocks a game (standard error {error:.2f}, {len(lengths)} games)")
    if rate < TARGET_GAMES_PER_S and not arguments.no_matching:
        sys.exit(f"below the target of {TARGET_GAMES_PER_S} games a CPU second")


if __name__ == "__main__":
    main()
