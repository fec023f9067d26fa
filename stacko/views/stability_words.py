"""The findings of statics in plain words, for the table and the plot alike."""

from typing import Any

from stacko.stability import Analysis

_AXES = {0: "+x", 90: "+y", 180: "-x", 270: "-y"}


def direction_name(direction_deg: float) -> str:
    rounded = round(direction_deg) % 360
    return _AXES.get(rounded, f"{rounded}°")


def verdict(analysis: Analysis) -> str:
    if not analysis.stands:
        return "The tower cannot stand."
    if round(analysis.tip_angle_deg, 4) == 0:
        return "The tower balances on a knife edge."
    return f"The tower stands, with a margin of {analysis.margin_mm:.1f} mm."


def weakness(analysis: Analysis) -> str:
    """What falls first, and how."""
    part, towards = _part_name(analysis), direction_name(analysis.tip_direction_deg)
    if analysis.stands:
        tilt = "further tilt" if analysis.arrangement.table.tilt_deg else "tilt"
        return f"A {tilt} of {analysis.tip_angle_deg:.1f}° towards {towards} tips {part}."
    layer = next(layer for layer in analysis.layers if layer.layer == analysis.weakest_layer)
    if not layer.support_mm:
        return f"Nothing is under layer {layer.layer}."
    if analysis.margin_mm < 0:
        return f"The centre of mass of {part} is {-analysis.margin_mm:.1f} mm past its support."
    return f"Each layer balances as a whole, but nothing holds {part}."


def _part_name(analysis: Analysis) -> str:
    part, lowest = analysis.weakest_part, analysis.weakest_layer
    if len(part) == 1:
        return f"block {part[0]}"
    top = analysis.layers[-1].layer
    if len(part) == sum(position.layer >= lowest for position in analysis.arrangement.positions):
        return f"layer {top}" if lowest == top else f"layers {lowest} to {top}"
    base = [str(position) for position in part if position.layer == lowest]
    others = len(part) - len(base)
    name = ("block " if len(base) == 1 else "blocks ") + ", ".join(base)
    return f"{name} with {others} more above" if others else name


def trial_in_words(name: str, result: Any) -> str:
    """One line for the result of `lab.rest`, `tilt`, `shake` or `push`."""
    if name == "rest":
        if result.fell:
            return f"Untouched, it fell after {result.fell_after_s:.2f} s."
        return (
            f"Untouched, it stood: it leaned {result.lean_mm:.2f} mm as it settled, "
            f"then drifted {result.drift_mm:.3f} mm."
        )
    outcome = "fell at" if result.fell else "still stood at"
    if name == "shake":
        size = f"{result.amplitude_mm:.2f} mm ({result.acceleration_g:.3f} g)"
        return f"Shaken at {result.frequency_hz:g} Hz, it {outcome} an amplitude of {size}."
    towards = direction_name(result.direction_deg)
    if name == "push":
        force = f"{result.force_n:.3g} N"
        return f"Pushed at layer {result.layer} towards {towards}, it {outcome} {force}."
    outcome = "slid at" if result.fell and result.slid else outcome
    return f"Tilted towards {towards}, it {outcome} {result.angle_deg:.1f}°."
