"""One writer to a file. The system holds the lock, and lets go when its process dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from stacko.errors import InputError


@contextmanager
def write_lock(path: Path) -> Iterator[None]:
    marker = Path(f"{path.resolve()}-lock")
    with suppress(OSError):
        if marker.stat().st_size:  # filelock may empty it
            raise InputError(
                f"{path}: its lock would take the place of {marker}; choose another name"
            )
    try:
        lock = FileLock(marker, blocking=False, fallback_to_soft=False).acquire()
    except Timeout:
        raise InputError(f"{path}: another run is writing to this file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be locked for writing: {error.strerror}") from None
    with lock:
        try:
            yield
        finally:
            # Removing it while it is still held is what makes that safe. On Windows, filelock does.
            with suppress(OSError):
                marker.unlink()
