"""Plain names and units for the keys of a scenario, and for their values."""

from collections.abc import Sequence
from typing import Any

from stacko.experiments.planning.varied_keys import as_shown
from stacko.inputs.validation import plain

# A key that is not here is named by its own words. A key's unit is the end of its name.
_NAMES = {
    "lineup": "line-up",
    "version": "scenario version",
    "blocks.length_mm": "block length",
    "blocks.width_mm": "block width",
    "blocks.height_mm": "block height",
    "blocks.gap_mm": "gap between blocks",
    "blocks.mass_g": "block mass",
    "blocks.friction": "friction",
    "blocks.height_sd_mm": "spread of heights",
    "blocks.length_sd_mm": "spread of lengths",
    "blocks.width_sd_mm": "spread of widths",
    "blocks.mass_sd_g": "spread of masses",
    "blocks.measured": "measured blocks",
    "blocks.give_um": "give of a contact",
    "blocks.damping_ms": "damping of a contact",
    "table.friction": "friction on the table",
    "table.tilt_deg": "tilt of the table",
    "table.tilt_direction_deg": "direction of the tilt",
    "tower.layers": "number of layers",
    "tower.set": "set of blocks",
    "tower.start": "starting tower",
    "rules.edition": "edition",
    "rules.matching": "colour matching",
    "rules.no_match": "no-match rule",
    "rules.draw_two": "Draw Two rule",
    "rules.house": "house rules",
    "hand.model": "kind of hand",
    "hand.max_force_n": "hand's greatest force",
    "hand.max_speed_mm_s": "hand's top speed",
    "hand.tremor_mm": "tremor",
    "hand.reflex_s": "reflex time",
    "hand.reaction_s": "reaction time",
    "hand.aim_deg": "error in aim",
    "hand.place_mm": "error in placing",
    "hand.touch_mm": "error in touching",
    "hand.finger_mm": "breadth of a fingertip",
    "hand.skin_friction": "friction of a fingertip",
    "hand.finger_n_m": "stiffness of a finger",
    "hand.pad_n_m": "stiffness of a pad",
    "hand.finger_g": "mass of a finger",
    "hand.pinch_n": "lightest pinch",
    "hand.pinch_margin": "margin of a pinch",
    "hand.brace_mm": "gap to a steadying finger",
    "hand.sight_mm": "error in seeing a slip",
    "hand.unhurried_mm_s": "fastest unhurried stroke",
    "hand.tap_hz": "fastest tapping",
    "hand.force_sense": "error in felt force",
    "physics.engine": "engine",
    "physics.fidelity": "simulation fidelity",
    "physics.shortcuts": "simulation shortcuts",
    "limits.free_moves": "limit on free moves",
    "limits.max_blocks": "limit on blocks moved",
    "agents.notice_foul": "chance of calling a foul",
    "pull.blocks_moved": "number of blocks moved before",
    "pull.layer": "block's layer",
    "pull.slot": "block's slot",
    "pull.feel": "block's feel",
    "pull.style": "style of pull",
    "pull.speed_mm_s": "speed of the pull",
    "pull.direction": "direction of the pull",
    "pull.give_up_mm": "drag at which it is given up",
    "pull.two_handed": "use of both hands",
    "mode": "mode of play",
    "target_score": "score that wins a match",
    "forget_uno": "chance of forgetting UNO",
    "rules.draw_two_skips": "skip after a Draw Two",
    "rules.wild_four": "Wild Draw Four rule",
    "rules.partners": "playing in pairs",
    "rules.seven_zero": "Seven-O",
    "limits.moves": "limit on moves",
    "length": "moves",
}
_NO_ARTICLE = (
    "blocks.friction",
    "table.friction",
    "rules.matching",
    "rules.partners",
    "rules.seven_zero",
)
_UNITS = {
    "_mm_s": "mm/s",  # before `_s`
    "_mm": "mm",
    "_um": "µm",
    "_ms": "ms",
    "_deg": "degrees",
    "_hz": "Hz",
    "_g": "g",
    "_n": "N",
    "_s": "s",
}


def name_of(key: str) -> str:
    if key.startswith("hands.") and key.count(".") == 2:
        _, hand, own = key.split(".")
        return f"{name_of(f'hand.{own}')} of the hand {hand}"
    words = key.removesuffix(_suffix(key)).replace(".", " ").replace("_", " ")
    return _NAMES.get(key, words)


def phrase_of(key: str) -> str:
    """For a sentence, such as `the tremor`."""
    return name_of(key) if key in _NO_ARTICLE else f"the {name_of(key)}"


def title_of(key: str) -> str:
    """For a heading or an axis, such as `tremor (mm)`."""
    suffix = _suffix(key)
    return f"{name_of(key)} ({_UNITS[suffix]})" if suffix else name_of(key)


def with_unit(key: str, text: str) -> str:
    suffix = _suffix(key)
    return f"{text} {_UNITS[suffix]}" if suffix and text[-1:].isdigit() else text


def value_text(value: Any) -> str:
    value = plain(value)
    if isinstance(value, bool):
        return "on" if value else "off"
    return as_shown(value).replace(", ", ",").replace(",", ", ")


def in_order(value: Any) -> tuple[int, float]:
    """Sorts numbers, even as text, and leaves words after them as they came."""
    try:
        return 0, float(value)
    except (TypeError, ValueError):
        return 1, 0.0


def setting_text(key: str, value: Any) -> str:
    """Such as `tremor = 0.1 mm`."""
    return f"{name_of(key)} = {with_unit(key, value_text(value))}"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def _suffix(key: str) -> str:
    return next((suffix for suffix in _UNITS if key.endswith(suffix)), "")
