"""What a report says of whole games, of the tower or of cards."""

from collections.abc import Iterator

from stacko.experiments import statistics
from stacko.experiments.statistics.groups import sound
from stacko.game.record import CAUSES
from stacko.views.plots import results as plots
from stacko.views.plots.marks import MOST_BANDS
from stacko.views.report import comparing, figures, html, sampled, winners
from stacko.views.report.comparing import Answer
from stacko.views.report.html import Section
from stacko.views.report.study import Study, statistics_table

_MANY_GAMES = 2000  # of a condition: enough to show the hazard of each single move


def answers(study: Study) -> Iterator[Answer]:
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


def survival_section(study: Study) -> Iterator[Section]:
    if not study.by:
        return  # the opening has the curve
    method = (
        "The share of games that go on past each move (Kaplan-Meier). A game that failed or "
        "stopped early counts only as far as it got."
    )
    if study.panels[0].conditions > MOST_BANDS:
        method += " Bands are left out where they would hide each other."
    curves = figures.panels(study, plots.plot_survival, "Survival")
    yield Section("Survival", [html.paragraph(method), *curves])


def hazard_section(study: Study) -> Iterator[Section]:
    title = "Hazard of collapse"
    most = max(len(sound(group)) for _, group in study.conditions)
    if most < plots.FEWEST_AT_RISK:
        yield Section(title, [html.paragraph("There are too few games to show it.")])
        return
    # Whole layers of three, because a fall is likelier at some moves of a layer than others.
    width = 1 if most >= _MANY_GAMES else 3 * round(study.games["blocks_moved"].max() / 60) or 1
    pooled = f" Moves are pooled {width} at a time." if width > 1 else ""
    method = (
        f"Of the towers that got so far, the share that fell there.{pooled} "
        f"A curve stops where fewer than {plots.FEWEST_AT_RISK} towers were left."
    )
    by_move = figures.panels(study, plots.plot_hazard, "Hazard by move", width=width)
    by_height = figures.panels(study, plots.plot_hazard, "Hazard by height", against="height")
    yield Section(title, [html.paragraph(method), *by_move, *by_height])


def collapses_section(study: Study) -> Iterator[Section]:
    if not study.games["ending"].isin(["collapse"]).any():
        return
    pooled, causes = (
        table[table["count"] > 0].replace({"cause": CAUSES})
        for table in (statistics.causes(study.games, by=by) for by in ([], study.by))
    )
    why = figures.intervals_figure(
        pooled["cause"].tolist(),
        pooled,
        "Why towers fell, over all games",
        "share of collapses",
        percent=True,
    )
    where = figures.figure(
        lambda ax: plots.plot_failed_layers(study.games, by=[], ax=ax),
        "The layer that failed, over all games",
    )
    table = statistics_table(causes, {"count": "with this cause"})
    yield Section("Causes of collapse", [html.side_by_side([why, where]), table])


def _only_lineups_vary(study: Study) -> bool:
    """A sweep of `players` may list line-ups, or numbers of players."""
    is_count = study.games[study.by[0]].dtype.kind in "iuf"
    return [*study.keys.values()] in (["lineup"], ["players"]) and not is_count
