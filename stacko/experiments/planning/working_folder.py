"""The working folder, which an agent may change."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def same_folder() -> Iterator[None]:
    """Go back to the present folder afterwards, unless it has been deleted."""
    folder = Path()
    with suppress(OSError):
        folder = Path.cwd()
    try:
        yield
    finally:
        with suppress(OSError):
            os.chdir(folder)
