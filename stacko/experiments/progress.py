"""What a run says on stderr: as it starts, as it goes, and once it has ended."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf

from stacko.experiments.kinds.protocol import FAILURES, Played
from stacko.experiments.preparing import Work
from stacko.experiments.storage.database import (
    Header,
    reading,
)
from stacko.experiments.storage.results import Results
from stacko.experiments.storage.stopping import Means, fewest_trials
from stacko.inputs.spelling import counted, printable
from stacko.progress_line import progress_line

_LOG_S = 30.0


def duration(seconds: float) -> str:
    """A time as a person would round it."""
    for unit, size, up_to in (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48)):
        if seconds / size < up_to:
            return f"{max(seconds / size, 0.1):.{0 if seconds / size >= 10 else 1}f} {unit}"
    return f"{seconds / 86400:,.1f} days"


def announce(work: Work, *, seed_was_given: bool, progress: bool) -> None:
    header = work.header
    lines = [f"Warning: {caution}" for caution in header.cautions]
    if progress and not seed_was_given:
        lines.append(f"Seed {header.seed} (repeat this with --seed {header.seed})")
    if progress and header.precision and work.left:
        most = f"{counted(header.trials, 'game')} at each point"
        lines.append(
            f"The run stops once every mean is known to ±{header.precision:g}, or at {most}."
        )
    if progress and work.done:
        lines.append(f"The file has {work.done:,} of its {header.planned:,} games already.")
    for key, value in work.job.plan.held.items() if progress else ():
        lines.append(f"{key} is held at {value:g} in every game, as its default would vary.")
    for line in lines:
        print(printable(line), file=sys.stderr)


@contextmanager
def progress_bar(done: int, total: int, shown: bool) -> Iterator[Callable[[Played], None]]:
    """Yields the function to call for each game. A log gets a line now and then."""
    started, played_now, failed = time.monotonic(), 0, 0

    def advance(played: Played) -> None:
        nonlocal played_now, failed
        played_now += 1
        if played.row["ending"] in FAILURES:
            failed += 1
            if shown and failed == 1:  # say so now, rather than at the end of a long run
                print(f"Game {played.row['game']} failed: {played.row['error']}", file=sys.stderr)
        count = done + played_now
        left = f"{duration((time.monotonic() - started) / played_now * (total - count))} left"
        status = f"({failed:,} failed), {left}" if failed else f"({left})"
        tell(f"{count:,}/{total:,} games {status}", count / max(total, 1))

    # A terminal shows the bar at once, since the first game may take minutes.
    quiet_s = 0.0 if sys.stderr.isatty() else _LOG_S
    with progress_line(shown, log_s=_LOG_S, quiet_s=quiet_s) as tell:
        tell(f"{done:,}/{total:,} games", done / max(total, 1))
        yield advance


def conclude(results: Results, header: Header, progress: bool) -> None:
    """`header` is the one with which the run began."""
    for caution in results.warnings:
        if caution not in header.cautions:  # it took the moves to show this
            print(printable(f"Warning: {caution}"), file=sys.stderr)
    if header.precision:
        _say_how_precise(results, header.precision, progress)


def _say_how_precise(results: Results, precision: float, progress: bool) -> None:
    header = results._header
    with reading(results.path) as connection:
        means = Means(connection, header, results._kind)
        reached, widest = means.known_to(precision, header.trials), means.widest()
    after = f"{counted(header.trials, 'game')} at each point"
    if reached and progress:
        print(f"Every mean is known to ±{precision:g} after {after}.", file=sys.stderr)
    elif not reached:
        why = f"the least certain mean is known to ±{widest:.3g}"
        if header.trials < (fewest := fewest_trials(results._kind)):
            why = f"it takes at least {fewest} to judge"
        elif widest == inf:
            why = "too many games failed"
        print(
            f"Warning: the precision of ±{precision:g} was not reached in {after}: {why}. "
            "A larger --games goes on.",
            file=sys.stderr,
        )
