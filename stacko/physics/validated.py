"""The settings over which the simulator has been checked. See docs/evidence/validation.md."""

from stacko.physics.abilities import abilities
from stacko.settings import BlockSettings, HandSettings, PhysicsSettings

_RANGES = {
    "blocks.friction": (0.15, 0.6),
    "blocks.height_sd_mm": (0.0, 0.2),
    "blocks.length_mm": (60.0, 90.0),
    "blocks.width_mm": (20.0, 30.0),
    "blocks.height_mm": (12.0, 18.0),
    "blocks.gap_mm": (0.5, 2.0),
    "blocks.mass_g": (5.0, 25.0),
    "hand.max_force_n": (1.6, 8.0),  # only its ratio to a block's weight matters
    "hand.max_speed_mm_s": (50.0, 1500.0),
    "hand.tremor_mm": (0.0, 1.0),
}


def outside_validated_range(
    blocks: BlockSettings, hand: HandSettings, physics: PhysicsSettings
) -> list[str]:
    """A sentence for each setting at which `standard` has not been compared with `reference`."""
    if not abilities(physics).simulates:
        return []
    sentences = []
    for key, (low, high) in _RANGES.items():
        table, name = key.split(".")
        value = getattr(blocks if table == "blocks" else hand, name)
        if not low <= value <= high:
            sentences.append(
                f"{key} = {value:g} is outside the range that the physics was validated for "
                f"({low:g} to {high:g})"
            )
    return sentences


def slow_pull_caution(speed_mm_s: float | None) -> str | None:
    """A `Technique` can ask for a slower pull than the hand's settings give."""
    low, high = _RANGES["hand.max_speed_mm_s"]
    if speed_mm_s is None or speed_mm_s >= low:
        return None
    return (
        f"a pull with speed_mm_s = {speed_mm_s:g} is outside the range that the physics was "
        f"validated for ({low:g} to {high:g})"
    )
