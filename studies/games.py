"""How the games of an experiment file end, and how those of a second differ on the same towers."""

import argparse

import pandas as pd
from scipy import stats

import stacko
from studies.comparing import mean, paired_difference, share

BY_HAND = ("dragged", "placement", "probe", "straighten")


def felt_pulls(games: pd.DataFrame, moves: pd.DataFrame) -> pd.DataFrame:
    """The safe pulls of a block that had been probed since a block was last placed."""
    kinds = moves["move"].str.split().str[0]
    moves = moves.assign(placed=(kinds == "place").cumsum())
    keys = ["game", "placed", "position"]
    feels = moves[kinds == "probe"].drop_duplicates(keys, keep="last")[[*keys, "loose"]]
    pulled = (kinds == "pull") | moves["gave_up"]
    pulls = moves[pulled].drop(columns="loose").merge(feels, on=keys)
    dragged = pulls["game"].isin(games["game"][games["cause"] == "dragged"])
    return pulls[~pulls["fell"] | dragged]


def describe(results) -> None:
    games = results.games.fillna({"cause": "failed", "reason": ""})
    lengths = games["blocks_moved"]
    print(f"{len(games)} games moved {mean(lengths)} blocks, and a median of {lengths.median():g}")
    print(f"ended by the hand: {share(games['cause'].isin(BY_HAND).sum(), len(games))}")
    for (cause, reason), group in games.groupby(["cause", "reason"]):
        fallen = group["blocks_fallen"]
        print(
            f"  {cause}, {reason}: {share(len(group), len(games))}; blocks fallen: median"
            f" {fallen.median():g}, {fallen.min()} to {fallen.max()}, at most two in"
            f" {(fallen <= 2).sum()}"
        )
    wins = games["winner"].value_counts().sort_index()
    print(f"wins by seat: {wins.tolist()}, p = {stats.chisquare(wins.tolist()).pvalue:.2f}")
    if games["toppler_agent"].nunique() > 1:
        by_hand = games[games["cause"].isin(BY_HAND)]
        print(f"lost by the hand: {by_hand['toppler_agent'].value_counts().to_dict()}")
    pulls = felt_pulls(games, results.moves)
    for (loose, centre), group in pulls.groupby(["loose", pulls["position"].str.endswith("b")]):
        kind = f"{'loose' if loose else 'tight'} {'centre' if centre else 'side'}"
        print(f"pulls of a {kind} block that fell: {share(group['fell'].sum(), len(group))}")


def compare(first, second) -> None:
    pairs = first.games.merge(second.games, on="seed")
    x, y = (pairs[f"blocks_moved_{side}"] for side in "xy")
    by_hand = [100 * pairs[f"cause_{side}"].isin(BY_HAND) for side in "xy"]
    print(f"\n{len(pairs)} pairs, the first file less the second")
    print(f"  blocks moved: {x.mean():.1f} and {y.mean():.1f}, {paired_difference(x, y)}")
    print(
        f"  ended by the hand: {by_hand[0].mean():.0f}% and {by_hand[1].mean():.0f}%,"
        f" {paired_difference(*by_hand)} points"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--against", metavar="FILE")
    options = parser.parse_args()
    describe(results := stacko.load(options.file))
    if options.against:
        compare(results, stacko.load(options.against))


if __name__ == "__main__":
    main()
