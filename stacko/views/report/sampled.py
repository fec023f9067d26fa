"""What a report says of sampled keys: which of them matter, and how much is left to chance."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from stacko import intervals
from stacko.experiments.statistics.differences import Contrast
from stacko.experiments.statistics.sampled_keys import Sensitivity
from stacko.experiments.storage.summary import with_interval
from stacko.intervals import MISS
from stacko.views.key_words import listed, name_of, phrase_of, value_text, with_unit
from stacko.views.plots.results import draw_outcomes, draw_shares
from stacko.views.report import comparing, figures, html
from stacko.views.report.comparing import Answer
from stacko.views.report.html import Section
from stacko.views.report.study import Study

_MOST_TOLD = 5
# A turn is the best of many places, and a spline overshoots a step by a part of its height.
_CLEAR_ERRORS, _CLEAR_TURN = 2.5, 0.2


def answers(study: Study) -> Iterator[Answer]:
    if not study.results.sample:
        return
    found, measure = study.sensitivity, study.measure
    if found.surface is None:
        yield Answer(
            "There are too few finished games to tell which sampled settings matter.", [], []
        )
        return
    table, clear = found.table, found.clear(MISS)
    shares = dict(zip(table["key"], table["share"], strict=True))
    sentence = f"The {measure.name} did not clearly change with any sampled setting."
    if clear:
        named = [f"{phrase_of(key)} ({shares[key]:.0%})" for key in clear[:_MOST_TOLD]]
        more = [f"{len(clear) - _MOST_TOLD} more"] if clear[_MOST_TOLD:] else []
        named[0] = named[0].replace("%)", "% of the variance)")
        sentence = (
            f"Over the sampled ranges, the {measure.name} changed with {listed(named + more)}."
        )
    details = [_effect_in_words(study, key) for key in clear[:_MOST_TOLD]]
    height_in = figures.rows_height_in(list(map(name_of, found.keys)))
    ranking = figures.figure(partial(draw_shares, table=table), "Which settings matter", height_in)
    yield Answer(sentence, [*details, _left_to_chance(found), *_sweeps_hold(study)], [ranking])


def section(study: Study) -> Iterator[Section]:
    if not study.results.sample or study.sensitivity.surface is None:
        return
    found, measure = study.sensitivity, study.measure
    table = found.table

    def draw(key: str, ax: Axes) -> None:
        draw_outcomes(ax, found, key, as_shares=measure.percent)
        ax.set_ylabel(measure.axis.removeprefix("mean "))

    plots = [(f"By {name_of(key)}", partial(draw, key)) for key in table["key"]]
    rows = (
        [
            name_of(one.key),
            with_unit(one.key, " to ".join(map(value_text, found.ranges[one.key]))),
            with_interval([measure.scale * end for end in (one.effect, one.low, one.high)], "+.1f"),
            f"{one.share:.1%}",
        ]
        for one in table.itertuples()
    )
    dot = "a twelfth of the trials" if measure.percent else "a trial"
    method = (
        "Each trial had its own values. A line is the mean at one setting's value, over all values "
        f"of the others, and a dot is {dot}. "
        "A share is of the variance between games, and is what the setting explains by itself."
    )
    head = ["setting", "range", f"change from end to end ({measure.unit})", "share"]
    parts = [html.table(head, rows, fold=False), *figures.grid(figures.on_one_scale(plots))]
    yield Section("Sampled settings", [html.paragraph(method), *parts])


def _effect_in_words(study: Study, key: str) -> str:
    found = study.sensitivity
    assert found.surface is not None
    at, (low, high) = found.keys.index(key), found.ranges[key]
    row = found.table.set_index("key").loc[key]
    ends = Contrast(low, high, len(found.y), row["effect"], row["low"], row["high"])
    span = f"from {value_text(low)} to {with_unit(key, value_text(high))}"
    said = f"Changing {phrase_of(key)} {span} {comparing.change(ends, study.measure)}."
    values = np.linspace(low, high, 41)
    values = np.unique(values.round()) if isinstance(low, int) else values
    means = found.surface.curve(at, values)[0]
    for sign, word in ((1, "highest"), (-1, "lowest")):
        turn = values[(sign * means).argmax()]
        steps = [found.surface.change(at, end, turn) for end in (low, high)]
        least = _CLEAR_TURN * np.ptp(means)
        if all(sign * step > least + _CLEAR_ERRORS * error for step, error in steps):
            near = with_unit(key, f"{turn:.3g}")
            said += f" The {study.measure.name} was {word} between the two, near {near}."
    return said


def _left_to_chance(found: Sensitivity) -> str:
    parts = {
        "the sampled settings taken singly": found.table["share"].sum(),
        "pairs of them acting together": found.pairs_share,
        "the swept settings and the line-ups": found.conditions_share,
    }
    told = [f"{share:.0%} comes from {name}" for name, share in parts.items() if share >= 0.005]
    chance = f"{max(1 - sum(parts.values()), 0):.0%} is left to chance"
    mixed = ", or to swept and sampled settings acting together" if found.conditions_share else ""
    return f"Of the variance between games, {listed([*told, chance])}{mixed}."


def _sweeps_hold(study: Study) -> Iterator[str]:
    """Whether the effect of each swept key depends on the sampled ones.

    An effect that is nothing on average may have opposite signs at the ends of a range.
    """
    sample, measure = study.results.sample, study.measure
    trials = study.played.groupby("seed")[list(sample)].first()
    for key, contrasts in study.contrasts.items():
        baseline, *others = contrasts.values or [None]
        paired = [(v, contrasts.paired(baseline, v).groupby("seed")["y"].mean()) for v in others]
        if not (paired := [(value, steps) for value, steps in paired if steps.any()]):
            continue
        value, steps = max(paired, key=lambda one: (one[1] ** 2).mean())
        found = Sensitivity(trials.assign(step=steps), "step", sample)
        if found.surface is None:
            continue
        change = f"{value_text(baseline)} to {with_unit(key, value_text(value))}"
        start = f"The effect of changing {phrase_of(key)} from {change}"
        if not (clear := found.clear(MISS / len(study.by))):
            yield f"{start} did not clearly depend on any sampled setting."
            continue
        ordered = steps[trials[clear[0]].loc[steps.index].sort_values(kind="stable").index]
        lowest, _, highest = (
            comparing.amount(intervals.mean(Counter((step, 1) for step in third)), measure, "+")
            for third in np.array_split(ordered.to_numpy(), 3)
        )
        yield (
            f"{start} depended on {listed(list(map(phrase_of, clear)))}. It was {lowest} in the "
            f"third of the trials with the least {name_of(clear[0])}, and {highest} in the third "
            "with the greatest."
        )
