"""The tower and the block of a single pull.

A stage of the game is reached by the rules alone, and only then built and settled. That costs far
less than playing it, and the points of a trial that differ only in the pull share the tower.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stacko.errors import InputError
from stacko.experiments.kinds.pull_scenario import SLOTS, PullScenario, PullSettings
from stacko.game import Game, Scenario
from stacko.game.scenario import TowerSettings, starting_tower
from stacko.inputs.seeds import DRAWN_SEEDS
from stacko.physics.engine import Feel, Technique
from stacko.physics.ideal import IdealEngine
from stacko.rules import Move, Position, Tower

# Draws of a tower before the settings are blamed. Only those with such a block are built.
_MOST_DRAWS, _MOST_BUILT = 500, 30


class Setup(NamedTuple):
    game: Game  # the caller's own
    position: Position
    feel: Feel | None  # found on a copy, so the tower is untouched


def set_up(scenario: PullScenario, seed: int) -> Setup:
    """Draw towers until one stands and has a safe block of the kind that is asked for."""
    pull, plain, built = scenario.pull, scenario.as_game(), 0
    problem, refusal = f"no game lasts so long, of {_MOST_DRAWS} that were tried", ""
    for draw in range(_MOST_DRAWS):
        shuffle, moves, choice = np.random.SeedSequence(seed, spawn_key=(draw,)).spawn(3)
        tower = _played_on(starting_tower(plain, shuffle), plain, pull.blocks_moved, moves)
        if tower is None:
            continue
        rng = np.random.default_rng(choice)
        tower_seed, places = int(rng.integers(DRAWN_SEEDS)), _places(tower, pull, rng)
        problem = f"no safe {pull.wanted()} is in reach"
        if not places:
            continue
        if (built := built + 1) > _MOST_BUILT:
            break
        game = _settled(at_stage(plain, tower), tower_seed)
        if isinstance(game, str):
            refusal = game
            continue
        refusal = ""
        for position in places:
            feel = _feel(game, position) if pull.feel != "any" or pull.style == "careful" else None
            if feel is None or pull.feel in ("any", "loose" if feel.loose else "tight"):
                return Setup(game.copy(), position, feel)
    raise InputError(refusal or f"with pull.blocks_moved = {pull.blocks_moved}, {problem}")


def at_stage(scenario: Scenario, tower: Tower | str) -> Scenario:
    return scenario.model_copy(update={"tower": TowerSettings(start=str(tower))})


def _played_on(
    tower: Tower, scenario: Scenario, blocks: int, seed: np.random.SeedSequence
) -> Tower | None:
    """The tower after random safe moves with perfect hands, or None if it did not last."""
    rng, hand = np.random.default_rng(seed), Technique()
    statics = IdealEngine(tower, scenario.blocks, scenario.table)
    for _ in range(blocks):
        if not (safe := _safe(tower)):
            return None
        source = safe[rng.integers(len(safe))]
        block, tower = tower[source], tower.without(source)
        slots = tower.open_slots
        target = tower.landing(1 if 1 in slots else slots[rng.integers(len(slots))])
        if statics.pull(source, hand, False).fell or statics.place(target, hand).fell:
            return None
        assert block is not None
        tower = tower.with_block(target, block)
    return tower


def _safe(tower: Tower) -> list[Position]:
    return [at for at, _ in tower.items() if at.layer <= tower.reach and tower.is_safe(at)]


def _places(tower: Tower, pull: PullSettings, rng: np.random.Generator) -> list[Position]:
    """The safe blocks in the place that is asked for, in a random order."""
    safe = _safe(tower)
    shuffled = (safe[index] for index in rng.permutation(len(safe)))
    return [at for at in shuffled if at.slot in SLOTS[pull.slot] and pull.layer in (None, at.layer)]


@lru_cache(maxsize=128)
def _settled(scenario: Scenario, seed: int) -> Game | str:
    """The game, or why it cannot start. Between moves it holds nothing that needs closing."""
    try:
        return Game(scenario, seed)
    except InputError as error:
        return str(error)


def _feel(game: Game, position: Position) -> Feel | None:
    with game.copy() as copy:
        return copy.step(Move.probe(position)).feel
