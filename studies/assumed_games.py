"""What the games of the `assumptions` experiment depend on.

It draws the picture in the findings, and saves the games without their moves, which are nearly all
of the file. That copy is enough for `sensitivity` and `stacko calibrate`.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

from matplotlib.figure import Figure

import stacko
from stacko.experiments import statistics
from studies.cases import RESULTS
from studies.games import BY_HAND, describe
from studies.halves import print_halves

PLOT = Path(__file__).parents[1] / "docs" / "images" / "assumptions.png"
MEASURES = {"blocks_moved": "Blocks moved", "by_hand": "Ended by the hand, %"}


def save_without_moves(file: Path, to: Path) -> None:
    to.unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as whole, closing(sqlite3.connect(to)) as copy:
        whole.backup(copy)
        # With no tower either, a replay is refused, where it would show a game of no moves.
        copy.executescript(
            "PRAGMA journal_mode = DELETE; DELETE FROM moves;"
            " UPDATE games SET tower = NULL, standing = NULL; VACUUM"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    describe(results := stacko.load(parser.parse_args().file))
    games, keys = results.games.set_index("trial"), list(results.sample)
    games["by_hand"] = 100 * games["cause"].isin(BY_HAND)
    print_halves({title: games[measure].dropna() for measure, title in MEASURES.items()}, games)
    figure = Figure((10, 7), dpi=100, layout="constrained")
    for ax, (measure, title) in zip(figure.subplots(1, 2), MEASURES.items(), strict=True):
        table = statistics.sensitivity(games, measure, keys)
        print(f"\n{title}: the keys by themselves explain {table['share'].sum():.0%}")
        print(table.round(3).to_string(index=False))
        stacko.views.plot_sensitivity(games, measure=measure, keys=keys, ax=ax).set_title(title)
    figure.savefig(PLOT)
    save_without_moves(results.path, RESULTS / "assumptions.sqlite")


if __name__ == "__main__":
    main()
