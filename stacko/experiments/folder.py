"""The working folder, which an agent may change."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def same_folder() -> Iterator[None]:
    """Go back to the present folder afterwards, unless it has been deleted."""
    with ExitStack() as undo:
        with suppress(OSError):
            undo.callback(_go_to, Path.cwd())
        yield


def _go_to(folder: Path) -> None:
    with suppress(OSError):
        os.chdir(folder)
