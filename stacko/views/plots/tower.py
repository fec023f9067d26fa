"""Pictures of one tower: its blocks, its statics, and its sway after a bump."""

from itertools import product
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.lab import BumpResult
from stacko.rules import Tower
from stacko.stability import Analysis, Arrangement, LayerMargin
from stacko.stability.contacts import convex_hull
from stacko.views import palette
from stacko.views.plots.canvas import FALL, LINE, check_plot_suffix, open_axes, save_figure
from stacko.views.stability_words import measurement_in_words, verdict, weakness

_CALM, _SUPPORT, _STROKE = "#9AA7B4", "#BBD3EA", "#E3E8ED"
_FEWEST_LAYERS_SHOWN = 12
_MOST_LAYER_TICKS = 50


@checked
def plot_tower(tower: Tower | Arrangement, ax: Axes, *, across: Literal["x", "y"] = "x") -> Axes:
    """Draw `tower` from one side on `ax`, with the axis `across` running to the right."""
    arrangement = tower if isinstance(tower, Arrangement) else Arrangement.nominal(tower)
    axis = "xy".index(across)
    corners = _corners(arrangement)
    nearness = corners[..., 0] if axis else -corners[..., 1]
    for rank, row in enumerate(np.argsort(nearness.mean(axis=1)).tolist()):
        block, depth = arrangement.blocks[row], 1 + rank / len(nearness)
        shape = _outline(corners[row, :, axis], corners[row, :, 2])
        ax.add_patch(Polygon(shape, fc=palette.fill(block), ec="#333333", lw=0.6, zorder=depth))
        x, z = corners[row, np.argsort(nearness[row])[4:]].mean(axis=0)[[axis, 2]]  # nearest face
        label, ink = palette.label(block), palette.ink(block)
        ax.text(x, z, label, color=ink, size=7.5, ha="center", va="center_baseline", zorder=depth)
    ax.set_xlabel(f"{across} (mm)")
    ax.set_title(f"From {'+x' if axis else '-y'}", size=10)
    frame_tower(arrangement, ax)
    return ax


@checked
def plot_margins(analysis: Analysis, ax: Axes) -> Axes:
    """A bar for the margin of each layer, with the weakest layer picked out.

    Draws the margins of `analysis`, in mm, on `ax`, and returns it.
    """
    height = analysis.arrangement.settings.height_mm
    bars = ax.barh(
        [(layer.layer - 0.5) * height for layer in analysis.layers],
        [layer.margin_mm if layer.support_mm else 0 for layer in analysis.layers],
        height=0.75 * height,
        color=[FALL if row.layer == analysis.weakest_layer else _CALM for row in analysis.layers],
    )
    for bar, layer in zip(bars, analysis.layers, strict=True):
        text = f"{layer.margin_mm:.1f}" if layer.support_mm else "nothing under it"
        if layer.layer == analysis.weakest_layer:
            text += ", tips first" if analysis.stands else ", falls"
        end = (max(bar.get_width(), 0), bar.get_center()[1])
        ax.annotate(text, end, (3, 0), textcoords="offset points", va="center", size=7.5)
    ax.axvline(0, color=palette.DARK_INK, lw=0.8)
    least = min(0, *(bar.get_width() for bar in bars))
    ax.set(xlim=(1.2 * least, 0.8 * analysis.arrangement.settings.length_mm), xlabel="margin (mm)")
    ax.set_title("Margin by layer", size=10)
    _layer_axis(analysis.arrangement, ax)
    return ax


@checked
def plot_support(analysis: Analysis, ax: Axes, *, layer: int | None = None) -> Axes:
    """From above: the centre of mass over a layer's support, by default the weakest's.

    Draws that part of `analysis`, in mm, on `ax`, and returns it.
    """
    part = _part(analysis, analysis.weakest_layer if layer is None else layer)
    arrangement = analysis.arrangement
    corners = _corners(arrangement)
    if part.support_mm:
        ax.add_patch(Polygon(part.support_mm, fc=_SUPPORT, ec=LINE, lw=1.5, label="support"))
    for number, style in ((part.layer, "-"), (part.layer - 1, ":")):
        rows = [row for row, at in enumerate(arrangement.positions) if at.layer == number]
        for row in rows:
            name = f"blocks of layer {number}" if row == rows[0] else None
            shape = _outline(corners[row, :, 0], corners[row, :, 1])
            ax.add_patch(Polygon(shape, fill=False, ec="#555555", lw=0.8, ls=style, label=name))
    x, y, z = part.centre_of_mass_mm
    own = np.array([at.layer == part.layer for at in arrangement.positions])
    floor = (arrangement.centres_mm[own, 2] - arrangement.sizes_mm[own, 2] / 2).mean()
    downhill = arrangement.table.slope * (z - floor)
    x, y = x + downhill.real, y + downhill.imag
    if part.support_mm and not part.stray:
        edge = complex(x, y) + part.margin_mm * np.exp(1j * np.radians(part.direction_deg))
        name = f"margin, {part.margin_mm:.1f} mm"
        ax.plot([x, edge.real], [y, edge.imag], color=FALL, lw=2, label=name)
    name = "plumb line from the centre of mass" if downhill else "centre of mass"
    ax.plot(x, y, "o", mfc="white", mec=palette.DARK_INK, mew=2, label=name)
    reach = _half_width_mm(arrangement)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), xlabel="x (mm)", ylabel="y (mm)")
    ax.set_aspect("equal", anchor="N")
    ax.set_title(f"Layer {part.layer} and up, from above", size=10)
    ax.tick_params(labelsize=8)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), frameon=False, fontsize=8)
    return ax


@checked
def stability_figure(analysis: Analysis, *, bump: BumpResult | None = None) -> Figure:
    """Both sides, the margins and the weakest support of `analysis`, over the sway of any `bump`.

    It needs no display.
    """
    layers = _layers_shown(analysis.arrangement)
    tall = min(max(0.22 * layers, 4.2), 20)
    inches_per_mm = tall / (layers * analysis.arrangement.settings.height_mm)
    side = max(2 * _half_width_mm(analysis.arrangement) * inches_per_mm, 1.0)
    widths, gap, below, above = [side, side, 2.6, 2.6], 0.7, 3.9 if bump else 0.6, 1.15
    width, height = sum(widths) + 4.4 * gap, tall + below + above
    figure = Figure(figsize=(width, height), dpi=130)
    lefts = gap + np.cumsum([0, *widths[:-1]]) + gap * np.arange(4)
    front, right, margins, plan = (
        figure.add_axes((left / width, below / height, wide / width, tall / height))
        for left, wide in zip(lefts, widths, strict=True)
    )
    plot_tower(analysis.arrangement, front, across="x")
    plot_tower(analysis.arrangement, right, across="y")
    plot_margins(analysis, margins)
    plot_support(analysis, plan)
    if bump:
        box = (gap / width, 0.6 / height, 1 - 2 * gap / width, 2 / height)
        plot_bump(bump, ax=figure.add_axes(box))
    figure.suptitle(f"{verdict(analysis)}\n{weakness(analysis)}", y=1 - 0.2 / height)
    return figure


@checked
def save_stability(analysis: Analysis, path: PathLike, *, bump: BumpResult | None = None) -> None:
    """Write the `stability_figure` of `analysis`, and of any `bump`, to `path`.

    Raises InputError unless the suffix names a picture's format, such as `.png`.
    """
    check_plot_suffix(path)
    save_figure(stability_figure(analysis, bump=bump), path)


def block_outlines(arrangement: Arrangement, axis: int) -> list[list[tuple[float, float]]]:
    """Each block as seen from the side, with x (0) or y (1) running to the right."""
    return [_outline(corners[:, axis], corners[:, 2]) for corners in _corners(arrangement)]


def frame_tower(arrangement: Arrangement, ax: Axes) -> None:
    reach = _half_width_mm(arrangement)
    ax.set(xlim=(-reach, reach), aspect="equal")
    _layer_axis(arrangement, ax)


def _part(analysis: Analysis, number: int) -> LayerMargin:
    for layer in analysis.layers:
        if layer.layer == number:
            return layer
    raise InputError(f"the tower has no blocks in layer {number}")


def _layers_shown(arrangement: Arrangement) -> int:
    return max(arrangement.tower().height + 1, _FEWEST_LAYERS_SHOWN)


def _half_width_mm(arrangement: Arrangement) -> float:
    return 1.2 * float(abs(_corners(arrangement)[..., :2]).max())


def _layer_axis(arrangement: Arrangement, ax: Axes) -> None:
    """Height in mm, labelled in layers, so that panels side by side line up."""
    height, top = arrangement.settings.height_mm, arrangement.tower().height
    ticks = MaxNLocator(_MOST_LAYER_TICKS, integer=True, steps=[1, 2, 5, 10]).tick_values(0, top)
    numbers = [round(tick) for tick in ticks if 1 <= tick <= top]
    ax.set_yticks([(number - 0.5) * height for number in numbers], map(str, numbers))
    ax.set(ylim=(0, _layers_shown(arrangement) * height), ylabel="layer")
    ax.tick_params(labelsize=8)
    open_axes(ax)


def _corners(arrangement: Arrangement) -> Floats:
    """The eight corners of every block: (block, corner, xyz)."""
    offsets = np.array(list(product((-0.5, 0.5), repeat=3))) * arrangement.sizes_mm[:, None]
    axis, w = arrangement.quaternions[:, None, :3], arrangement.quaternions[:, None, 3:]
    turned = offsets + 2 * np.cross(axis, np.cross(axis, offsets) + w * offsets)
    return np.asarray(arrangement.centres_mm[:, None] + turned)


def _outline(horizontal: Floats, vertical: Floats) -> list[tuple[float, float]]:
    return [(point.real, point.imag) for point in convex_hull(horizontal + 1j * vertical)]


@checked
def plot_bump(bump: BumpResult, *, ax: Axes | None = None) -> Axes:
    """The sway of the top layer through a `bump`, on `ax` or on a new figure. Returns the axes."""
    ax = open_axes(ax)
    times, sways = bump.trace["time_s"], bump.trace["sway_mm"]
    ax.axvspan(0, bump.seconds, color=_STROKE, label="the table moves")
    ax.axhline(0, color=palette.DARK_INK, lw=0.6)
    ax.plot(times, sways, color=LINE, lw=1.4)
    if bump.fell:
        ax.plot(times.iloc[-1], sways.iloc[-1], "X", color=FALL, ms=10, label="fallen")
    ax.set(xlabel="time (s)", ylabel="sway of the top (mm)", xlim=(0, None))
    ax.set_title(measurement_in_words("bump", bump), size=9, loc="left")
    ax.legend(frameon=False, fontsize=8)
    return ax
