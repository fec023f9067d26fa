"""The findings of statics and of the lab in plain words, for the table and the plot alike."""

from typing import Any

from stacko.inputs.spelling import counted
from stacko.rules import Position
from stacko.stability import Analysis

_NOTABLE_LEAN_DEG = 0.2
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


def swaying(analysis: Analysis) -> str:
    """Empty for a tower that does not stand."""
    if not analysis.stands:
        return ""
    blocks = analysis.arrangement.settings
    drawn = analysis.seed is not None and blocks.height_sd_mm > 0
    heights = f"With the heights of seed {analysis.seed}, it" if drawn else "It"
    if not analysis.frequency_hz:
        return f"{heights} has no stiffness left against swaying."
    return f"{heights} sways at {analysis.frequency_hz:.1f} Hz."


def _part_name(analysis: Analysis) -> str:
    part, lowest = analysis.weakest_part, analysis.weakest_layer
    if len(part) == 1:
        return f"block {part[0]}"
    top = analysis.layers[-1].layer
    if len(part) == sum(position.layer >= lowest for position in analysis.arrangement.positions):
        return f"layer {top}" if lowest == top else f"layers {lowest} to {top}"
    return _blocks_name(part)


def _blocks_name(part: tuple[Position, ...]) -> str:
    base = [str(position) for position in part if position.layer == min(part).layer]
    others = len(part) - len(base)
    name = ("block " if len(base) == 1 else "blocks ") + ", ".join(base)
    return f"{name} with {others} more above" if others else name


def measurement_in_words(name: str, result: Any) -> str:
    """The result of `lab.rest`, `tilt`, `shake`, `push` or `bump`."""
    if name == "rest":
        if result.fell:
            return f"Untouched, it fell after {result.fell_after_s:.2f} s."
        return (
            f"Untouched, it stood: it leaned {result.lean_mm:.2f} mm as it settled, "
            f"then drifted {result.drift_mm:.3f} mm."
        )
    if name == "shake":
        size = f"{result.amplitude_mm:.2f} mm ({result.acceleration_g:.3f} g)"
        return f"Shaken at {result.frequency_hz:g} Hz by {size}, {_how_it_went(result)}."
    towards = direction_name(result.direction_deg)
    if name == "push":
        push = f"at layer {result.layer} towards {towards} with {result.force_n:.3g} N"
        return f"Pushed {push}, {_how_it_went(result)}."
    if name == "bump":
        size = f"{result.distance_mm:.3g} mm towards {towards} in {result.seconds:g} s"
        swayed = "" if result.fell else f", and its top moved by up to {result.sway_mm:.2f} mm"
        return f"Bumped by {size}, {_how_it_went(result)}{swayed}.{_ringing(result)}"
    leaning = result.fell and result.angle_deg > 0 and result.lean_deg >= _NOTABLE_LEAN_DEG
    lean = f"\nWhat gave way already leaned by {result.lean_deg:.1f}° more." if leaning else ""
    return f"Tilted towards {towards} by {result.angle_deg:.1f}°, {_how_it_went(result)}.{lean}"


def _how_it_went(result: Any) -> str:
    if not result.gave_way:
        return "it stood"
    lowest = min(result.gave_way).layer
    under = "the table" if lowest == 1 else f"layer {lowest - 1}"
    fallen = counted(result.blocks_fallen, "block") if result.blocks_fallen else "no block"
    how = "slid" if result.slid else "tipped"
    return f"{_blocks_name(result.gave_way)} {how} on {under}, and {fallen} fell"


def _ringing(bump: Any) -> str:
    if bump.frequency_hz is None:
        return ""
    damping = f"{bump.damping:.0%} of critical damping"
    return f"\nTapped, it rings at {bump.frequency_hz:.1f} Hz, with {damping}."
