"""Statistics of games, with 95% intervals.

Each function takes `Results`, or a table of games such as an exported one, and returns a table.
`by` names the columns to group by. By default they are the swept keys, and `lineup` if there are
several; `by=[]` pools every game.
"""

from stacko.experiments.statistics.differences import effects, means, paired_differences
from stacko.experiments.statistics.lifetimes import hazard, survival
from stacko.experiments.statistics.sampled_keys import sensitivity
from stacko.experiments.statistics.shares import (
    causes,
    endings,
    failed_layers,
    topple_rates,
    win_rates,
)

__all__ = [
    "causes",
    "effects",
    "endings",
    "failed_layers",
    "hazard",
    "means",
    "paired_differences",
    "sensitivity",
    "survival",
    "topple_rates",
    "win_rates",
]
