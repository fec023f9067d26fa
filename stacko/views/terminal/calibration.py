"""A calibration, in words."""

from collections.abc import Mapping
from math import floor, log10
from textwrap import fill

from stacko.experiments.statistics.fitting import Calibration
from stacko.inputs.spelling import counted

_WIDTH = 96


def calibration_in_words(found: Calibration, ranges: Mapping[str, tuple[float, float]]) -> str:
    least, most = found.simulated_means
    facts = (
        f"The mean length of your {counted(found.observed_games, 'game')} is "
        f"{found.observed_mean:.1f}. Over the sampled ranges, {found.simulated_games:,} simulated "
        f"games give means from {least:.1f} to {most:.1f}."
    )
    if not found.fits:
        why = "too long" if found.observed_mean > most else "too short"
        if least <= found.observed_mean <= most:
            why = "more alike, or more varied, than simulated games of that length"
        advice = "Check the lengths, the rules and the players, or sample wider ranges."
        return fill(f"No sampled values fit: your games are {why}. {facts} {advice}", _WIDTH)
    told = [one for one in found.keys if one.informative]
    lines = [fill(f"Some of the sampled values fit. {facts}", _WIDTH)]
    if told:
        width = max(len(one.key) for one in told)
        lines += ["", f"{'key':{width}}   estimate   95% interval"]
        for one in told:
            value, low, high = (_rounded(number, *ranges[one.key]) for number in one[1:4])
            lines.append(f"{one.key:{width}}   {value:<8}   {low} to {high}")
    if silent := [one.key for one in found.keys if not one.informative]:
        said = (
            f"These games tell nothing about {', '.join(silent)}: nearly any value in the range "
            "can fit, alone or with other keys making up for it."
        )
        lines += ["", fill(said, _WIDTH)]
    return "\n".join(lines)


def _rounded(value: float | None, low: float, high: float) -> str:
    digits = 0 if isinstance(low, int) else max(2 - floor(log10(high - low)), 0)
    return f"{value:.{digits}f}"
