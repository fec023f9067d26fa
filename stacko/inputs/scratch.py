"""Scratch files, in which a file is written before it gets its name.

A save that is killed cannot remove its own, so the next save in that folder does. A lock beside
each one tells a save that is under way from one that died.
"""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_SCRATCH = re.compile(r"(\.stacko-[0-9a-f]{12})(?:-lock|\.[^.]*)?")
_CROWDED = 2000  # files; listing such a folder at every save would take longer than the saves
_crowded_folders: set[Path] = set()


@contextmanager
def scratch_in(folder: Path, suffix: str) -> Iterator[Path]:
    """A new path, whose file is removed afterwards unless it has been renamed."""
    _remove_abandoned(folder)
    stem = folder / f".stacko-{secrets.token_hex(6)}"
    scratch = Path(f"{stem}{suffix}")
    with ExitStack() as undo:
        with suppress(OSError):  # where nothing can be locked, nothing is taken for abandoned
            undo.enter_context(_locked(stem, wait_s=5))
        undo.callback(scratch.unlink, missing_ok=True)
        yield scratch


def _remove_abandoned(folder: Path) -> None:
    if folder in _crowded_folders:
        return
    names = []
    with suppress(OSError):
        names = os.listdir(folder)  # noqa: PTH208
    if len(names) > _CROWDED:
        _crowded_folders.add(folder)
    for found in filter(None, map(_SCRATCH.fullmatch, names)):
        with suppress(OSError), _locked(folder / found[1], wait_s=0):
            if not found[0].endswith("-lock"):
                (folder / found[0]).unlink()


@contextmanager
def _locked(stem: Path, wait_s: float) -> Iterator[None]:
    """Raises an OSError if another holds the lock."""
    from filelock import FileLock  # it is slow to import, and most commands save nothing

    marker = Path(f"{stem}-lock")
    try:
        lock = FileLock(marker, timeout=wait_s, fallback_to_soft=False).acquire()
    except TimeoutError:
        raise
    except OSError:
        marker.unlink(missing_ok=True)
        raise
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows, filelock removes it
                marker.unlink()
