"""What a seed gives a game: its tower, its blocks' sizes, its engine and its other chances."""

import numpy as np

from stacko.game.hands import speaking_of
from stacko.game.scenario import Scenario, hands_in_play
from stacko.physics.abilities import abilities
from stacko.physics.engine import Engine, create_engine
from stacko.physics.sim.stack import load_tray
from stacko.rules import Tower, parse_tower
from stacko.rules.blocks import BLOCKS_BY_TOKEN, BOXED_SET, NUMBER_SET
from stacko.stability.arrangement import Arrangement

# Each source of chance has a stream of its own. These numbers are part of what a seed means.
SHUFFLE, TOLERANCES, TREMOR, DIE, AGENTS, REDRAWN = range(6)


def stream(seed: int, *source: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=source)


def generator(seed: int, *source: int) -> np.random.Generator:
    return np.random.default_rng(stream(seed, *source))


def starting_tower(scenario: Scenario, shuffle_seed: np.random.SeedSequence) -> Tower:
    """The typed tower, or a shuffled one. A set that is too small is used more than once."""
    settings = scenario.tower
    if settings.start is not None:
        return parse_tower(settings.start)
    box = NUMBER_SET if scenario.rules.edition == "die" else BOXED_SET
    if settings.set is not None:
        box = tuple(BLOCKS_BY_TOKEN[token] for token in settings.set)
    rng = np.random.default_rng(shuffle_seed)
    copies, extra = divmod(3 * settings.layers, len(box))
    blocks = list(box * copies)
    if extra:
        blocks += [box[index] for index in rng.permutation(len(box))[:extra]]
    stack = [blocks[index] for index in rng.permutation(len(blocks)).tolist()]
    return Tower(tuple(zip(stack[0::3], stack[1::3], stack[2::3], strict=True)))


def tower_of_seed(scenario: Scenario, seed: int) -> Tower:
    return starting_tower(scenario, stream(seed, SHUFFLE))


def blocks_of_seed(scenario: Scenario, seed: int, tower: Tower) -> Arrangement:
    """The starting tower with each block's own size and mass, before it has settled."""
    if not abilities(scenario.physics).simulates:
        return Arrangement.nominal(tower, scenario.blocks, scenario.table)
    return load_tray(tower, scenario.blocks, generator(seed, TOLERANCES), scenario.table)


def engine_of_seed(scenario: Scenario, seed: int, tower: Tower, *, settle: bool = True) -> Engine:
    """With the starting tower in it, and the hand of the first seat."""
    name, hand = next(iter(hands_in_play(scenario).items()))
    seeds = stream(seed, TOLERANCES), stream(seed, TREMOR)
    with speaking_of(name):
        return create_engine(
            tower, scenario.blocks, hand, scenario.physics, *seeds, scenario.table, settle=settle
        )
