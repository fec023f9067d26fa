"""How the measure differs between conditions, in words, plots and tables.

Nothing here depends on the kind of experiment. Each claim allows for all the comparisons that it
was picked from.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from math import nan
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from stacko.experiments.statistics.differences import FEWEST_TRIALS, Contrast, Contrasts
from stacko.experiments.statistics.groups import groups
from stacko.experiments.storage.summary import with_interval
from stacko.intervals import MISS
from stacko.views.key_words import in_order, listed, name_of, phrase_of, value_text, with_unit
from stacko.views.plots.marks import Conditions, draw_heat_map, draw_sweep, ready_axes
from stacko.views.report import figures, html
from stacko.views.report.html import Section
from stacko.views.report.study import Measure, Study, statistics_table

_MOST_HEAT_MAPS = 6

_MOST_LISTED = 3


class Answer(NamedTuple):
    sentence: str
    details: list[str]
    figures: list[str]


def compared(study: Study) -> Answer:
    """What the swept keys do to the measure. There must be at least one."""
    said = [_effect_in_words(study, title) for title in study.by]
    if len(study.by) == 1:
        return Answer(said[0], [], [_means_figure(study), *_effects_figure(study)])
    lead = overview(study.contrasts, study.measure)
    return Answer(lead, said, [*_effects_figure(study), *_heat_maps(study)])


def level_in_words(study: Study) -> str:
    """The measure of an experiment that has one condition."""
    return level(study.means.iloc[0][["mean", "low", "high"]].tolist(), study.measure)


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
    said = effect_of(key, study.contrasts[key], study.measure, MISS / len(study.by))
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


def effect_of(key: str, contrasts: Contrasts, measure: Measure, miss: float = MISS) -> str:
    """If the key does nothing, the sentence says that it does with chance `miss`."""
    rows = _judged(contrasts)
    if not rows:
        return f"There are too few finished games to tell the effect of {phrase_of(key)}."
    if not contrasts.differ(miss):
        return _no_effect(key, rows, measure)

    def changing(*steps: Contrast, joint: str = "; a change ") -> str:
        changes = (
            f"to {with_unit(key, value_text(step.value))} {change(step, measure)}" for step in steps
        )
        start = f"Changing {phrase_of(key)} from {value_text(steps[0].baseline)}"
        return f"{start} {joint.join(changes)}"

    levels = {rows[0].baseline: 0.0} | {row.value: row.difference for row in rows}
    if isinstance(rows[0].value, Real):
        if turn := _turn(contrasts, levels):
            extreme = "highest" if turn[0].sign > 0 else "lowest"
            where = (
                f"The {measure.name} was {extreme} at {with_unit(key, value_text(turn[0].value))}"
            )
            return f"{where}. {changing(*turn, joint=', and going on ')}."
        if rows[-1].sign:
            return f"{changing(rows[-1])}."
    elif len(rows) <= _MOST_LISTED and any(row.sign for row in rows):
        return f"{changing(*rows)}."
    pair = max(combinations(levels, 2), key=lambda pair: abs(levels[pair[1]] - levels[pair[0]]))
    widest = contrasts.between(*pair)
    return f"{changing(widest)}, the largest difference among its {len(levels)} values."


def _judged(contrasts: Contrasts) -> list[Contrast]:
    return [row for row in contrasts.from_baseline() if row.trials >= FEWEST_TRIALS]


def _no_effect(key: str, rows: Sequence[Contrast], measure: Measure) -> str:
    first, last = value_text(rows[0].baseline), with_unit(key, value_text(rows[-1].value))
    span = f" from {first} to {last}" if len(rows) == 1 or isinstance(rows[0].value, Real) else ""
    start = f"Changing {phrase_of(key)}{span}"
    if all(row.low == row.high == 0 for row in rows) or (len(rows) == 1 and not rows[0].sign):
        return f"{start} {change(rows[-1], measure)}."
    levels = [0.0, *(row.difference for row in rows)]
    gap = amount([max(levels) - min(levels), nan, nan], measure)
    return (
        f"{start} made no clear difference: the means of its {len(levels)} values lie within "
        f"{gap}, as they could by chance."
    )


def _turn(contrasts: Contrasts, levels: Mapping[Any, float]) -> tuple[Contrast, Contrast] | None:
    """The way to and from a value that is clearly above both ends, or below both."""
    first, *inner, last = levels
    turns = []
    for pick, sign in ((max, 1), (min, -1)) if inner else ():
        middle = pick(inner, key=levels.__getitem__)
        legs = (first, middle), (middle, last)
        if [contrasts.between(*leg, MISS / len(inner)).sign for leg in legs] == [sign, -sign]:
            turns.append((contrasts.between(*legs[0]), contrasts.between(*legs[1])))
    return max(turns, key=lambda turn: min(abs(leg.difference) for leg in turn), default=None)


def overview(contrasts: Mapping[str, Contrasts], measure: Measure) -> str:
    """Which of several keys matter."""
    miss = MISS / len(contrasts)
    clear = {key: one.differ(miss) for key, one in contrasts.items() if _judged(one)}
    if not clear:
        return f"There are too few finished games to tell what changes the {measure.name}."
    matter, rest = ([phrase_of(key) for key in clear if clear[key] == sure] for sure in (1, 0))
    if not matter:
        return f"Overall, the {measure.name} did not clearly change with {listed(rest, 'or')}."
    unclear = f", but not clearly with {listed(rest, 'or')}" if rest else ""
    return f"Overall, the {measure.name} changed with {listed(matter)}{unclear}."


def level(estimate: Sequence[float], measure: Measure) -> str:
    mean = with_interval(estimate, ".1%") if measure.percent else amount(estimate, measure)
    return f"The {measure.name} was {mean}."


def change(row: Contrast, measure: Measure) -> str:
    if row.low == row.high == 0:  # such an interval would pass for certainty
        return f"made no difference in any of {row.trials:,} trials"
    if not row.sign:
        return f"made no clear difference, at {amount(row[3:], measure, '+')}"
    ends = sorted([abs(row.low), abs(row.high)])
    verb = measure.more if row.sign > 0 else measure.less
    return f"{verb} by {amount((abs(row.difference), *ends), measure)}"


def amount(interval: Sequence[float], measure: Measure, sign: str = "") -> str:
    """Such as `2.5 blocks (1.0 to 4.0)`, with enough digits that no end is rounded to zero."""
    interval, digits = [measure.scale * end for end in interval], 1
    while digits < 4 and any(end and not round(end, digits) for end in interval):
        digits += 1
    value, gap, ends = with_interval(interval, f"{sign}.{digits}f").partition(" ")
    return f"{value} {measure.unit}{gap}{ends}"
