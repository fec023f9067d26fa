"""Findings in words. Each claim allows for all the comparisons that it was picked from."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import nan
from numbers import Real
from typing import Any

import pandas as pd
from scipy.special import bdtr, bdtrc

from stacko.experiments.intervals import MISS
from stacko.experiments.statistics.contrasts import FEWEST_TRIALS, Contrast, Contrasts
from stacko.experiments.storage.summary import with_interval
from stacko.views.key_words import phrase_of, value_text, with_unit
from stacko.views.report.study import Measure

_MOST_LISTED = 3


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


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
