"""Keeping what an agent prints, and what the library logs, out of a command's result."""

import ctypes
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress

from stacko.inputs.spelling import printable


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


class _EachOnce(logging.Handler):
    """A sweep reads the same file for each of its points."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            print(printable(message), file=sys.stderr)


@contextmanager
def saying_what_is_read() -> Iterator[None]:
    """Print what the readers of users' files log, such as how many measured blocks they found."""
    logger, handler = logging.getLogger("stacko.inputs"), _EachOnce()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
