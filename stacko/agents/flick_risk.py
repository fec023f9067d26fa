"""The risk of a pull by the flick. Experiments of version 1 resume with it, so it never changes.

A probe finds a block tight or loose, and the pull and the placing then topple the tower or not.
Each step is a logistic model, fitted to 662 simulated pulls by hands of 100 to 600 mm/s.
"""

from math import log

from stacko.agents.situations import Risk, Situation, logistic

TIGHT_WEIGHTS = (0.69, -0.48, -0.55, 0.22)
TOPPLE_WEIGHTS = (-8.72, 4.29, 0.68, -0.36, 0.26, 0.18, 1.79, 2.27)


def flick_risk(pull: Situation, felt_tight: bool = False, trust: float = 0.0) -> Risk:
    """`trust` is how sure it is that the block is still as it felt."""
    place = (pull.centre, pull.from_pair, pull.weight)
    rest = (*place, pull.margin - 0.5, log(pull.layers / 20), pull.slowness)
    # A block with nothing above it, which only house rules reach, is loose.
    tight = logistic(TIGHT_WEIGHTS, (1.0, *place)) if pull.blocks_above else 0.0
    return Risk(
        trust * felt_tight + (1 - trust) * tight,
        logistic(TOPPLE_WEIGHTS, (1.0, True, *rest)),
        logistic(TOPPLE_WEIGHTS, (1.0, False, *rest)),
    )
