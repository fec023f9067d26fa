"""What the report of each kind of experiment holds. List a new kind here."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from stacko.views.plots import results as plots
from stacko.views.report import comparing, figures, outcomes, sampled, winners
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


def _game_answers(study: Study) -> Iterator[Answer]:
    """The question that the plan asks comes first."""
    contest = [winners.best_agent(study)] if len(winners.contests(study)) else []
    if not study.by:
        yield from sampled.answers(study)
        yield from contest
        curve = figures.figure(
            lambda ax: plots.plot_survival(study.games, by=[], ax=ax), "How long games last"
        )
        yield Answer(comparing.level_in_words(study), [], [curve])
        if not contest:  # or else a seat's wins may be its agent's
            yield winners.fair_seats(study)
    elif contest and _only_lineups_vary(study):
        yield from contest
        yield from sampled.answers(study)
    else:
        yield comparing.compared(study)
        yield from contest
        yield from sampled.answers(study)


def _only_lineups_vary(study: Study) -> bool:
    """A sweep of `players` may list line-ups, or numbers of players."""
    is_count = study.games[study.by[0]].dtype.kind in "iuf"
    return [*study.keys.values()] in (["lineup"], ["players"]) and not is_count


def _pull_answers(study: Study) -> Iterator[Answer]:
    if study.by:
        yield comparing.compared(study)
    yield from sampled.answers(study)
    if study.by:
        return
    axis = study.measure.axis
    chance = figures.intervals_figure(
        ["all pulls"], study.means, axis.capitalize(), axis, percent=True
    )
    yield Answer(comparing.level_in_words(study), [], [chance])


_OF_ANY_GAME = (
    winners.standing_section,
    comparing.means_section,
    comparing.effects_section,
    sampled.section,
    winners.wins_sections,
    outcomes.survival_section,
)

# By the `game` key of a scenario.
LAYOUTS = {
    "stacko": Layout(
        _length("blocks_moved", "mean blocks moved", "blocks"),
        _game_answers,
        (
            *_OF_ANY_GAME,
            outcomes.hazard_section,
            outcomes.collapses_section,
            outcomes.fallen_section,
        ),
    ),
    "cards": Layout(_length("length", "mean moves", "moves"), _game_answers, _OF_ANY_GAME),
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
        _pull_answers,
        (
            comparing.means_section,
            comparing.effects_section,
            sampled.section,
            outcomes.forces_section,
            outcomes.fallen_section,
        ),
    ),
}
