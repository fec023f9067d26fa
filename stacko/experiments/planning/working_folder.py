"""The working folder, which an agent may change."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def present_folder() -> str:
    """Its full name. A deleted one is empty, since `.` on `sys.path` would then break imports."""
    with suppress(OSError):
        return str(Path.cwd())
    return ""


@contextmanager
def same_folder() -> Iterator[None]:
    """Go back to the present folder afterwards, unless it has been deleted."""
    folder = present_folder()
    try:
        yield
    finally:
        with suppress(OSError):
            os.chdir(folder)
