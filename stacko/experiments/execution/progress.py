"""A progress bar on stderr, or a line now and then where stderr is a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from stacko.experiments.kinds.protocol import FAILURES, Played

_REDRAW_S = 0.2
_LOG_S = 30.0


def duration(seconds: float) -> str:
    """A time as a person would round it."""
    for unit, size, up_to in (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48)):
        if seconds / size < up_to:
            return f"{max(seconds / size, 0.1):.{0 if seconds / size >= 10 else 1}f} {unit}"
    return f"{seconds / 86400:,.1f} days"


@contextmanager
def progress_bar(done: int, total: int, shown: bool) -> Iterator[Callable[[Played], None]]:
    """Yields the function to call for each game."""
    console = Console(stderr=True)
    live = console.is_terminal and not console.is_jupyter
    columns = (BarColumn(), MofNCompleteColumn(), TextColumn("games {task.description}"))
    bar = Progress(*columns, console=console, transient=True, disable=not (shown and live))
    task = bar.add_task("", total=total, completed=done)
    started = drawn = time.monotonic()
    played_now = failed = 0

    def advance(played: Played) -> None:
        nonlocal drawn, played_now, failed
        played_now += 1
        if played.row["ending"] in FAILURES:
            failed += 1
            if shown and failed == 1:  # say so now, rather than at the end of a long run
                print(f"Game {played.row['game']} failed: {played.row['error']}", file=sys.stderr)
        now = time.monotonic()
        if not shown or now - drawn < (_REDRAW_S if live else _LOG_S):
            return
        drawn, count = now, done + played_now
        left = f"{duration((now - started) / played_now * (total - count))} left"
        status = f"({failed:,} failed), {left}" if failed else f"({left})"
        bar.update(task, completed=count, description=status)
        if not live:
            print(f"{count:,}/{total:,} games {status}", file=sys.stderr)

    if bar.disable:  # even a disabled bar prints an empty line as it stops
        yield advance
    else:
        with bar:
            yield advance
