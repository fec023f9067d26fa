"""What ends a run, and a calibration: their short summaries."""

import json
import sys
from collections import Counter
from collections.abc import Mapping
from math import floor, log10
from textwrap import fill
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from stacko.experiments import Results
from stacko.experiments.kinds.protocol import FAILURES
from stacko.experiments.storage.summary import Tally, short_table
from stacko.inputs.spelling import counted, printable
from stacko.intervals import Interval

if TYPE_CHECKING:  # a run has no use for the libraries of the statistics
    from stacko.experiments.calibration import Calibration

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


# A calibration, in words.

_WIDTH = 96


def calibration_in_words(found: "Calibration", ranges: Mapping[str, tuple[float, float]]) -> str:
    (least, most), (shortest, longest) = found.simulated_means, found.observed_range
    facts = (
        f"The mean length of your {counted(found.observed_games, 'game')} is "
        f"{found.observed_mean:.1f}, with {shortest:g} the shortest and {longest:g} the longest. "
        f"Over the sampled ranges, {found.simulated_games:,} simulated games give means from "
        f"{least:.1f} to {most:.1f}."
    )
    if not found.fits:
        why = "too long" if found.observed_mean > most else "too short"
        if least <= found.observed_mean <= most:
            how = "varied" if found.more_varied else "alike"
            why = f"more {how} than simulated games of that length"
        advice = "Check the lengths, the rules and the players, or sample wider ranges."
        return fill(f"No sampled values fit: your games are {why}. {facts} {advice}", _WIDTH)
    told = [one for one in found.keys if one.informative]
    lines = [fill(f"Some of the sampled values fit. {facts}", _WIDTH)]
    if told:
        width = max(len(one.key) for one in told)
        lines += ["", f"{'key':{width}}   estimate   95% interval"]
        for one in told:
            value, low, high = (_rounded(number, *ranges[one.key]) for number in one[1:4])
            lines.append(f"{one.key:{width}}   {value:<8}   {low} to {high}")
    if silent := [one.key for one in found.keys if not one.informative]:
        said = (
            f"These games tell nothing about {', '.join(silent)}: nearly any value in the range "
            "can fit, alone or with other keys making up for it. A fitted scenario has one such "
            "value, and not the default."
        )
        lines += ["", fill(said, _WIDTH)]
    return "\n".join(lines)


def _rounded(value: float | None, low: float, high: float) -> str:
    digits = 0 if isinstance(low, int) else max(2 - floor(log10(high - low)), 0)
    return f"{value:.{digits}f}"
