"""An experiment as a report sees it: plainly named games, and the measure that it compares."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from stacko.experiments import Results, statistics
from stacko.experiments.statistics.groups import groups, sound
from stacko.experiments.storage.summary import with_interval
from stacko.views.report import html
from stacko.views.report.keys import setting_text, title_of, value_text

_MOST_CURVES = 8


class Measure(NamedTuple):
    """The number by which a kind of experiment compares its conditions."""

    column: str
    name: str  # follows "the"
    axis: str
    unit: str  # follows a number
    more: str  # what a rise did, as in "... lengthened games by 2 blocks"
    less: str
    percent: bool = False
    # Takes and gives what `statistics.means` does.
    estimate: Callable[..., pd.DataFrame] = statistics.means

    @property
    def form(self) -> str:
        return ".1%" if self.percent else ".1f"


class Panel(NamedTuple):
    """The games of one small plot."""

    title: str
    games: pd.DataFrame
    conditions: int


class Study:
    """In `games`, each swept key's column has its plain title. `by` lists those titles."""

    def __init__(self, results: Results, measure: Measure) -> None:
        self.results, self.header, self.measure = results, results._header, measure
        self.keys = {title_of(key): key for key in results.by}
        self.by = list(self.keys)
        worded = {key: _worded(results.games[key]) for key in results.by}
        self.games = results.games.assign(**worded).rename(
            columns={key: title for title, key in self.keys.items()}
        )
        self.played = sound(self.games)
        self.conditions = list(groups(self.games, self.by))

    @cached_property
    def by_size(self) -> list[str]:
        """The key with the most values comes first: a plot shows it whole."""
        return sorted(self.by, key=lambda title: -self.games[title].nunique())

    @cached_property
    def panels(self) -> list[Panel]:
        """A few values of the first of `by_size` in each, with the other keys held still."""
        panels = []
        for held, games in groups(self.games, self.by_size[1:]):
            curves = [group for _, group in groups(games, self.by_size[:1])]
            for first in range(0, len(curves), _MOST_CURVES):
                some = curves[first : first + _MOST_CURVES]
                panels.append(Panel(self.describe(held), pd.concat(some), len(some)))
        return panels

    @cached_property
    def means(self) -> pd.DataFrame:
        return self.measure.estimate(self.games, measure=self.measure.column, by=self.by)

    @cached_property
    def effects(self) -> pd.DataFrame:
        return statistics.effects(self.games, measure=self.measure.column, by=self.by)

    @cached_property
    def held_effects(self) -> dict[str, pd.DataFrame]:
        """Each key's effects, apart for each value of the other keys."""
        tables = {}
        for title in self.by:
            others = [other for other in self.by if other != title]
            found = pd.concat(
                statistics.effects(games, measure=self.measure.column, by=[title]).assign(**held)
                for held, games in groups(self.games, others)
            )
            tables[title] = found[[*others, *self.effects.columns[1:]]].reset_index(drop=True)
        return tables

    def describe(self, condition: Mapping[str, Any]) -> str:
        return "; ".join(setting_text(self.keys[title], v) for title, v in condition.items())


def statistics_table(table: pd.DataFrame, titles: Mapping[str, str], form: str = ".1%") -> str:
    """`low` and `high` are folded into the column before them."""
    names = list(table.columns)
    at = names.index("low") - 1
    head = [titles.get(name, name) for name in names if name not in ("low", "high")]

    def cells(row: Sequence[Any]) -> Iterator[str]:
        yield from map(value_text, row[:at])
        yield with_interval(row[at : at + 3], form)
        yield from (f"{value:{form}}" for value in row[at + 3 :])

    return html.table(head, (list(cells(row)) for row in table.itertuples(index=False, name=None)))


def _worded(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column
    return column.map({value: value_text(value) for value in column.unique()})
