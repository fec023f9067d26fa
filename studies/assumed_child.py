"""A child against an adult, across the assumptions.

The blocks, and what the two hands have in common, are sampled as in `assumptions`. Where the hands
differ the adult's is the default, and the child's runs from that to twice the assumed difference.
Both have the adult's force, since a child's cannot force a pull from the heaviest towers.
"""

import argparse

import stacko
from stacko.settings import HAND_MODELS, HandSettings
from studies.games import BY_HAND, describe
from studies.halves import print_halves

CHILD = "careful@child"


def play(out: str, games: int, workers: int | None) -> stacko.Results:
    child = dict(HAND_MODELS["child"])
    adult = {key: getattr(HandSettings(), key) for key in child}
    del child["max_force_n"]
    return stacko.run(
        "assumptions",
        out=out,
        games=games,
        seed=1,
        workers=workers,
        players=[CHILD, "careful"],
        rotate=True,
        settings={f"hand.{key}": value for key, value in adult.items()}
        | {"hands.child.max_force_n": adult["max_force_n"]},
        sample={
            f"hands.child.{key}": sorted([adult[key], round(2 * value - adult[key], 6)])
            for key, value in child.items()
        },
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--games", type=int, default=64, help="each is played from both seats")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    describe(results := play(options.file, options.games, options.workers))
    games = results.games.set_index("trial")
    won, lost = (
        100 * games[f"{role}_agent"].map({CHILD: 1, "careful": -1}).fillna(0)
        for role in ("winner", "toppler")
    )
    figures = {
        "The child's wins less the adult's, points": won,
        "Games that the child lost by the hand, less the adult's, points": lost.where(
            games["cause"].isin(BY_HAND), 0
        ),
    }
    print_halves(figures, games[list(results.sample)].groupby(level=0).first(), results.sample)


if __name__ == "__main__":
    main()
