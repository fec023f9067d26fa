"""The short table of a run, made in one pass so that its size does not matter."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from stacko import intervals
from stacko.experiments.kinds.protocol import FAILURES, Kind
from stacko.experiments.planning.varied_keys import as_shown
from stacko.experiments.storage.database import Header, StoredPoint
from stacko.intervals import Interval

_TrialCounts = Counter[tuple[float, int]]


@dataclass
class Outcomes:
    """The lengths, or the falls, of some games, trial by trial."""

    kind: Kind
    trials: _TrialCounts = field(default_factory=Counter)
    limit: int | None = None  # the length at which games were stopped

    def add_trial(self, games: Sequence[tuple[str, int]]) -> None:
        """Takes the ending and the value of each game."""
        if finished := [value for ending, value in games if ending not in FAILURES]:
            self.trials[sum(finished), len(finished)] += 1
        self.limit = next((value for ending, value in games if ending == "limit"), self.limit)

    @property
    def mean(self) -> Interval:
        if self.kind.is_share:
            return intervals.proportion(self.trials)
        return intervals.mean_length(self.trials, self.limit)


@dataclass
class Tally:
    """The games of one condition: one line-up at one set of swept values."""

    point: StoredPoint
    outcomes: Outcomes
    endings: Counter[str] = field(default_factory=Counter)
    _wins: defaultdict[str, _TrialCounts] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def failed(self) -> int:
        return sum(self.endings[ending] for ending in FAILURES)

    @property
    def length(self) -> Interval:
        return self.outcomes.mean

    @property
    def wins(self) -> dict[str, Interval]:
        """By agent, or by seat where one agent has them all."""
        return {name: intervals.proportion(trials) for name, trials in self._wins.items()}

    def add_trial(self, games: Sequence[Any], points: Sequence[StoredPoint]) -> None:
        self.endings.update(ending for _, _, ending, *_ in games)
        finished = [game for game in games if game[2] not in FAILURES]
        self.outcomes.add_trial([game[2:4] for game in games])
        if not finished or not _winners(self.outcomes.kind):
            return
        won: Counter[str] = Counter()
        for _, point, _, _, *seats in finished:
            names = self._contenders(points[point].players)
            won.update({names[seat - 1] for seat in seats if seat})
        for name in dict.fromkeys(self._contenders(self.point.lineup)):
            self._wins[name][won[name], len(finished)] += 1

    def _contenders(self, players: list[str]) -> list[str]:
        mixed = len(set(players)) > 1
        return players if mixed else [f"seat {seat}" for seat in range(1, len(players) + 1)]


def _winners(kind: Kind) -> list[str]:
    return [c.name for c in kind.game_columns if c.shown and c.name in ("winner", "partner")]


def tally(
    connection: sqlite3.Connection, header: Header, kind: Kind, order: str = "game"
) -> list[Tally]:
    """`order` must bring together the games of each condition in each trial."""
    points = header.points
    tallies = {point.condition: Tally(point, Outcomes(kind)) for point in points}
    columns = ", ".join([kind.length, *_winners(kind)])
    rows = connection.execute(f"SELECT trial, point, ending, {columns} FROM games ORDER BY {order}")
    for (_, condition), games in groupby(rows, lambda row: (row[0], points[row[1]].condition)):
        tallies[condition].add_trial(list(games), points)
    return list(tallies.values())


def condition_keys(header: Header) -> list[str]:
    """The columns of `games` that tell conditions apart."""
    swept = list(header.points[0].swept)
    several = len({tuple(point.lineup) for point in header.points}) > 1
    return [*swept, "lineup"] if several and "players" not in swept else swept


def point_labels(point: StoredPoint) -> dict[str, Any]:
    """What a point adds to each of its games' rows."""
    swept = {k: v if isinstance(v, int | float) else as_shown(v) for k, v in point.swept.items()}
    return swept | {"lineup": as_shown(point.lineup), "seating": as_shown(point.players)}


def in_words(column: str) -> str:
    return "moves" if column == "length" else column.replace("_", " ")


def with_interval(interval: Sequence[float], form: str = ".1f") -> str:
    """`40.8 (40.1 to 41.5)`, leaving out whatever is not known."""
    value, low, high = interval
    if value != value:
        return "-"
    # Rounding must not make an interval look as if it had no width.
    while low < high and f"{low:{form}}" == f"{high:{form}}" and (digits := int(form[-2])) < 4:
        form = f"{form[:-2]}{digits + 1}{form[-1]}"
    return f"{value:{form}}" + (f" ({low:{form}} to {high:{form}})" if low == low else "")


def short_table(tallies: Sequence[Tally], header: Header, kind: Kind) -> list[list[str]]:
    """Rows of text, the headings first."""
    keys = condition_keys(header)
    rows = [[*keys, "games", "failed", in_words(kind.length), "wins"]]
    for one in tallies:
        labels = point_labels(one.point)
        wins = one.wins
        # Every seat of every point would make the table long; the report has them.
        shown = ["seat 1"] if len(tallies) > 1 and "seat 1" in wins else list(wins)
        rows.append(
            [
                *(as_shown(labels[key]) for key in keys),
                f"{one.endings.total():,}",
                f"{one.failed:,}",
                with_interval(one.length, ".1%" if kind.is_share else ".1f"),
                "\n".join(f"{name} {with_interval(wins[name], '.1%')}" for name in shown),
            ]
        )
    return rows if _winners(kind) else [row[:-1] for row in rows]
