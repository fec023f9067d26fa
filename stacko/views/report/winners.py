"""Who wins: the overall standing of the agents, and the rates of seats and agents."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import pandas as pd
from scipy.special import bdtr, bdtrc

from stacko.experiments import statistics
from stacko.experiments.statistics.differences import FEWEST_TRIALS
from stacko.experiments.statistics.shares import Of
from stacko.experiments.storage.summary import with_interval
from stacko.intervals import MISS
from stacko.views.key_words import listed
from stacko.views.plots.results import plot_win_rates
from stacko.views.report import figures, html
from stacko.views.report.comparing import Answer
from stacko.views.report.html import Section
from stacko.views.report.study import Study, statistics_table

_TITLES = {"rate": "win rate", "even": "an even share"}


def contests(study: Study) -> pd.DataFrame:
    """The finished games that had more than one agent. An agent cannot lose to itself."""
    lineups = study.played["seating"]
    return study.played[lineups.isin([s for s in lineups.unique() if len(set(s.split(","))) > 1])]


def best_agent(study: Study) -> Answer:
    """There must be some `contests`."""
    games = contests(study)
    standing = _standing(games)
    picture = _rates_figure(standing["agent"].tolist(), standing, "Overall standing")
    sentence = leader(standing, games["seed"].nunique())
    return Answer(sentence, list(_cautions(games)), [picture])


def fair_seats(study: Study) -> Answer:
    """For an experiment that has one condition."""
    seats = statistics.win_rates(study.played, by=[])
    picture = _rates_figure([f"seat {seat}" for seat in seats["seat"]], seats, "Wins by seat")
    return Answer(fairness(seats, study.played["seed"].nunique()), [], [picture])


def standing_section(study: Study) -> Iterator[Section]:
    games = contests(study)
    if len(games) and study.by:
        method = (
            "Each agent's wins in all its games against other agents, in order of its lead over "
            "an even share. That is what it would win if every seat had the same chance."
        )
        table = statistics_table(_standing(games).drop(columns="wins"), _TITLES)
        yield Section("Overall standing", [html.paragraph(method), table])


def wins_sections(study: Study) -> Iterator[Section]:
    yield _wins(study, "seat")
    if len(contests(study)):
        yield _wins(study, "agent")


def _wins(study: Study, of: Of) -> Section:
    in_opening = not study.by and (of == "agent" or contests(study).empty)
    parts = [] if in_opening else figures.panels(study, plot_win_rates, f"Wins by {of}", of=of)
    parts.append(statistics_table(statistics.win_rates(study.games, of=of, by=study.by), _TITLES))
    if "toppler" in study.games:
        topples = statistics.topple_rates(study.games, of=of, by=study.by)
        parts += [
            html.element("h3", f"Topples by {of}"),
            html.paragraph("Only a fall counts: a game lost for want of a match does not.", "note"),
            statistics_table(topples, _TITLES | {"rate": "topple rate"}),
        ]
    return Section(f"Wins by {of}", parts)


def _standing(games: pd.DataFrame) -> pd.DataFrame:
    rates = statistics.win_rates(games, of="agent", by=[])
    return rates.loc[(rates["even"] - rates["rate"]).sort_values(kind="stable").index]


def _rates_figure(labels: list[str], rates: pd.DataFrame, caption: str) -> str:
    axis = "games won (line: even share)"
    return figures.intervals_figure(labels, rates, caption, axis, marks=rates["even"], percent=True)


def _cautions(games: pd.DataFrame) -> Iterator[str]:
    seatings = {tuple(seating.split(",")) for seating in games["seating"].unique()}
    met = {pair for seating in seatings for pair in combinations(sorted(set(seating)), 2)}
    if met != set(combinations(sorted({name for pair in met for name in pair}), 2)):
        yield "Not every agent met every other, so some may have had easier opponents."
    if any(seating[1:] + seating[:1] not in seatings for seating in seatings):
        yield "The agents did not all play from every seat, so a lead may be the seat's."


def leader(standing: pd.DataFrame, trials: int) -> str:
    """`standing` has agents' win rates, in order of their lead over an even share."""
    if trials < FEWEST_TRIALS:
        return "There are too few finished games to tell which agent is best."
    first, *others = standing.itertuples()
    won = (
        f"won {with_interval((first.rate, first.low, first.high), '.1%')} of its games, where an "
        f"even share is {first.even:.1%}"
    )
    close = [one.agent for one in others if one.high - one.even >= first.low - first.even]
    if close:
        return (
            f"No agent is clearly best: {first.agent} {won}, but its interval overlaps "
            f"{'that' if len(close) == 1 else 'those'} of {listed(close)}."
        )
    return f"The best agent was {first.agent}, which {won}."


def fairness(seats: pd.DataFrame, trials: int) -> str:
    """`seats` has the win rates of the seats at one table."""
    if trials < FEWEST_TRIALS:
        return "There are too few finished games to compare the seats."
    even = f"an even share, {seats['even'].iloc[0]:.1%}"
    odd = [
        f"seat {one.seat} won {with_interval((one.rate, one.low, one.high), '.1%')}"
        for one in seats.itertuples()
        if not one.low <= one.even <= one.high and (len(seats) == 2 or _stands_out(one, len(seats)))
    ]
    if not odd:
        return f"No seat won clearly more or less than {even}."
    return f"Against {even}, {listed(odd)}."


def _stands_out(seat: Any, seats: int) -> bool:
    """Whether its wins are too far from even for any one of so many seats to have by chance."""
    tails = bdtr(seat.wins, seat.games, seat.even), bdtrc(seat.wins - 1, seat.games, seat.even)
    return bool(2 * min(tails) * seats <= MISS)
