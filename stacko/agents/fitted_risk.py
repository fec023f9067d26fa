"""The risk of a pull by the default hand. `benchmarks/advice_calibration.py` fits and checks it.

What matters most is hidden: which blocks of the layer carry the load. A tight centre block between
loose sides carries all of it. So one model gives the chance of each pattern of tight and loose
blocks, a feel of any block in the layer rules patterns out, and another model gives the fall.
"""

from collections.abc import Sequence
from itertools import product
from math import exp, prod
from typing import NamedTuple

from stacko.agents.situations import Risk, Situation, logistic, score

PATTERN_WEIGHTS = (5.43, 3.13, -3.33, 1.05, 2.82, 4.11, 4.59, 2.07, -1.46, -1.61)
TOPPLE_WEIGHTS = (-6.03, -0.55, 0.54, 2.8, 0.34, 0.37, 1.16, -1.86, 2.9)

_FEW_ABOVE = 6


class Pattern(NamedTuple):
    """Which blocks of a layer are tight. If a side block is pulled, it is `side`."""

    side: bool
    centre: bool
    other_side: bool  # never, if the layer has only two blocks


class Evidence(NamedTuple):
    tight: bool = False
    trust: float = 0.0  # how sure it is that the block is still as it felt; 0 if it was not felt


def patterns(pull: Situation) -> list[Pattern]:
    every = (Pattern(*tight) for tight in product((False, True), repeat=3))
    return [pattern for pattern in every if not (pull.from_pair and pattern.other_side)]


def pattern_terms(pull: Situation, pattern: Pattern) -> tuple[float, ...]:
    """A layer that is still full late in a game had no loose side for anyone to take."""
    side, centre, other_side = pattern
    sides, full = side + other_side, not pull.from_pair
    light, late = pull.blocks_above <= _FEW_ABOVE, pull.gaps - 0.25
    of_three = (centre, sides, centre * sides, side * other_side, centre * late, sides * late)
    of_two = (pull.from_pair * centre, pull.from_pair * side)
    return *(full * term for term in of_three), *of_two, light * centre, light * sides


def topple_terms(pull: Situation, pattern: Pattern) -> tuple[float, ...]:
    tight = pattern.centre if pull.centre else pattern.side
    loose_sides = 2 - pattern.side - pattern.other_side
    # Weight makes a tight centre block worse. Near the top, a loose one can carry a rider off.
    of_a_centre = (1, tight, loose_sides, tight * pull.weight, (not tight) * pull.weight)
    # Only a side block is pulled as fast as the hand can go.
    of_a_side = (tight, 4 * (pull.margin - 0.5), tight * pull.slowness)
    return (
        1.0,
        *(pull.centre * term for term in of_a_centre),
        *((not pull.centre) * term for term in of_a_side),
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
