"""The short table that ends a run."""

import json
import sys
from collections import Counter
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from stacko.experiments import Results
from stacko.experiments.intervals import Interval
from stacko.experiments.kinds.protocol import FAILURES
from stacko.experiments.storage.summary import Tally, short_table
from stacko.inputs.spelling import printable

_MOST_ROWS = 30
_GAP = 3  # between columns
_WIDTH_IN_A_LOG = 240


def print_summary(results: Results, *, as_json: bool = False) -> bool:
    """Returns whether any game was played to its end."""
    tallies = results._tallies()
    endings = sum((tally.endings for tally in tallies), Counter[str]())
    if as_json:
        facts = {"seed": results.seed, "games": endings.total(), "endings": endings}
        conditions = [_as_dict(tally, results._kind.length) for tally in tallies]
        print(json.dumps(facts | {"warnings": results.warnings, "conditions": conditions}))
    else:
        _print_table(results, tallies, endings)
    for ending, meaning in FAILURES.items():
        if count := endings[ending]:
            print(f"Warning: {count:,} of the games ended in {ending}: {meaning}", file=sys.stderr)
    return any(ending not in FAILURES for ending in endings)


def _print_table(results: Results, tallies: list[Tally], endings: Counter[str]) -> None:
    head, *rows = short_table(tallies[:_MOST_ROWS], results._header, results._kind)
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_LOG)
    if _width([head, *rows]) > console.width:  # break lines where it reads best
        head = [heading.replace(".", ".\n") for heading in head]
        rows = [[cell.replace(" (", "\n(") for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in head:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console.print(table)
    if len(tallies) > _MOST_ROWS:
        print(f"... and {len(tallies) - _MOST_ROWS} more, which stacko report shows")
    counts = ", ".join(f"{count:,} {ending}" for ending, count in endings.most_common())
    print(f"Means and shares have 95% intervals. Endings: {counts}.")


def _width(rows: list[list[str]]) -> int:
    columns = ("\n".join(column).split("\n") for column in zip(*rows, strict=True))
    return sum(max(map(len, lines)) + _GAP for lines in columns) - _GAP


def _as_dict(tally: Tally, length: str) -> dict[str, Any]:
    return {
        "swept": tally.point.swept,
        "lineup": tally.point.lineup,
        "games": tally.endings.total(),
        "failed": tally.failed,
        length: _numbers(tally.length),
        "wins": {name: _numbers(share) for name, share in tally.wins.items()},
    }


def _numbers(interval: Interval) -> dict[str, float | None]:
    return {name: value if value == value else None for name, value in interval._asdict().items()}
