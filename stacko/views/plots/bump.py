"""The plot of a tower's sway after a bump."""

from matplotlib.axes import Axes

from stacko.inputs.arguments import checked
from stacko.lab import BumpResult
from stacko.views import palette
from stacko.views.stability_words import measurement_in_words

_LINE, _STROKE, _FALL = "#2F5F8F", "#E3E8ED", "#D9660B"


@checked
def plot_bump(bump: BumpResult, *, ax: Axes | None = None) -> Axes:
    """The sway of the top layer through a `bump`, on `ax` or on a new figure. Returns the axes."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7, 3.5), layout="constrained")
    times, sways = bump.trace["time_s"], bump.trace["sway_mm"]
    ax.axvspan(0, bump.seconds, color=_STROKE, label="the table moves")
    ax.axhline(0, color=palette.DARK_INK, lw=0.6)
    ax.plot(times, sways, color=_LINE, lw=1.4)
    if bump.fell:
        ax.plot(times.iloc[-1], sways.iloc[-1], "X", color=_FALL, ms=10, label="fallen")
    ax.set(xlabel="time (s)", ylabel="sway of the top (mm)", xlim=(0, None))
    ax.set_title(measurement_in_words("bump", bump), size=9, loc="left")
    ax.legend(frameon=False, fontsize=8)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
