"""What a long trial is doing: one changing line on a terminal, or a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from stacko.physics.sim.scene import Scene

Say = Callable[[str], None]

_QUIET_S = 2.0  # a trial that is over by then says nothing
_REDRAW_S, _LOG_S = 0.2, 10.0


def say_nothing(text: str) -> None:
    pass


def telling(scene: Scene, say: Say, doing: str) -> Callable[[int], None]:
    """A `scene.run` that says what it is doing, and for how long it has."""
    start_s = scene.time_s

    def run(steps: int) -> None:
        say(f"{doing}: {scene.time_s - start_s:.1f} s")
        scene.run(steps)

    return run


@contextmanager
def progress_line(shown: bool) -> Iterator[Say]:
    """Yields the function to tell how far the trial has got. It may be called often."""
    if not shown:
        yield say_nothing
        return
    from rich.console import Console

    console = Console(stderr=True)
    live = console.is_terminal and not console.is_jupyter
    status, due = console.status(""), time.monotonic() + _QUIET_S

    def say(text: str) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        due = time.monotonic() + (_REDRAW_S if live else _LOG_S)
        if live:
            status.update(text)
            status.start()
        else:
            print(text, file=sys.stderr)

    try:
        yield say
    finally:
        status.stop()
