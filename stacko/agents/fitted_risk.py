"""The risk of a pull by the default hand. fitted_risk.json has its weights, and what fits them.

What matters most is hidden: which blocks of the layer carry the load. A tight centre block between
loose sides carries all of it. So one model gives the chance of each pattern of tight and loose
blocks, a feel of any block in the layer rules patterns out, and another model gives the fall.
"""

import json
from collections.abc import Sequence
from importlib.resources import files
from itertools import product
from math import exp, prod
from typing import NamedTuple

from stacko.agents.situations import Risk, Situation, logistic, score

_FEW_ABOVE = 6


class Pattern(NamedTuple):
    """Which blocks of a layer are tight. If a side block is pulled, it is `side`."""

    side: bool
    centre: bool
    other_side: bool  # never, if the layer has only two blocks


class Evidence(NamedTuple):
    tight: bool = False
    trust: float = 0.0  # how sure it is that the block is still as it felt; 0 if it was not felt


class PatternTerms(NamedTuple):
    """A pattern's log-odds is the sum of these, each times its weight. All count tight blocks."""

    centre_of_three: float
    sides_of_three: float
    centre_with_sides: float
    both_sides: float
    centre_late: float  # a layer that is still full late in a game had no loose side to take
    sides_late: float
    centre_of_two: float
    side_of_two: float
    centre_near_top: float
    sides_near_top: float


class ToppleTerms(NamedTuple):
    """Likewise for the log-odds of a fall, by the block that is pulled."""

    constant: float
    centre: float = 0.0
    tight_centre: float = 0.0
    loose_sides_of_centre: float = 0.0
    weight_on_tight_centre: float = 0.0
    weight_over_loose_centre: float = 0.0  # near the top, it can carry a loose block off
    tight_side: float = 0.0
    margin_left_by_side: float = 0.0
    slow_hand_on_tight_side: float = 0.0  # only a side is pulled as fast as the hand can go


_FITTED = json.loads(files("stacko.agents").joinpath("fitted_risk.json").read_bytes())
PATTERN_WEIGHTS = PatternTerms(**_FITTED["pattern"])
TOPPLE_WEIGHTS = ToppleTerms(**_FITTED["topple"])


def patterns(pull: Situation) -> list[Pattern]:
    every = (Pattern(*tight) for tight in product((False, True), repeat=3))
    return [pattern for pattern in every if not (pull.from_pair and pattern.other_side)]


def pattern_terms(pull: Situation, pattern: Pattern) -> PatternTerms:
    side, centre, other_side = pattern
    sides, three, two = side + other_side, not pull.from_pair, pull.from_pair
    near_top, late = pull.blocks_above <= _FEW_ABOVE, pull.gaps - 0.25
    return PatternTerms(
        centre_of_three=three * centre,
        sides_of_three=three * sides,
        centre_with_sides=three * centre * sides,
        both_sides=three * side * other_side,
        centre_late=three * centre * late,
        sides_late=three * sides * late,
        centre_of_two=two * centre,
        side_of_two=two * side,
        centre_near_top=near_top * centre,
        sides_near_top=near_top * sides,
    )


def topple_terms(pull: Situation, pattern: Pattern) -> ToppleTerms:
    if not pull.centre:
        return ToppleTerms(
            constant=1.0,
            tight_side=pattern.side,
            margin_left_by_side=4 * (pull.margin - 0.5),
            slow_hand_on_tight_side=pattern.side * pull.slowness,
        )
    return ToppleTerms(
        constant=1.0,
        centre=1.0,
        tight_centre=pattern.centre,
        loose_sides_of_centre=2 - pattern.side - pattern.other_side,
        weight_on_tight_centre=pattern.centre * pull.weight,
        weight_over_loose_centre=(not pattern.centre) * pull.weight,
    )


def fitted_risk(pull: Situation, felt: Sequence[Evidence] = (Evidence(),) * 3) -> Risk:
    """`felt` is what is known of each block of the layer, in the order of a Pattern."""
    if not pull.blocks_above:  # only house rules reach it, and it is as easy as any loose side
        easy = pull._replace(centre=False, margin=0.5)
        chance = logistic(TOPPLE_WEIGHTS, topple_terms(easy, Pattern(False, True, False)))
        return Risk(0.0, chance, chance)
    own = int(pull.centre)
    weights, falls = [0.0, 0.0], [0.0, 0.0]  # if the block is loose, and if it is tight
    for pattern in patterns(pull):
        beside = prod(_fit(felt[slot], pattern[slot]) for slot in range(3) if slot != own)
        weight = beside * exp(score(PATTERN_WEIGHTS, pattern_terms(pull, pattern)))
        weights[pattern[own]] += weight
        falls[pattern[own]] += weight * logistic(TOPPLE_WEIGHTS, topple_terms(pull, pattern))
    loose, tight = (weights[state] * _fit(felt[own], bool(state)) for state in (0, 1))
    return Risk(tight / (loose + tight), falls[1] / weights[1], falls[0] / weights[0])


def _fit(evidence: Evidence, tight: bool) -> float:
    return 1.0 if tight == evidence.tight else 1 - evidence.trust
