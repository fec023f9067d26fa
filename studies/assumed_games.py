"""What the games of the `assumptions` experiment depend on. It draws the findings' picture."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

import stacko
from stacko.experiments.statistics.sampled_keys import Sensitivity
from stacko.intervals import MISS
from studies.games import BY_HAND, describe
from studies.halves import print_halves, print_quarters

PLOT = Path(__file__).parents[1] / "docs" / "images" / "assumptions.png"
MEASURES = {"blocks_moved": "Blocks moved", "by_hand": "Ended by the hand, %"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    describe(results := stacko.load(parser.parse_args().file))
    games, keys = results.games.set_index("trial"), list(results.sample)
    games["by_hand"] = 100 * games["cause"].isin(BY_HAND)
    print_halves({title: games[measure].dropna() for measure, title in MEASURES.items()}, games)
    figure = Figure((10, 7), dpi=100, layout="constrained")
    for ax, (measure, title) in zip(figure.subplots(1, 2), MEASURES.items(), strict=True):
        found = Sensitivity(games, measure, results.sample)
        table = found.table
        print(f"\n{title}: the keys by themselves explain {table['share'].sum():.0%}")
        print(
            f"and pairs {found.pairs_share:.0%}; clear, allowing for their number:",
            *found.clear(MISS),
        )
        print_quarters(games, measure, list(table["key"][:2]))
        print(table.round(3).to_string(index=False))
        stacko.views.plot_sensitivity(games, measure=measure, keys=keys, ax=ax).set_title(title)
    figure.savefig(PLOT)


if __name__ == "__main__":
    main()
