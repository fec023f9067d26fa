"""What the page calls each seat, and how well it says that a computer plays."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from stacko.inputs.spelling import printable

# No fewer than there are seats, so a computer finds one that nobody else has.
_ANIMALS = ("Otter", "Heron", "Fox", "Panda", "Owl", "Koala", "Lynx", "Moose", "Gecko", "Yak")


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
    agent, _, hand = player.partition("@")
    level, habit = _SKILLS.get(agent.lower()) or (printable(agent), "is an agent of your own")
    return Skill(f"{level}, {printable(hand)} hand" if hand else level, habit)


def names_on_show(typed: Sequence[str], people: Collection[int]) -> list[str]:
    """The names that were typed, with one of its own for each seat that was given none."""
    taken = {name.casefold() for name in typed}
    animals = (animal for animal in _ANIMALS if animal.casefold() not in taken)
    return [
        name or (f"Player {seat}" if seat in people else next(animals))
        for seat, name in enumerate(typed, start=1)
    ]
