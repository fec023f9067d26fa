"""The pulls of branched_pulls.py, with each tower from a game that has its own assumptions.

The values are spread over the ranges of the `assumptions` scenario. A game is played to a random
block, if it lasts so long, and the pulls are branched from there.
"""

from itertools import cycle

import numpy as np
import pandas as pd

import stacko
from stacko.agents import Table
from stacko.experiments.planning.varied_keys import Sample
from studies.branched_pulls import branch, report_steadying
from studies.cases import arguments, collect
from studies.halves import ASSUMED, print_halves

GAMES, MOST_BLOCKS = 128, 40


def settings_of(seed: int) -> dict[str, float]:
    return Sample(ASSUMED).at(2, seed)


def measure(case: dict) -> dict:
    seed = case["seed"]
    rng = np.random.default_rng([seed, 5])
    due = rng.integers(MOST_BLOCKS)
    with stacko.Game(stacko.load_scenario("classic", settings_of(seed)), seed) as game:
        table = Table(game)
        while not game.over:
            if game.blocks_moved == due and game.state.phase == "pull":
                return {"moments": [branch(game, rng, cycle([None]), steadied=True)]}
            table.advance()
    return {"moments": []}


def games(options) -> list[dict]:
    return collect("assumed_pulls", measure, [{"seed": seed} for seed in range(GAMES)], options)


def sampled(found: list[dict]) -> pd.DataFrame:
    return pd.DataFrame({game["seed"]: settings_of(game["seed"]) for game in found}).T


def main() -> None:
    found = games(arguments(__doc__))
    print(f"{sum(bool(game['moments']) for game in found)} towers of {len(found)} games")
    report_steadying(found)
    centres = [
        {"seed": game["seed"]} | {way: 100 * fell for way, (fell, _) in pull["ways"].items()}
        for game in found
        for moment in game["moments"]
        for pull in moment["pulls"]
        if "ways" in pull and pull["at"][1] == 1
    ]
    fell = pd.DataFrame(centres).set_index("seed")
    finger, hand = fell["alone"] - fell["braced"], fell["braced"] - fell["two hands"]
    figures = {f"Tight centres that fell, {way}, %": fell[way] for way in fell} | {
        "Points that a spare finger saves": finger,
        "Points that a second hand saves beyond that": hand,
        "The first less the second": finger - hand,
    }
    print_halves(figures, sampled(found))


if __name__ == "__main__":
    main()
