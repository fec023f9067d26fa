"""Which keys of a tower's scenario bear on its games. A key that is not named here does."""

from stacko.game import Scenario
from stacko.game.hands import keys_of_its_own, split_player
from stacko.physics.abilities import abilities
from stacko.rules.blocks import DRAW_TWO, REVERSE, SKIP
from stacko.rules.house import STANDARD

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
_NEVER_FOUL = {"safe", "careful", "strategist"}
# A game is hardest to start with these at their least, and every other key at its greatest.
HARDER_WHEN_LOW = ("width_mm", "length_mm", "gap_mm", "max_force_n", "table.friction")


def ignored_by(scenario: Scenario, key: str) -> str | None:
    """What in the scenario takes no notice of a key, or None if the key counts."""
    ideal, level = not abilities(scenario.physics).simulates, not scenario.table.tilt_deg
    if ideal and (key.startswith(_NOT_IDEAL) or (level and key == "blocks.height_mm")):
        return "the ideal engine"
    if level and key == "table.tilt_direction_deg":
        return "a level table"
    return _ignored_by_the_players(scenario, key) or _ignored_by_the_rules(scenario, key)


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
