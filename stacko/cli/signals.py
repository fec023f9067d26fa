"""Stopping in good order: on Ctrl-C, when told to, or when the terminal is closed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def ctrl_c_always_interrupts() -> Iterator[None]:
    """A library that is interrupted while it loads may raise some other error. Undo that."""
    pressed = False

    def interrupt(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    ours = _in_main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if ours:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except Exception:
        if pressed:
            raise KeyboardInterrupt from None
        raise
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def stopping_as_ctrl_c() -> Iterator[None]:
    """Raise KeyboardInterrupt for the first SIGTERM or SIGHUP, so that the game gets saved."""
    # One that is ignored, as under nohup, stays ignored.
    caught = [n for n in _STOPS if _in_main_thread() and signal.getsignal(n) == signal.SIG_DFL]

    def interrupt(*_: object) -> None:
        for number in caught:  # a closing terminal can send two, and the second would cut the save
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in caught:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
