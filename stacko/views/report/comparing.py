"""How the measure differs between conditions. Nothing here depends on the kind of experiment."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from stacko.experiments.intervals import MISS
from stacko.experiments.statistics.contrasts import Contrasts
from stacko.experiments.statistics.groups import groups
from stacko.views.key_words import in_order, name_of, phrase_of, value_text, with_unit
from stacko.views.plots.comparisons import draw_heat_map
from stacko.views.plots.marks import Conditions, draw_sweep, ready_axes
from stacko.views.report import figures, html, sentences
from stacko.views.report.html import Section
from stacko.views.report.study import Measure, Study, statistics_table

_MOST_HEAT_MAPS = 6


class Answer(NamedTuple):
    sentence: str
    details: list[str]
    figures: list[str]


def compared(study: Study) -> Answer:
    """What the swept keys do to the measure. There must be at least one."""
    said = [_effect_in_words(study, title) for title in study.by]
    if len(study.by) == 1:
        return Answer(said[0], [], [_means_figure(study), *_effects_figure(study)])
    overview = sentences.overview(study.contrasts, study.measure)
    return Answer(overview, said, [*_effects_figure(study), *_heat_maps(study)])


def level_in_words(study: Study) -> str:
    """The measure of an experiment that has one condition."""
    return sentences.level(study.means.iloc[0][["mean", "low", "high"]].tolist(), study.measure)


def means_section(study: Study) -> Iterator[Section]:
    measure, parts = study.measure, []
    if len(study.by) > 1:
        parts += figures.panels(
            study, partial(_draw_means, study), measure.name.capitalize(), split=False
        )
    form = measure.form if measure.percent else ".2f"
    parts.append(statistics_table(study.means, {"mean": measure.axis}, form))
    yield Section(measure.name.capitalize(), parts)


def effects_section(study: Study) -> Iterator[Section]:
    if study.effects.empty:
        return
    several = len(study.by) > 1
    titles = {"key": "setting", "baseline": "from", "value": "to"}
    measure = study.measure
    titles["difference"] = f"change in {measure.axis}" + f" ({measure.unit})" * measure.percent
    form = "+.1f" if measure.percent else "+.2f"
    method = "Each game is compared with one that has the same seed and differs in one setting."
    if len({part.seed for part in study.results._parts}) > 1:
        method += " Runs that share no seed are compared by their means."
    parts = [
        html.paragraph(method + (" The changes are averaged over the others." if several else "")),
        statistics_table(
            _in_units(study.effects, measure).iloc[:, int(not several) :], titles, form
        ),
    ]
    for title in study.by if several else ():
        if len(held := _in_units(study.held_effects[title], measure)):
            summary = f"The effect of {phrase_of(study.keys[title])} at each value of the others"
            parts.append(html.folded(summary, statistics_table(held, titles, form)))
    subject = "each setting" if several else phrase_of(study.keys[study.by[0]])
    yield Section(f"Effect of {subject}", parts)


def _effect_in_words(study: Study, title: str) -> str:
    key = study.keys[title]
    said = sentences.effect_of(key, study.contrasts[key], study.measure, MISS / len(study.by))
    if len(study.by) > 1 and _goes_both_ways(study, title):
        said += " That average hides rises at some values of the others, and falls at some."
    return said


def _goes_both_ways(study: Study, title: str) -> bool:
    held = study.held_effects[title]
    if not ((held["low"] > 0).any() and (held["high"] < 0).any()):
        return False
    others = [other for other in study.by if other != title]
    clear = {
        (row.baseline, row.value, row.sign)
        for _, games in groups(study.games, others)
        for row in Contrasts(games, study.measure.column, title, []).from_baseline(MISS / len(held))
    }
    return any(sign and (baseline, value, -sign) in clear for baseline, value, sign in clear)


def _in_units(effects: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    return effects.assign(**{n: effects[n] * measure.scale for n in ("difference", "low", "high")})


def _draw_means(study: Study, games: pd.DataFrame, *, by: list[str], ax: Axes) -> None:
    measure = study.measure
    means = measure.estimate(games, measure=measure.column, by=by)
    draw_sweep(ready_axes(ax), means, Conditions(games, []), by[0])
    ax.set_ylabel(measure.axis)
    if measure.percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))


def _means_figure(study: Study) -> str:
    measure, values = study.measure, study.means[study.by[0]]
    caption = f"{measure.name.capitalize()}, by {name_of(study.keys[study.by[0]])}"
    if values.dtype.kind in "iuf":
        return figures.figure(
            lambda ax: _draw_means(study, study.games, by=study.by, ax=ax), caption
        )
    labels = values.where(study.means["games"] > 0, values + " (all failed)").tolist()
    return figures.intervals_figure(
        labels, study.means, caption, measure.axis, percent=measure.percent
    )


def _effects_figure(study: Study) -> Iterator[str]:
    effects, labels = _in_units(study.effects, study.measure).dropna(subset="difference"), []
    for title, baseline, value in effects[["key", "baseline", "value"]].to_numpy():
        key = study.keys[title]
        change = f"{value_text(baseline)} → {with_unit(key, value_text(value))}"
        labels.append(f"{name_of(key)}: {change}" if len(study.by) > 1 else change)
    if labels:
        yield figures.intervals_figure(
            labels,
            effects,
            f"Change in the {study.measure.name}",
            f"{study.measure.unit} (line: no change)",
            marks=[0] * len(labels),
        )


def _heat_maps(study: Study) -> Iterator[str]:
    """The two keys with the most values make a map, and the others one map for each value."""
    across, up, *others = study.by_size
    scale = study.means["mean"].min(), study.means["mean"].max()
    maps = study.in_order(study.means, others)
    for number, (held, means) in enumerate(maps[:_MOST_HEAT_MAPS], start=1):
        grid = means.pivot(index=up, columns=across, values="mean")
        rows, columns = (sorted(means[title].unique(), key=in_order) for title in (up, across))
        grid = grid.loc[rows, columns].rename(index=value_text, columns=value_text)
        caption = figures.captioned(study.measure.axis.capitalize(), study.describe(held))
        if len(maps) > _MOST_HEAT_MAPS:
            caption += f" (map {number} of {len(maps):,}; the table has the rest)"
        draw = partial(draw_heat_map, grid=grid, scale=scale, form=study.measure.form)
        yield figures.figure(draw, caption, min(1.2 + 0.4 * len(grid), 4))
