"""Writing a figure with the mark by which stacko knows its own pictures."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from stacko.inputs.file_kinds import MARK
from stacko.inputs.files import PathLike, replacing

_MARKED: dict[str, dict[str, Any]] = {
    ".png": {"metadata": {"Software": MARK}},
    ".svg": {"metadata": {"Creator": MARK}},
    ".pdf": {"metadata": {"Creator": MARK}},
    **{suffix: {"pil_kwargs": {"comment": MARK}} for suffix in (".jpg", ".jpeg")},
}


def save_figure(figure: Figure, path: PathLike) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, **_MARKED[Path(path).suffix.lower()])
