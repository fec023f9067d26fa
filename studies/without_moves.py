"""Copy an experiment file without its moves, which are nearly all of it, to keep it in git.

The copy is enough for `sensitivity` and `stacko calibrate`.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

from studies.cases import RESULTS


def save_without_moves(file: Path, to: Path) -> None:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=rw", uri=True)) as whole:
        to.unlink(missing_ok=True)
        with closing(sqlite3.connect(to)) as copy:
            whole.backup(copy)
            # With no tower either, a replay is refused, where it would show a game of no moves.
            copy.executescript(
                "PRAGMA journal_mode = DELETE; DELETE FROM moves;"
                " UPDATE games SET tower = NULL, standing = NULL; VACUUM"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    file = parser.parse_args().file
    if file.resolve().parent == RESULTS.resolve():
        parser.error(f"{file} is a copy already")
    save_without_moves(file, RESULTS / file.name)
