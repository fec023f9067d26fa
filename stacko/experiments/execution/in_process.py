"""Playing in the calling thread, where a debugger or a profiler can follow."""

import ctypes
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

from stacko.experiments.execution.job import Job, Watchdog
from stacko.experiments.kinds.protocol import Played


class _OutOfTime(KeyboardInterrupt):
    """Like Ctrl-C, it passes through an agent's own handlers, and is not blamed on the agent."""


def play_in_process(job: Job, games: Iterable[int]) -> Generator[Played, None, None]:
    in_main = threading.current_thread() is threading.main_thread()
    can_signal = in_main and signal.getsignal(signal.SIGINT) is not None
    with (
        _by_signal() if can_signal else _by_injection() as interrupt,
        Watchdog(job.time_limit_s, interrupt) as watchdog,
    ):
        for game in games:
            yield _play_or_give_up(job, game, watchdog)


def _play_or_give_up(job: Job, game: int, watchdog: Watchdog) -> Played:
    try:
        watchdog.start()
        played = job.play(game)
        watchdog.stop()
        if not watchdog.expired:  # a bare `except` in an agent can swallow the interruption
            return played
    except _OutOfTime:
        watchdog.stop()
    return job.lost(game, "timeout")


@contextmanager
def _by_signal() -> Iterator[Callable[[], None]]:
    """SIGINT is the one signal that ends a sleep as well as a loop on Windows too."""
    main, ours = threading.get_ident(), False

    def interrupt() -> None:
        nonlocal ours
        ours = True
        if hasattr(signal, "pthread_kill"):
            signal.pthread_kill(main, signal.SIGINT)
        else:
            signal.raise_signal(signal.SIGINT)

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal ours
        if ours:
            ours = False
            raise _OutOfTime
        if callable(previous):
            previous(number, frame)
        elif previous != signal.SIG_IGN:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, handle)
    try:
        yield interrupt
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def _by_injection() -> Iterator[Callable[[], None]]:
    """Only the main thread gets signals. This ends a loop in any other, though not a sleep."""
    thread = ctypes.c_ulong(threading.get_ident())
    yield lambda: ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_OutOfTime))
