"""The sections on how games went: how long they lasted, how they ended, and what fell."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from stacko.experiments import statistics
from stacko.experiments.kinds.protocol import FAILURES
from stacko.experiments.statistics.groups import finished
from stacko.experiments.storage.summary import with_interval
from stacko.game.falls import FEW_BLOCKS
from stacko.game.record import CAUSES
from stacko.inputs.spelling import counted
from stacko.views.key_words import value_text
from stacko.views.plots import results as plots
from stacko.views.plots.marks import HUES, MOST_BANDS, ready_axes, whole_ticks
from stacko.views.report import figures, html
from stacko.views.report.html import Section
from stacko.views.report.study import Study, statistics_table

_MANY_GAMES = 2000  # of a condition: enough to show the hazard of each single move

_MOST_ERRORS = 10
_ENDINGS = {
    "stood": "the tower stood",
    "no_match": "no block matched",
    "no_reach": "no block was in reach",
    "limit": "stopped at a limit",
    "went_out": "a player went out",
    "blocked": "nobody could play",
    "target_score": "the target score was reached",
} | {ending: f"failed: {meaning}" for ending, meaning in FAILURES.items()}
_FEW = f"no more than {counted(FEW_BLOCKS, 'block')} fell"

_READINGS = {
    "load_n": "load on the block (N)",
    "peak_force_n": "greatest force (N)",
    "followed_mm": "layer above followed (mm)",
}
_MOST_DOTS = 1000  # of each ending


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
    most = max(len(finished(group)) for _, group in study.conditions)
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


def _endings_in_words(study: Study) -> pd.Series:
    """Each game's ending, with `collapse` put in words."""
    games = study.games
    if "blocks_fallen" not in games:
        return games["ending"]
    simulated = np.array([point.simulated for point in study.header.points])
    words = pd.Series("the tower fell", games.index)
    words[simulated[games["point"]]] = "at least one block fell"  # an older file says no more
    words[games["blocks_fallen"].gt(FEW_BLOCKS).fillna(False)] = "the tower, or a part of it, fell"
    words[games["blocks_fallen"].le(FEW_BLOCKS).fillna(False)] = _FEW
    return games["ending"].mask(games["ending"] == "collapse", words)


def fallen_section(study: Study) -> Iterator[Section]:
    falls = study.games[study.games["ending"] == "collapse"].dropna(subset="blocks_fallen")
    if falls.empty:
        return
    fallen = falls["blocks_fallen"].astype(int)
    said = (
        f"In {int((fallen <= FEW_BLOCKS).sum()):,} of {counted(len(fallen), 'fall')}, {_FEW}. A "
        "block has fallen if it ends over half a height lower. The one being moved is not counted."
    )

    def draw(ax: Axes) -> None:
        counts = fallen.value_counts()
        ready_axes(ax).bar(counts.index, counts, color=HUES[0])
        ax.set(xlabel="blocks fallen", ylabel="falls")
        ax.locator_params(axis="y", integer=True)
        whole_ticks(ax)

    means = statistics.means(falls, measure="blocks_fallen", by=study.by).drop(columns="failed")
    table = statistics_table(means, {"games": "falls", "mean": "mean blocks fallen"}, ".1f")
    picture = figures.figure(draw, "How many blocks fell, over all games")
    yield Section("What fell", [html.paragraph(said), html.side_by_side([picture]), table])


def endings_section(study: Study) -> Iterator[Section]:
    if study.games.empty:
        return
    games = study.games.assign(ending=_endings_in_words(study))
    endings = statistics.endings(games, by=study.by).replace({"ending": _ENDINGS})
    parts = [statistics_table(endings, {"count": "with this ending"})]
    failed = study.games[study.games["ending"].isin(list(FAILURES))]
    if len(failed):
        errors = failed.groupby(["ending", "error"])["game"].agg(["size", "min"])
        commonest = errors.nlargest(_MOST_ERRORS, "size").reset_index()
        parts += [
            html.element("h3", "The commonest failures"),
            html.table(["ending", "error", "games", "first game"], commonest.map(str).values),
        ]
    yield Section("Endings", parts)


def forces_section(study: Study) -> Iterator[Section]:
    if not study.played["peak_force_n"].any():  # the ideal engine has no forces
        return
    tables = [statistics.means(study.games, measure=name, by=study.by) for name in _READINGS]
    cells = (table[["mean", "low", "high"]].to_numpy() for table in tables)
    rows = (
        [*map(value_text, label.values()), *(with_interval(one, ".2f") for one in readings)]
        for (label, _), *readings in zip(study.conditions, *cells, strict=True)
    )
    dots = figures.figure(lambda ax: _draw_forces(study, ax), "The force of each pull, by its load")
    method = "The table has means over the pulls, those that toppled the tower included."
    table = html.table([*study.by, *_READINGS.values()], rows)
    yield Section("Forces", [html.side_by_side([dots]), html.paragraph(method), table])


def _draw_forces(study: Study, ax: Axes) -> None:
    ready_axes(ax)
    for fell, name, marker in ((False, "stood", "o"), (True, "fell", "x")):
        pulls = study.played[study.played["fell"] == fell][:_MOST_DOTS]
        loads, forces = pulls["load_n"], pulls["peak_force_n"]
        ax.plot(loads, forces, marker, color=HUES[fell], markersize=4, alpha=0.7, label=name)
    ax.set(xlabel=_READINGS["load_n"], ylabel=_READINGS["peak_force_n"], ylim=(0, None))
    ax.legend(title="the tower")
