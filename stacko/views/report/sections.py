"""An experiment's report: one HTML file that needs no network."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from stacko.errors import InputError
from stacko.experiments import Results, load, statistics
from stacko.experiments.kinds.protocol import FAILURES
from stacko.experiments.planning.sweep import as_shown
from stacko.experiments.statistics.groups import groups, length_column, sound
from stacko.experiments.storage.summary import in_words, with_interval
from stacko.game.record import CAUSES
from stacko.inputs.arguments import checked
from stacko.inputs.file_kinds import REPORT_PAGE
from stacko.inputs.files import PathLike, check_output_path, write_atomically
from stacko.inputs.overrides import flattened
from stacko.inputs.spelling import counted
from stacko.inputs.validation import plain
from stacko.physics.abilities import ENGINES
from stacko.views.plots import results as plots
from stacko.views.report import html

_MOST_PLOTTED = 12
_MOST_ERRORS = 10
_MANY_GAMES = 2000  # of a condition: enough to show the hazard of each single move
_IDEAL = (
    "The ideal engine has equal blocks and perfect hands, and statics decides the fall. "
    "It ignores the settings of friction, tolerance and the hand."
)
_ENGINES = {
    name: f"The tower is simulated in {engine.title}." if engine.simulates else _IDEAL
    for name, engine in ENGINES.items()
}


@checked
def write_report(results: Results | PathLike, to: PathLike) -> None:
    """Write the plots, tables and settings of a run, finished or not."""
    now = load(results.path if isinstance(results, Results) else results)
    if check_output_path(to, inputs=[now.path], kind=REPORT_PAGE).suffix.lower() not in (
        ".html",
        ".htm",
    ):
        raise InputError(f"{to}: the name must end in .html")
    write_atomically(to, html.page(f"Stacko experiment: {now.name}", _Report(now).parts()))


class _Report:
    def __init__(self, results: Results) -> None:
        self.results, self.games, self.by = results, results.games, results.by
        self.conditions = list(groups(self.games, self.by))
        self.plotted = self.games
        if len(self.conditions) > _MOST_PLOTTED:
            self.plotted = pd.concat(group for _, group in self.conditions[:_MOST_PLOTTED])

    def parts(self) -> Iterator[str]:
        yield from self._opening()
        if len(sound(self.games)):
            yield from self._length()
            yield from self._survival()
            yield from self._wins()
        if self.games["ending"].isin(["collapse"]).any():
            yield from self._collapses()
        if len(self.games):
            yield from self._endings()
        yield from self._settings()

    def _opening(self) -> Iterator[str]:
        results, stored = self.results, len(self.games)
        if description := results._header.description:
            yield html.element("p", description)
        # The description was written before any --set or --players, so say what was played.
        engines = self._values().get("physics.engine", ())
        lineups = dict.fromkeys(", ".join(point.lineup) for point in results._header.points)
        facts = [f"Players: {lineup}." for lineup in lineups if len(lineups) == 1]
        if facts := facts + [_ENGINES[engine] for engine in engines if engine in _ENGINES]:
            yield html.element("p", " ".join(facts))
        yield html.element(
            "p",
            f"{counted(stored, 'game')} from seed {results.seed}. Every interval is 95%, and "
            "counts the games that share a seed as one trial. None is corrected for multiple "
            "comparisons.",
        )
        if stored < results.planned:
            yield html.warning(f"The run is unfinished: {stored:,} of {results.planned:,} games.")
        yield from map(html.warning, results.warnings)
        if failed := stored - len(sound(self.games)):
            yield html.warning(
                f"{failed:,} of {stored:,} games failed; Endings says how. They are censored in "
                "the curves and left out of means and win rates, so all of those may be biased."
            )
        if cut := int(self.games["ending"].isin(["limit"]).sum()):
            yield html.warning(
                f"{counted(cut, 'game')} stopped at a limit, so mean lengths are low."
            )
        if self.plotted is not self.games:
            yield html.warning(
                f"The plots show the first {_MOST_PLOTTED} of {len(self.conditions):,} "
                "conditions. The tables have them all."
            )

    def _length(self) -> Iterator[str]:
        unit = in_words(length_column(self.games))
        yield html.element("h2", "Length of a game")
        if self.by:
            few = len(self.conditions) <= _MOST_PLOTTED * self.games[self.by[0]].nunique()
            games = self.games if few else self.plotted
            yield html.figure(
                lambda ax: plots.plot_sweep(games, self.by[0], by=self.by, ax=ax),
                f"Mean {unit} against {self.by[0]}",
            )
        yield self._table(statistics.means(self.results), {"mean": f"mean {unit}"}, ".2f")
        if len(self.conditions) > 1:
            first = ", ".join(f"{k} = {_cell(v)}" for k, v in self.conditions[0][0].items())
            yield html.element("h3", "Paired differences")
            yield html.element("p", f"Each is compared, seed by seed, with {first}.")
            differences = statistics.paired_differences(self.results)
            yield self._table(differences, {"difference": f"difference in {unit}"}, "+.2f")

    def _survival(self) -> Iterator[str]:
        yield html.element("h2", "Survival")
        bands = " Bands are left out, as they would hide each other."
        yield html.element(
            "p",
            "Kaplan-Meier. A game that stopped early is censored there."
            + (bands if len(self.conditions) > plots._MOST_BANDS else ""),
        )
        yield self._figure(plots.plot_survival, "Survival curves")
        if "height" in self.games:
            yield from self._hazard()

    def _hazard(self) -> Iterator[str]:
        yield html.element("h2", "Hazard of collapse")
        most = max(len(sound(group)) for _, group in self.conditions)
        if most < plots._FEWEST_AT_RISK:
            yield html.element("p", "There are too few games to show it.")
            return
        # Whole layers of three, because a fall is likelier at some moves of a layer than others.
        width = 1 if most >= _MANY_GAMES else 3 * round(self.games["blocks_moved"].max() / 60) or 1
        pooled = f" Moves are pooled {width} at a time." if width > 1 else ""
        yield html.element(
            "p",
            f"Of the towers that got so far, the share that fell there.{pooled} "
            f"A curve stops where fewer than {plots._FEWEST_AT_RISK} towers were left.",
        )
        yield self._figure(plots.plot_hazard, "Hazard by move", width=width)
        yield self._figure(plots.plot_hazard, "Hazard by height", against="height")

    def _wins(self) -> Iterator[str]:
        kinds: tuple[Any, ...] = ("seat", "agent")
        for of in kinds:
            yield html.element("h2", f"Wins by {of}")
            if of == "agent" and all(len(set(p.lineup)) == 1 for p in self.results._header.points):
                yield html.element("p", "In each game, one agent had every seat.")
                continue
            table = statistics.win_rates(self.results, of=of)
            yield self._figure(plots.plot_win_rates, f"Win rates by {of}", of=of)
            yield self._table(table, {"rate": "win rate (Wilson)", "even": "an even share"})
            if "toppler" in self.games:
                yield html.element("h3", f"Topples by {of}")
                topples = statistics.topple_rates(self.results, of=of)
                yield self._table(topples, {"rate": "topple rate", "even": "an even share"})

    def _collapses(self) -> Iterator[str]:
        yield html.element("h2", "Causes of collapse")
        yield self._figure(plots.plot_causes, "Causes of collapse")
        causes = statistics.causes(self.results)
        causes = causes[causes["count"] > 0].replace({"cause": CAUSES})
        yield self._table(causes, {"count": "with this cause"})
        yield html.element("h3", "The layer that failed, over all games")
        yield html.figure(
            lambda ax: plots.plot_failed_layers(self.games, by=[], ax=ax), "Layers that failed"
        )

    def _endings(self) -> Iterator[str]:
        yield html.element("h2", "Endings")
        yield self._table(statistics.endings(self.results), {"count": "with this ending"})
        failed = self.games[self.games["ending"].isin(list(FAILURES))]
        if len(failed):
            errors = failed.groupby(["ending", "error"])["game"].agg(["size", "min"])
            commonest = errors.nlargest(_MOST_ERRORS, "size").reset_index()
            yield html.element("h3", "The commonest failures")
            yield html.table(["ending", "error", "games", "first game"], commonest.map(str).values)

    def _settings(self) -> Iterator[str]:
        header = self.results._header
        yield html.element("h2", "To reproduce it")
        yield html.element("pre", self.results.command)
        if header.python_agents:
            names = ", ".join(header.python_agents)
            yield html.element("p", f"These were Python objects, so use stacko.run: {names}.")
        if header.source is not None:
            yield html.element("p", "The scenario file was:")
            yield html.element("pre", header.source.expandtabs())
        yield html.element("h2", "Settings")
        rows = [(key, "; ".join(shown)) for key, shown in self._values().items()]
        yield html.table(["key", "values"], rows)
        yield html.table(["program", "version"], header.versions.items())

    def _values(self) -> dict[str, dict[str, None]]:
        """Each setting, with the values that it takes."""
        values: dict[str, dict[str, None]] = {}
        for point in self.results._header.points:
            for key, value in flattened(point.settings):
                values.setdefault(key, {})[_cell(value)] = None
        return values

    def _figure(self, plot: Callable[..., object], description: str, **options: Any) -> str:
        draw = partial(plot, self.plotted, by=self.by, **options)
        return html.figure(lambda ax: draw(ax=ax), description)

    def _table(self, table: pd.DataFrame, titles: Mapping[str, str], form: str = ".1%") -> str:
        """A statistics table, with `low` and `high` folded into the column before them."""
        names = list(table.columns)
        at = names.index("low") - 1
        head = [titles.get(name, name) for name in names if name not in ("low", "high")]

        def cells(row: Sequence[Any]) -> list[str]:
            after = (f"{value:{form}}" for value in row[at + 3 :])
            return [*map(_cell, row[:at]), with_interval(row[at : at + 3], form), *after]

        return html.table(head, map(cells, table.itertuples(index=False, name=None)))


def _cell(value: Any) -> str:
    return as_shown(plain(value))
