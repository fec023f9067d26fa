"""What all plots share: their axes and colours, and saving them with stacko's mark."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stacko.errors import InputError
from stacko.inputs.files import PathLike
from stacko.inputs.saving import MARK, replacing

LINE, FALL = "#2F5F8F", "#D9660B"

_MARKED: dict[str, dict[str, Any]] = {
    ".png": {"metadata": {"Software": MARK}},
    ".svg": {"metadata": {"Creator": MARK}},
    ".pdf": {"metadata": {"Creator": MARK}},
    **{suffix: {"pil_kwargs": {"comment": MARK}} for suffix in (".jpg", ".jpeg")},
}


def open_axes(ax: Axes | None, inches: tuple[float, float] = (7, 3.5)) -> Axes:
    """`ax`, or else those of a new figure, with no frame above or to the right."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=inches, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def check_plot_suffix(path: PathLike) -> None:
    if Path(path).suffix.lower() not in _MARKED:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(_MARKED)}")


def save_figure(figure: Figure, path: PathLike) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, **_MARKED[Path(path).suffix.lower()])
