"""What the page calls each seat, and how well it says that a computer plays."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from stacko.game.scenario import Scenario
from stacko.inputs.spelling import printable
from stacko.physics.abilities import abilities
from stacko.settings import HAND_MODELS

# No fewer than there are seats, so a computer finds one that nobody else has.
_ANIMALS = ("Otter", "Heron", "Fox", "Panda", "Owl", "Koala", "Lynx", "Moose", "Gecko", "Yak")
_HANDS = {
    "": "Usual hand",
    "human": "Adult's hand",
    "child": "Child's hand",
    "flick": "Robot's flick",
}


class Skill(NamedTuple):
    level: str
    habit: str


_SKILLS = {
    "random": Skill("beginner", "pulls any block that matches, even if the tower needs it"),
    "safe": Skill("casual", "leaves each layer able to stand, but never feels for a loose block"),
    "careful": Skill("skilled", "feels for a loose block, and keeps the tower balanced"),
    "strategist": Skill("expert", "feels for a loose block, and plans ahead to trap you"),
    "cheat": Skill("cheat", "is skilled, and sneaks a second hand on to a tight block"),
}


def skill_of(player: str) -> Skill:
    """Nothing is known of an agent that is not built in, so it goes by its own name."""
    return _SKILLS.get(player.lower()) or Skill(printable(player), "is an agent of your own")


def hands_on_offer(scenario: Scenario) -> list[tuple[str, str]]:
    """Each hand's name, with the words for it in a menu. Ideal hands are all alike."""
    if not abilities(scenario.physics).simulates:
        return []
    names = dict.fromkeys(("", *HAND_MODELS, *scenario.hands))
    return [(name, _HANDS.get(name, f"Hand: {name}")) for name in names]


def names_on_show(typed: Sequence[str], people: Collection[int]) -> list[str]:
    """The names that were typed, with one of its own for each seat that was given none."""
    taken = {name.casefold() for name in typed}
    animals = (animal for animal in _ANIMALS if animal.casefold() not in taken)
    return [
        name or (f"Player {seat}" if seat in people else next(animals))
        for seat, name in enumerate(typed, start=1)
    ]
