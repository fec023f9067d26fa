"""How far the contacts between a game's blocks give."""

from itertools import cycle
from math import ceil, sqrt

import numpy as np

from stacko.rules import Tower
from stacko.rules.blocks import UNLABELLED
from stacko.settings import BlockSettings

COARSEST_GIVE_UM = 3.924  # assumed: 25 kN/m a contact point, for a 10 g block
MOST_SOFTNESS = 0.7  # at 1 a tower would buckle on its contact springs
# On the coarsest springs a layer sinks on to one loose block in seven, which then feels tight.
LEAST_REFINEMENT, FINEST = 2, 16  # a refinement divides the give by its square


def give_um(tower: Tower, blocks: BlockSettings) -> float:
    """How far one contact point sinks under a block's weight, in a game with this tower."""
    if blocks.give_um is not None:
        return blocks.give_um
    # The softest late towers are about twice as soft as the typical one.
    expected = max(2 * softness(_typical_late(tower), blocks), softness(tower, blocks))
    refinement = min(max(ceil(sqrt(expected / MOST_SOFTNESS)), LEAST_REFINEMENT), FINEST)
    return COARSEST_GIVE_UM / refinement**2


def _typical_late(tower: Tower) -> Tower:
    block, layers, left = UNLABELLED, [], sum(1 for _ in tower.items())
    for layer in cycle([(None, block, None), (block, block, None), (block, None, block)]):
        if left <= 0:
            break
        layers.append(layer)
        left -= 3 - layer.count(None)
    return Tower(tuple(layers))


def softness(tower: Tower, blocks: BlockSettings) -> float:
    """The tower's weight as a share of the weight that would buckle it on the coarsest contacts.

    Dunkerley's sum over the joints between layers, each a hinge on four contact springs. It is
    also about the share by which soft contacts lower a tipping angle.
    """
    slots = [[slot for slot, block in enumerate(layer) if block] for layer in tower.layers]
    counts = np.array([len(filled) for filled in slots])
    spans = [blocks.width_mm + blocks.pitch_mm * (s[-1] - s[0]) if s else np.inf for s in slots]
    shares = [0.0, 0.0]
    for index, span in enumerate(spans):
        lever = (counts[index:] * (np.arange(len(counts) - index) + 0.5)).sum() * blocks.height_mm
        below = spans[index - 1] if index else blocks.length_mm
        for axis, width in ((index % 2, span), (1 - index % 2, below)):
            shares[axis] += lever * COARSEST_GIVE_UM / 1000 / width**2
    return float(max(shares))
