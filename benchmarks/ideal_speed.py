"""How many games of four `safe` players the ideal engine plays in a CPU second."""

import argparse
import sys
import time

import stacko

TARGET_GAMES_PER_S = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--no-matching", action="store_true", help="play without colours")
    arguments = parser.parse_args()

    scenario = stacko.load_scenario("ideal", {"rules.matching": not arguments.no_matching})
    stacko.play(scenario, seed=0)  # leaves the imports out of the timing
    start = time.process_time()
    for seed in range(arguments.games):
        stacko.play(scenario, seed=seed)
    rate = arguments.games / (time.process_time() - start)

    print(f"{rate:.0f} games a CPU second, records included")
    if rate < TARGET_GAMES_PER_S and not arguments.no_matching:
        sys.exit(f"below the target of {TARGET_GAMES_PER_S} games a CPU second")


if __name__ == "__main__":
    main()
