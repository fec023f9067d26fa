"""The process round a command: stopping in good order, and what goes to stdout and stderr."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress

from stacko.inputs.spelling import printable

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


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Covers descriptor 1 too, to which compiled code and child processes write."""
    _flush()
    with ExitStack() as undo, redirect_stdout(sys.stderr):
        with suppress(OSError):  # the command may have been started with either one closed
            saved = os.dup(1)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, 1)
            undo.callback(_flush)
            os.dup2(2, 1)
        yield


def _flush() -> None:
    """Buffered text goes wherever descriptor 1 leads when it is flushed."""
    if sys.__stdout__ and not sys.__stdout__.closed:
        sys.__stdout__.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)


def warn(*texts: str) -> None:
    for text in texts:
        print(printable(f"Warning: {text}"), file=sys.stderr)
