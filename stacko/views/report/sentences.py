"""Findings in words. A sentence claims a difference only if zero is outside its interval."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import pandas as pd

from stacko.experiments.storage.summary import with_interval
from stacko.views.report.keys import phrase_of, value_text, with_unit
from stacko.views.report.study import Measure

# Fewer trials than this all point the same way, by chance alone, more than one time in twenty.
FEWEST_TRIALS = 6
_MOST_LISTED = 3


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def directions(effects: pd.DataFrame) -> pd.Series:
    """For each row of `statistics.effects`: 1 for a clear rise, -1 for a clear fall, or else 0."""
    signs = (effects["low"] > 0).astype(int) - (effects["high"] < 0).astype(int)
    return signs.where(effects["trials"] >= FEWEST_TRIALS, 0)


def effect_of(key: str, effects: pd.DataFrame, measure: Measure) -> str:
    """`effects` has this key's rows."""
    if not (effects["trials"] >= FEWEST_TRIALS).any():
        return f"There are too few finished games to tell the effect of {phrase_of(key)}."
    effects = effects[effects["trials"] >= FEWEST_TRIALS]
    rows = list(effects.assign(sign=directions(effects)).itertuples())
    start = f"Changing {phrase_of(key)} from {value_text(rows[0].baseline)}"
    changes = [f"to {with_unit(key, value_text(r.value))} {_change(r, measure)}" for r in rows]
    if isinstance(rows[0].value, Real):
        # The two ends are chosen before the results are seen, as the largest gap would not be.
        odd = [at for at, row in enumerate(rows) if row.sign not in (0, rows[-1].sign)]
        return f"{start} {changes[-1]}" + (f", but a change {changes[odd[0]]}." if odd else ".")
    if len(rows) <= _MOST_LISTED:
        return f"{start} {'; a change '.join(changes)}."
    largest = max(range(len(rows)), key=lambda at: abs(rows[at].difference))
    clear = sum(row.sign != 0 for row in rows)
    return f"{start} {changes[largest]}, the largest of {len(rows)} differences ({clear} clear)."


def overview(effects: pd.DataFrame, keys: dict[str, str], measure: Measure) -> str:
    """Which of several keys matter. `keys` has the key for each title in `effects`."""
    judged = effects[effects["trials"] >= FEWEST_TRIALS]
    if judged.empty:
        return f"There are too few finished games to tell what changes the {measure.name}."
    clear = directions(judged).ne(0).groupby(judged["key"], sort=False).any()
    matter, rest = ([phrase_of(keys[t]) for t in clear.index[clear == sure]] for sure in (1, 0))
    if not matter:
        return f"Overall, the {measure.name} did not clearly change with {listed(rest, 'or')}."
    unclear = f", but not clearly with {listed(rest, 'or')}" if rest else ""
    return f"Overall, the {measure.name} changed with {listed(matter)}{unclear}."


def level(estimate: Sequence[float], measure: Measure) -> str:
    amount = with_interval(estimate, ".1%") if measure.percent else _amount(estimate, measure.unit)
    return f"The {measure.name} was {amount}."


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
        if not one.low <= one.even <= one.high
    ]
    if not odd:
        return f"No seat won clearly more or less than {even}."
    chance = " Among several seats, one can stand out by chance." if len(seats) > 2 else ""
    return f"Against {even}, {listed(odd)}.{chance}"


def _change(row: Any, measure: Measure) -> str:
    if row.low == row.high == 0:  # such an interval would pass for certainty
        return f"made no difference in any of {row.trials:,} trials"
    scale, unit = (100, "percentage points") if measure.percent else (1, measure.unit)
    difference, low, high = (scale * value for value in (row.difference, row.low, row.high))
    if not row.sign:
        amount = _amount((difference, low, high), unit, "+")
        return f"made no clear difference, at {amount}"
    ends = sorted([abs(low), abs(high)])
    verb = measure.more if row.sign > 0 else measure.less
    return f"{verb} by {_amount((abs(difference), *ends), unit)}"


def _amount(interval: Sequence[float], unit: str, sign: str = "") -> str:
    """Such as `2.5 blocks (1.0 to 4.0)`, with enough digits that no end is rounded to zero."""
    digits = 1
    while digits < 4 and any(end and not round(end, digits) for end in interval):
        digits += 1
    value, gap, ends = with_interval(interval, f"{sign}.{digits}f").partition(" ")
    return f"{value} {unit}{gap}{ends}"
