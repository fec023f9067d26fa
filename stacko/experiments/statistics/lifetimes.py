"""How long towers stand."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd

from stacko.errors import InputError
from stacko.experiments.statistics.groups import (
    By,
    Games,
    for_each_group,
    length_column,
    require_columns,
)
from stacko.inputs.spelling import quoted
from stacko.intervals import wilson

_CARD_ENDS = ["went_out", "blocked", "target_score"]


def survival(games: Games, *, by: By = None) -> pd.DataFrame:
    """The Kaplan-Meier chance that the tower still stands once `move` blocks have been moved.

    A game that stopped with the tower standing is censored there. For cards, it is the chance
    that the game goes on after that many moves.

    Args:
        games: `Results`, or a table of games.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each group and `move`: the games `at_risk`, those that `ended`, and `survival`, from 0
        to 1, with its 95% interval in `low` and `high`.

    Raises:
        InputError: A column that is needed is missing.
    """
    columns = ["move", "at_risk", "ended", "survival", "low", "high"]
    return for_each_group(games, by, columns, _survival_rows)


def hazard(
    games: Games, *, against: Literal["move", "height"] = "move", width: int = 1, by: By = None
) -> pd.DataFrame:
    """Of the towers that reached a move, or a height in layers, the share that fell there.

    A `width` of 3 pools steps 1 to 3, 4 to 6 and so on, each row named by its first step. The
    hazard is still that of one step, and `at_risk` counts a tower once for each that it reached.

    Args:
        games: `Results`, or a table of games.
        against: Whether a step is a block moved or a layer of height.
        width: How many steps to pool in a row.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each group and step: the towers `at_risk`, those that `ended`, and `hazard`, from 0 to
        1, with its 95% interval in `low` and `high`.

    Raises:
        InputError: `against` or `width` is bad, or a column that is needed is missing.
    """
    if against not in ("move", "height"):
        raise InputError(f"against is move or height, not {quoted(against)}")
    if not isinstance(width, Integral) or width < 1:
        raise InputError(f"width is a whole number from 1, not {quoted(width)}")

    def rows(group: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
        steps, at_risk, ended = _by_move(group) if against == "move" else _by_height(group)
        steps, pools = np.unique(steps - (steps - 1) % width, return_inverse=True)
        at_risk, ended = (np.bincount(pools, counts).astype(int) for counts in (at_risk, ended))
        share = ended / at_risk
        count = np.maximum(at_risk / _games_to_a_trial(group), 1)
        return zip(steps, at_risk, ended, share, *wilson(share, count), strict=True)

    return for_each_group(games, by, [against, "at_risk", "ended", "hazard", "low", "high"], rows)


def _survival_rows(group: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    steps, at_risk, ended = _by_move(group)
    share = np.cumprod(1 - ended / at_risk)
    with np.errstate(divide="ignore", invalid="ignore"):
        greenwood = np.cumsum(ended / (at_risk * (at_risk - ended)))
        count = (1 - share) / (share * greenwood)  # as many uncensored games would be this precise
    # At 1 and at 0 that is undefined, and the number at risk, or the last such count, stands in.
    count = pd.Series(np.where(share == 1, at_risk, count)).ffill().fillna(at_risk[:1].sum())
    low, high = wilson(share, np.maximum(count.to_numpy() / _games_to_a_trial(group), 1))
    yield 0, len(group), 0, 1.0, 1.0, 1.0
    yield from zip(steps, at_risk, ended, share, low, high, strict=True)


def _games_to_a_trial(group: pd.DataFrame) -> float:
    """Curves assume the worst: that the games of a trial tell no more than one of them does."""
    return float(len(group) / group["seed"].nunique())


def _by_move(group: pd.DataFrame) -> tuple[Any, Any, Any]:
    length = length_column(group)
    require_columns(group, [length] if length == "length" else [length, "cause"])
    last = group[length].fillna(0).to_numpy(int)
    ended = group["ending"].isin(_CARD_ENDS if length == "length" else ["collapse"]).to_numpy()
    if length == "blocks_moved":
        # The block that fells a tower is counted in `blocks_moved` only if it was placed.
        last = last + (ended & ~group["cause"].isin(["placement"]).to_numpy())
    return _life_table(np.ones_like(last), last, ended)


def _by_height(group: pd.DataFrame) -> tuple[Any, Any, Any]:
    require_columns(group, ["height", "start_height"])
    known = group.dropna(subset="height")
    first, last = (known[name].to_numpy(int) for name in ("start_height", "height"))
    return _life_table(first, last, known["ending"].isin(["collapse"]).to_numpy())


def _life_table(first: Any, last: Any, ended: Any) -> tuple[Any, Any, Any]:
    """Each step at which some game was at risk, how many were, and how many ended there."""
    size = last.max(initial=0) + 2
    at_risk = np.cumsum(np.bincount(first, minlength=size) - np.bincount(last + 1, minlength=size))
    steps = np.flatnonzero(at_risk)
    return steps, at_risk[steps], np.bincount(last[ended], minlength=size)[steps]
