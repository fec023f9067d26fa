"""Do the falls that the hand causes in the `assumptions` experiment depend on the solver?

The fatal move of each of the first such games is made again from the same poses, with the same
errors of the hand, at the reference step and on Rapier. Fresh errors are the yardstick.
"""

from functools import partial

import pandas as pd

import stacko
from studies.cases import collect, parser_of
from studies.comparing import share
from studies.games import BY_HAND

WAYS = {
    "as played": {},
    "reference": {"settings": {"physics.fidelity": "reference", "physics.shortcuts": False}},
    "rapier": {"settings": {"physics.engine": "rapier"}},
    "fresh": {"seed": 1},
}


def measure(file: str, case: dict) -> dict:
    record = stacko.load(file).record(case["game"])
    number, fatal = next((n, one) for n, one in enumerate(record.log) if one.fell and one.asked)
    with record.game(moves=number) as before:
        return {
            way: before.copy(**changes).step(fatal.asked, fatal.technique).fell
            for way, changes in WAYS.items()
        }


def main() -> None:
    parser = parser_of(__doc__, falls=40)
    parser.add_argument("file")
    options = parser.parse_args()
    games = stacko.load(options.file).games
    chosen = games["game"][games["cause"].isin(BY_HAND)][: options.falls]
    cases = [{"game": int(game)} for game in chosen]
    fell = pd.DataFrame(collect("assumed_falls", partial(measure, options.file), cases, options))
    for way in WAYS:
        print(f"{way}: fell {share(fell[way].sum(), len(fell))}")
    alone = fell["game"][~(fell["reference"] | fell["rapier"])]
    print(f"stood both at the reference step and on Rapier: games {alone.tolist()}")


if __name__ == "__main__":
    main()
