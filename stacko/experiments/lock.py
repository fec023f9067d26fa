"""One writer to a file. The system holds the lock, and lets go when its process dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stacko.errors import InputError

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    marker = Path(f"{path.resolve()}-lock")
    try:
        descriptor = _acquire(marker, path)
    except OSError as error:
        raise InputError(f"{path}: cannot be locked for writing: {error.strerror}") from None
    try:
        yield
    finally:
        # Removing it while it is still held is what makes that safe. Windows refuses to,
        # and also refuses later if somebody else has opened it by then.
        if sys.platform != "win32":
            _remove(marker)
        os.close(descriptor)
        if sys.platform == "win32":
            _remove(marker)


def _acquire(marker: Path, path: Path) -> int:
    while True:
        descriptor = os.open(marker, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            _lock(descriptor)
        except OSError as error:
            os.close(descriptor)
            if isinstance(error, BlockingIOError | PermissionError):
                raise InputError(f"{path}: another run is writing to this file") from None
            raise
        with suppress(FileNotFoundError):  # the last writer may have just removed it
            if os.path.samestat(os.fstat(descriptor), marker.stat()):
                return descriptor
        os.close(descriptor)


def _remove(marker: Path) -> None:
    with suppress(OSError):
        if not marker.stat().st_size:  # one with anything in it is somebody else's file
            marker.unlink()
