"""An experiment as a report sees it: plainly named games, and the measure that it compares."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stacko.experiments import Results, statistics
from stacko.experiments.kinds.protocol import Row
from stacko.experiments.statistics.differences import Contrasts
from stacko.experiments.statistics.groups import finished, groups
from stacko.experiments.statistics.sampled_keys import Sensitivity
from stacko.experiments.storage.summary import with_interval
from stacko.views.key_words import in_order, setting_text, title_of, value_text
from stacko.views.plots.marks import HUES
from stacko.views.report import html

_MOST_CURVES = len(HUES)
SETTINGS = "settings"  # stands for several keys that were only changed together


class Measure(NamedTuple):
    """The number by which a kind of experiment compares its conditions."""

    column: str
    name: str  # follows "the"
    axis: str
    unit: str  # follows a difference
    more: str  # what a rise did, as in "... lengthened games by 2 blocks"
    less: str
    percent: bool = False
    # Takes and gives what `statistics.means` does.
    estimate: Callable[..., pd.DataFrame] = statistics.means

    @property
    def form(self) -> str:
        return ".1%" if self.percent else ".1f"

    @property
    def scale(self) -> int:
        """What turns a difference into its unit."""
        return 100 if self.percent else 1


class Panel(NamedTuple):
    """The games of one small plot."""

    title: str
    games: pd.DataFrame
    conditions: int


class Study:
    """In `games`, each swept key's column has its plain title. `by` lists those titles."""

    def __init__(self, results: Results, measure: Measure) -> None:
        self.results, self.header, self.measure = results, results._header, measure
        games, keys = results.games, results.by
        if len(results._parts) > 1 and _vary_together(games, keys):
            # Nothing can tell which of them did what.
            rows = games[keys].drop_duplicates().astype(object)
            rows[SETTINGS] = ["; ".join(map(setting_text, keys, row)) for row in rows.to_numpy()]
            games = games.merge(rows.astype(games[keys].dtypes), how="left", on=keys)
            keys = [SETTINGS]
        self.keys = {title_of(key): key for key in keys}
        self.by = list(self.keys)
        worded = {key: _worded(games[key]) for key in keys}
        self.games = games.assign(**worded).rename(
            columns={key: title for title, key in self.keys.items()}
        )
        self.played = finished(self.games)
        self.conditions = list(groups(self.games, self.by))

    @cached_property
    def by_size(self) -> list[str]:
        """The key with the most values comes first: a plot shows it whole."""
        return sorted(self.by, key=lambda title: -self.games[title].nunique())

    @cached_property
    def whole_panels(self) -> list[Panel]:
        """Every value of the first of `by_size` in each, with the other keys held still."""
        return [
            Panel(self.describe(held), games, len(list(groups(games, self.by_size[:1]))))
            for held, games in self.in_order(self.games, self.by_size[1:])
        ]

    @cached_property
    def panels(self) -> list[Panel]:
        """Those panels, in even parts if they have more curves than can be told apart."""
        panels = []
        for whole in self.whole_panels:
            ordered = enumerate(self.in_order(whole.games, self.by_size[:1]))
            curves = [group.assign(point=at) for at, (_, group) in ordered]  # the legend's order
            for part in np.array_split(range(len(curves)), -(-len(curves) // _MOST_CURVES)):
                panels.append(Panel(whole.title, pd.concat(curves[at] for at in part), len(part)))
        return panels

    @cached_property
    def sensitivity(self) -> Sensitivity:
        """There must be a sample."""
        return Sensitivity(self.games, self.measure.column, self.results.sample, self.by)

    @staticmethod
    def in_order(games: pd.DataFrame, titles: Sequence[str]) -> list[tuple[Row, pd.DataFrame]]:
        return sorted(groups(games, titles), key=lambda one: list(map(in_order, one[0].values())))

    @cached_property
    def means(self) -> pd.DataFrame:
        return self.measure.estimate(self.games, measure=self.measure.column, by=self.by)

    @cached_property
    def contrasts(self) -> dict[str, Contrasts]:
        """By the key itself, and not its title."""
        column = self.measure.column
        return {
            key: Contrasts(self.games, column, title, self.by) for title, key in self.keys.items()
        }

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


def _vary_together(games: pd.DataFrame, keys: Sequence[str]) -> bool:
    """Whether some key never changes while the others stay as they are."""
    conditions = games[keys].drop_duplicates()
    varied = [key for key in keys if conditions[key].nunique() > 1]
    return len(varied) > 1 and not all(
        conditions.drop(columns=key).duplicated().any() for key in varied
    )


def _worded(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column
    return column.map({value: value_text(value) for value in column.unique()})
