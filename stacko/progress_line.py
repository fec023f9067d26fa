"""How far long work has got, on stderr: one changing line on a terminal, or a line now and then."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

_REDRAW_S = 0.2


class Tell(Protocol):
    def __call__(self, words: str, share: float | None = None) -> None: ...


@contextmanager
def progress_line(shown: bool = True, *, log_s: float, quiet_s: float = 0.0) -> Iterator[Tell]:
    """Yields a function that may be called often. Work that is over in `quiet_s` says nothing."""
    if not shown:
        yield lambda words, share=None: None
        return
    # Imported here, since the workers of a run have no use for them.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    live = console.is_terminal and not console.is_jupyter
    text = TextColumn("{task.description}", markup=False)
    bar = Progress(BarColumn(), text, console=console, transient=True)
    task, due = bar.add_task("", total=None), time.monotonic() + quiet_s

    def tell(words: str, share: float | None = None) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        due = time.monotonic() + (_REDRAW_S if live else log_s)
        if live:
            bar.update(task, description=words, completed=share, total=None if share is None else 1)
            bar.start()
        else:
            print(words, file=sys.stderr)

    try:
        yield tell
    finally:
        if bar.live.is_started:  # or it would print an empty line
            bar.stop()
