"""Trying pulls in the simulator, on towers whose hidden tolerances are drawn afresh."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from stacko.advice.positions import touches_of
from stacko.agents.skills import balanced_placing, technique_for
from stacko.errors import InputError
from stacko.game import Game, Scenario
from stacko.game.branching import try_move
from stacko.game.scenario import TowerSettings, from_seat
from stacko.inputs.arguments import DRAWN_SEEDS, checked, seed_or_random
from stacko.intervals import wilson
from stacko.physics.abilities import abilities
from stacko.physics.ideal import IdealEngine
from stacko.physics.sim.stack import load_tray
from stacko.rules import HouseRules, Move, Position, RuleOptions, State, Tower

MAX_DRAWS = 1000
_MOST_FALLEN = 20  # draws in a row that fall untouched, before the tower itself is blamed


class _AnyLayer(HouseRules):
    """The caller has judged the pulls, perhaps by house rules."""

    def in_reach(self, state: State, position: Position) -> bool:
        return True


class Simulated(NamedTuple):
    """How often one pull toppled the tower, with the 95% Wilson interval of its risk."""

    falls: int
    draws: int
    low: float
    high: float


@checked
def simulate_pulls(
    tower: Tower,
    positions: Sequence[Position],
    draws: int,
    *,
    scenario: Scenario | None = None,
    seed: int | None = None,
    on_draw: Callable[[], object] | None = None,
    felt: Mapping[Any, Any] | None = None,
) -> dict[Position, Simulated]:
    """Probe, pull and place each block as `careful` would, on the same `draws` towers.

    A draw that falls untouched is not the tower on the table, which stands, so it is replaced.
    So are the blocks of any layer that does not feel as `felt` says.

    Args:
        tower: The tower as typed, which is built square for each draw.
        positions: The blocks to try, each on its own copy.
        draws: How many towers to build, each with fresh tolerances.
        scenario: The blocks, the engine and the hand of seat 1; by default `classic`.
        seed: Decides the draws. Without it, one is drawn.
        on_draw: Called after each tower, to show progress.
        felt: As for `advise`. Only what was felt since the last block moved counts.

    Returns:
        For each position, the falls and their 95% Wilson interval.

    Raises:
        InputError: The tower cannot stand, `draws` is out of range, the engine is `ideal`, or no
            tower that is drawn feels as `felt` says.
    """
    scenario = from_seat(scenario or Scenario(), 1)
    check_simulation(draws, scenario)
    IdealEngine(tower, scenario.blocks, scenario.table)  # refuses a tower that cannot stand
    seeds = np.random.default_rng(seed_or_random(seed))
    loose = {
        position: touch.feel.loose and not touch.gave_up
        for position, touch in touches_of(felt or {}, tower)
        if touch.blocks_moved == 0
    }
    falls = dict.fromkeys(positions, 0)
    for _ in range(draws if falls else 0):
        with as_felt(standing_game(tower, scenario, seeds), loose, seeds) as game:
            for position in falls:
                with game.copy() as copy:
                    falls[position] += _topples(copy, position)
        if on_draw:
            on_draw()
    return {position: _with_interval(count, draws) for position, count in falls.items()}


def check_simulation(draws: int, scenario: Scenario) -> None:
    if not 1 <= draws <= MAX_DRAWS:
        raise InputError(f"a simulation takes from 1 to {MAX_DRAWS} draws, not {draws}")
    if not abilities(scenario.physics).simulates:
        raise InputError(
            "the ideal engine has no tolerances to draw, so nothing to simulate; "
            "set physics.engine to pybullet"
        )


def standing_game(tower: Tower, scenario: Scenario, seeds: np.random.Generator) -> Game:
    """A game on this tower, settled, in which any block may be pulled."""
    free = Scenario(
        tower=TowerSettings(start=str(tower)),
        rules=RuleOptions.model_validate({"matching": False, "house": _AnyLayer}),
        blocks=scenario.blocks,
        hand=scenario.hand,
        table=scenario.table,
        physics=scenario.physics,
    )
    for _ in range(_MOST_FALLEN - 1):
        with suppress(InputError):
            return Game(free, int(seeds.integers(DRAWN_SEEDS)))
    return Game(free, int(seeds.integers(DRAWN_SEEDS)))


def _topples(game: Game, position: Position) -> bool:
    feel = game.step(Move.probe(position)).feel
    if not game.over:
        game.step(Move.pull(position), technique_for(position, feel, game.scenario))
    if not game.over:
        game.step(balanced_placing(game.observation()))
    return game.state.outcome is not None


def _with_interval(falls: int, draws: int) -> Simulated:
    low, high = wilson(falls / draws, draws)
    return Simulated(falls, draws, float(low), float(high))


# Drawing a tower's hidden sizes again, until its blocks feel as a player found them to.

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
            drawn._physical.engine.arrange(places, None, sizes)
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
            entry = try_move(game, Move.probe(position)).entry
            if entry.feel is None or entry.feel.loose != said:
                wrong.add(position.layer)
    return wrong
