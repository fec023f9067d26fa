"""Keeping what an agent prints out of a command's result."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress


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
