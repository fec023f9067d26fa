"""Stopping a run once its means are known well enough.

The means are judged only at set numbers of trials, and only on all the games up to there. So the
run stops at the same game in whatever order, and over however many sittings, they were played.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from math import inf, isnan

from stacko.experiments.kinds.protocol import Kind, Played
from stacko.experiments.storage.database import Header
from stacko.experiments.storage.summary import Outcomes
from stacko.experiments.storage.writer import Writer
from stacko.intervals import longest_unseen, unseen_chance

FEWEST_TRIALS = 30  # fewer can happen to agree closely, and would then look precise
_FEWEST_FOR_A_CHANCE = 100  # with fewer, the steps of Wilson's interval make it miss 8% of some
_MOST_AHEAD = 5000  # games that may wait in memory for a slow one before them


def fewest_trials(kind: Kind) -> int:
    return _FEWEST_FOR_A_CHANCE if kind.is_share else FEWEST_TRIALS


def next_look(trials: int) -> int:
    """The first number of trials from here on at which the means are judged: each 1% more."""
    look = FEWEST_TRIALS
    while look < trials:
        look += max(look // 100, 1)
    return look


def margin_of_error(outcomes: Outcomes) -> float:
    """How far the true mean may be from that of these games.

    A run that stopped on the interval alone would tend to stop before its rare games had come.
    """
    value, low, high = outcomes.mean
    if isnan(low):
        return inf
    odd = (
        0.0 if outcomes.kind.is_share else max(value, longest_unseen(value, outcomes.limit) - value)
    )
    return max(value - low, high - value, odd * unseen_chance(outcomes.trials.total()))


class Means:
    """The mean of each point, and of each condition, over the first trials of a file."""

    def __init__(self, connection: sqlite3.Connection, header: Header, kind: Kind) -> None:
        self._connection, self._points, self._kind = connection, header.points, kind
        conditions = defaultdict(list)
        for number, point in enumerate(header.points):
            conditions[point.condition].append(number)
        groups = [
            *((number,) for number in range(len(header.points))),
            *map(tuple, conditions.values()),
        ]
        self._groups = {group: Outcomes(kind) for group in groups}
        self._trials = 0
        self._widest = groups[0]

    def known_to(self, precision: float, trials: int) -> bool:
        """Whether every 95% interval ends within `precision` of its mean."""
        self._read(trials)
        for group in (self._widest, *self._groups):  # the last to fail is the likeliest to again
            if margin_of_error(self._groups[group]) > precision:
                self._widest = group
                return False
        return trials >= fewest_trials(self._kind)

    def widest(self) -> float:
        return max(map(margin_of_error, self._groups.values()))

    def _read(self, trials: int) -> None:
        rows = self._connection.execute(
            f"SELECT trial, point, ending, {self._kind.length} FROM games "
            "WHERE game >= ? AND game < ? ORDER BY game",
            (self._trials * len(self._points), trials * len(self._points)),
        )
        for _, games in groupby(rows, lambda row: row[0]):
            found = {point: (ending, value) for _, point, ending, value in games}
            for group, outcomes in self._groups.items():
                outcomes.add_trial([found[point] for point in group if point in found])
        self._trials = trials


class UntilPrecise:
    """Hands out a run's missing games, and stores each once it is sure to be wanted.

    It has none to give while it is far ahead of an unfinished game, and has more after that.
    """

    def __init__(self, writer: Writer, games: Iterator[int], header: Header, kind: Kind) -> None:
        assert header.precision is not None
        self._writer, self._games, self._header = writer, games, header
        self._precision, self._means = header.precision, Means(writer.connection, header, kind)
        (last,) = writer.connection.execute("SELECT max(trial) FROM games").fetchone()
        self.trials = min(next_look((last or 0) + 1), header.trials)
        self.reached = False
        self._next = next(games, None)
        self._out: set[int] = set()
        self._waiting: list[Played] = []
        self._look()

    def __iter__(self) -> "UntilPrecise":
        return self

    def __next__(self) -> int:
        game = self._next
        if game is None or self.reached or game >= self._wanted + _MOST_AHEAD:
            raise StopIteration
        self._out.add(game)
        self._next = next(self._games, None)
        return game

    def add(self, played: Played) -> None:
        self._store_or_keep(played)
        if played.row["game"] < self._wanted:
            self._look()

    @property
    def _wanted(self) -> int:
        return self.trials * len(self._header.points)

    def _store_or_keep(self, played: Played) -> None:
        if played.row["game"] < self._wanted:
            self._writer.add(played)
            self._out.remove(played.row["game"])
        else:
            self._waiting.append(played)

    def _look(self) -> None:
        while self._has_every_wanted_game():
            self.reached = self._means.known_to(self._precision, self.trials)
            if self.reached:
                self._writer.end_at(self.trials)
            if self.reached or self.trials == self._header.trials:
                return
            self.trials = min(next_look(self.trials + 1), self._header.trials)
            waiting, self._waiting = self._waiting, []
            for played in waiting:
                self._store_or_keep(played)

    def _has_every_wanted_game(self) -> bool:
        all_given = self._next is None or self._next >= self._wanted
        return all_given and min(self._out, default=inf) >= self._wanted
