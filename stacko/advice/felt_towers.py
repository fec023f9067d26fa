"""Drawing a tower's hidden sizes again, until its blocks feel as a player found them to."""

from collections.abc import Mapping

import numpy as np

from stacko.errors import InputError
from stacko.game import Game
from stacko.physics.sim.tray import load_tray
from stacko.rules import Move, Position

MOST_REDRAWS = 300  # a feel that one layer in fifty has is then missed once in 400 towers


def as_felt(game: Game, loose: Mapping[Position, bool], rng: np.random.Generator) -> Game:
    """A new game's tower, in which a probe finds each of these blocks loose or tight as is said.

    A block's load depends mostly on the heights in its own layer, so only a layer that feels wrong
    is drawn again. Whole towers that feel right would be too rare to find.
    """
    scenario, places = game.scenario, [position for position, _ in game.tower.items()]
    start = game.arrangement()
    sizes = start.sizes_mm[[start.positions.index(position) for position in places]]
    drawn, wrong = game, _wrong_layers(game, loose)
    for _ in range(MOST_REDRAWS):
        if not wrong:
            return drawn
        fresh = load_tray(game.tower, scenario.blocks, rng, scenario.table).sizes_mm
        if np.allclose(fresh, sizes):  # the settings leave nothing to chance
            break
        redrawn = np.array([position.layer in wrong for position in places])
        sizes[redrawn] = fresh[redrawn]
        drawn = game.copy()
        try:
            drawn._engine.arrange(places, None, sizes)
        except InputError:  # it fell untouched, and the tower on the table stands
            continue
        wrong = _wrong_layers(drawn, loose)
    if not wrong:
        return drawn
    layer = min(wrong)
    said = ", ".join(
        f"{at} {'loose' if loose[at] else 'tight'}" for at in sorted(loose) if at.layer == layer
    )
    raise InputError(
        f"no simulated tower of these blocks has {said}; feel them again, or leave them out"
    )


def _wrong_layers(game: Game, loose: Mapping[Position, bool]) -> set[int]:
    wrong = set()
    for position, said in loose.items():
        if position.layer not in wrong:
            with game.copy() as copy:
                entry = copy.step(Move.probe(position))
            if entry.feel is None or entry.feel.loose != said:
                wrong.add(position.layer)
    return wrong
