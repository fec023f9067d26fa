"""What the report of each kind of experiment holds. List a new kind here."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from stacko.views.report import comparing, falls, game_sections, pull_sections, sampled, winners
from stacko.views.report.comparing import Answer
from stacko.views.report.html import Section
from stacko.views.report.study import Measure, Study


class Layout(NamedTuple):
    """Its functions are called only if some game was played to its end."""

    measure: Measure
    answers: Callable[[Study], Iterable[Answer]]  # the first one leads the page
    sections: tuple[Callable[[Study], Iterable[Section]], ...]


def _length(column: str, axis: str, unit: str) -> Measure:
    name = "mean length of a game"
    return Measure(column, name, axis, unit, more="lengthened games", less="shortened games")


_OF_ANY_GAME = (
    winners.standing_section,
    comparing.means_section,
    comparing.effects_section,
    sampled.section,
    winners.wins_sections,
    game_sections.survival_section,
)

# By the `game` key of a scenario.
LAYOUTS = {
    "stacko": Layout(
        _length("blocks_moved", "mean blocks moved", "blocks"),
        game_sections.answers,
        (
            *_OF_ANY_GAME,
            game_sections.hazard_section,
            game_sections.collapses_section,
            falls.section,
        ),
    ),
    "cards": Layout(_length("length", "mean moves", "moves"), game_sections.answers, _OF_ANY_GAME),
    "single-pull": Layout(
        Measure(
            "fell",
            "chance of a fall",
            "chance of a fall",
            "percentage points",
            more="raised the chance of a fall",
            less="lowered the chance of a fall",
            percent=True,
        ),
        pull_sections.answers,
        (
            comparing.means_section,
            comparing.effects_section,
            sampled.section,
            pull_sections.forces_section,
            falls.section,
        ),
    ),
}
