"""The settings over which the simulator has been checked. docs/validation.md has the studies."""

from stacko.settings import BlockSettings, HandSettings, PhysicsSettings

_RANGES = {
    "blocks.friction": (0.2, 0.5),
    "blocks.height_sd_mm": (0.0, 0.2),
    "hand.max_speed_mm_s": (150.0, 600.0),
    "hand.tremor_mm": (0.0, 0.5),
}
_SIZES = ("length_mm", "width_mm", "height_mm")
_SIZE_SHARE = 0.05


def outside_validated_range(
    blocks: BlockSettings, hand: HandSettings, physics: PhysicsSettings
) -> list[str]:
    """A sentence for each setting at which `standard` has not been compared with `reference`."""
    if physics.engine != "pybullet":
        return []
    usual = BlockSettings()
    ranges = _RANGES | {
        f"blocks.{size}": (
            getattr(usual, size) * (1 - _SIZE_SHARE),
            getattr(usual, size) * (1 + _SIZE_SHARE),
        )
        for size in _SIZES
    }
    sentences = []
    for key, (low, high) in ranges.items():
        table, name = key.split(".")
        value = getattr(blocks if table == "blocks" else hand, name)
        if not low <= value <= high:
            sentences.append(
                f"{key} = {value:g} is outside the range that the physics was validated for "
                f"({low:g} to {high:g})"
            )
    return sentences
