"""Which keys of a tower's scenario bear on its games. A key that is not named here does."""

from typing import Any

from stacko.experiments.kinds.pull_scenario import OF_A_GAME, SLOTS, PullScenario
from stacko.game import Scenario
from stacko.game.hands import keys_of_its_own, split_player
from stacko.physics.abilities import abilities
from stacko.rules.blocks import DRAW_TWO, REVERSE, SKIP
from stacko.rules.loaded_rules import STANDARD

# Each is a key, or the start of several.
_NOT_IDEAL = (
    "blocks.damping_ms",
    "blocks.friction",
    "blocks.give_um",
    "blocks.height_sd_mm",
    "blocks.length_sd_mm",
    "blocks.mass_g",
    "blocks.mass_sd_g",
    "hand.",
    "hands.",
    "physics.fidelity",
    "physics.shortcuts",
    "pull.direction",
    "pull.give_up_mm",
    "pull.speed_mm_s",
    "pull.style",
    "pull.two_handed",
    "table.friction",
)
_NOT_A_PULL = (*OF_A_GAME, "hand.place_mm")
_NEVER_FOUL = {"safe", "careful", "strategist"}
# A game is hardest to start with these at their least, and every other key at its greatest.
HARDER_WHEN_LOW = ("width_mm", "length_mm", "gap_mm", "max_force_n", "table.friction")


def ignored_by(scenario: Scenario, key: str) -> str | None:
    """What in the scenario takes no notice of a key, or None if the key counts."""
    ideal, level = not abilities(scenario.physics).simulates, not scenario.table.tilt_deg
    if isinstance(scenario, PullScenario) and (who := _ignored_by_the_pull(scenario, key)):
        return who
    if ideal and (key.startswith(_NOT_IDEAL) or (level and key == "blocks.height_mm")):
        return "the ideal engine"
    if level and key == "table.tilt_direction_deg":
        return "a level table"
    return _ignored_by_the_players(scenario, key) or _ignored_by_the_rules(scenario, key)


def in_effect(scenario: Scenario, key: str, value: Any) -> tuple[Any, str]:
    """What a key's value comes to in the games, and why that may be another value."""
    if not isinstance(scenario, PullScenario):
        return value, ""
    if key == "pull.speed_mm_s" and value is not None:
        fastest = scenario.hand.max_speed_mm_s
        return min(value, fastest), f"no pull is faster than hand.max_speed_mm_s, {fastest:g}"
    if key == "pull.style" and SLOTS[scenario.pull.slot] == (1,) and value in ("slide", "swing"):
        return "tap", "a centre block cannot slide or swing, and is tapped"
    if key == "pull.style" and value == "careful" and _always_slides(scenario):
        return "slide", "a careful player slides a side block"
    if key == "pull.feel" and not abilities(scenario.physics).simulates:
        return "loose", "on the ideal engine every block is loose"
    return (SLOTS[value], "they are one slot") if key == "pull.slot" else (value, "")


def _ignored_by_the_pull(scenario: PullScenario, key: str) -> str | None:
    if key.startswith(_NOT_A_PULL):
        return "a single pull"
    return "a slide" if key == "pull.direction" and _always_slides(scenario) else None


def _always_slides(scenario: PullScenario) -> bool:
    return 1 not in SLOTS[scenario.pull.slot] and scenario.pull.style in ("slide", "careful")


def _ignored_by_the_players(scenario: Scenario, key: str) -> str | None:
    agents, hands = zip(*map(split_player, scenario.players), strict=True)
    if key.startswith("hands.") and key.split(".")[1] not in hands:
        return "a game in which nobody has that hand"
    if key.startswith("hand.") and key != "hand.model":  # which decides what the others take
        own = (keys_of_its_own(name, scenario.hand, scenario.hands) for name in hands)
        if all(key.removeprefix("hand.") in keys for keys in own):
            return "a game in which every seat's hand has its own"
    if key == "agents.notice_foul" and _NEVER_FOUL.issuperset(agents):
        return "a game in which nobody fouls"
    return None


def _ignored_by_the_rules(scenario: Scenario, key: str) -> str | None:
    rules = scenario.rules
    if rules.house != STANDARD:  # house rules can read any option
        return None
    if key in ("rules.draw_two", "rules.no_match") and not rules.matching:
        return "a game without matching"
    if key != "rules.draw_two":
        return None
    if rules.edition == "die":
        return "the die edition"
    faces = (DRAW_TWO, SKIP, REVERSE) if len(scenario.players) == 2 else (DRAW_TWO,)
    tokens = scenario.tower.set or (scenario.tower.start or "").split()
    if tokens and not any(token[1:] in faces for token in tokens):
        return "a tower with no Draw Two"
    return None
