"""Trying pulls in PyBullet, on towers whose hidden tolerances are drawn afresh."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np

from stacko.agents.skills import balanced_placing, technique_for
from stacko.errors import InputError, SolverError
from stacko.game import Game, Scenario
from stacko.game.scenario import TowerSettings
from stacko.inputs.arguments import checked
from stacko.inputs.seeds import MAX_SEED, seed_or_random
from stacko.physics.abilities import abilities
from stacko.physics.ideal import IdealEngine
from stacko.rules import HouseRules, Move, Position, RuleOptions, State, Tower

MAX_DRAWS = 1000
_MOST_FALLEN = 20  # draws in a row that fall untouched, before the tower itself is blamed


class _AnyLayer(HouseRules):
    """The caller has judged the pulls, perhaps by house rules."""

    def in_reach(self, state: State, position: Position) -> bool:
        return True


class Trial(NamedTuple):
    tight: bool
    fell: bool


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
) -> dict[Position, Simulated]:
    """Probe, pull and place each block as `careful` would, on the same `draws` towers.

    A draw that falls untouched is not the tower on the table, which stands, so it is replaced.
    """
    scenario = scenario or Scenario()
    check_simulation(draws, scenario)
    IdealEngine(tower, scenario.blocks)  # refuses a tower that cannot stand
    seeds = np.random.default_rng(seed_or_random(seed))
    falls = dict.fromkeys(positions, 0)
    for _ in range(draws if falls else 0):
        with standing_game(tower, scenario, seeds) as game:
            for position, trial in zip(falls, try_each(game, list(falls)), strict=True):
                falls[position] += trial.fell
        if on_draw:
            on_draw()
    return {position: _with_interval(count, draws) for position, count in falls.items()}


def check_simulation(draws: int, scenario: Scenario) -> None:
    if not 1 <= draws <= MAX_DRAWS:
        raise InputError(f"a simulation takes from 1 to {MAX_DRAWS} draws, not {draws}")
    if not abilities(scenario.physics).simulates:
        raise InputError("the ideal engine has no tolerances to draw, so nothing to simulate")


def standing_game(tower: Tower, scenario: Scenario, seeds: np.random.Generator) -> Game:
    """A game on this tower, settled, in which any block may be pulled."""
    free = Scenario(
        tower=TowerSettings(start=str(tower)),
        rules=RuleOptions.model_validate({"matching": False, "house": _AnyLayer}),
        blocks=scenario.blocks,
        hand=scenario.hand,
        physics=scenario.physics,
    )
    for _ in range(_MOST_FALLEN - 1):
        with suppress(InputError):
            return Game(free, int(seeds.integers(MAX_SEED)))
    return Game(free, int(seeds.integers(MAX_SEED)))


def try_each(game: Game, positions: Sequence[Position]) -> Iterator[Trial]:
    """Try each pull on its own copy of a game that has not begun.

    Settling a tower costs several pulls, and PyBullet cannot restore a state exactly. A forked
    process has an exact copy. Where forking is not safe, settling again gives the same result.
    """
    for position in positions:
        if _can_fork():
            yield _in_a_fork(game, position)
        else:
            with Game(game.scenario, game.seed) as copy:
                yield _try(copy, position)


def _can_fork() -> bool:
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and alone


def _in_a_fork(game: Game, position: Position) -> Trial:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with receiver:
        with sender:
            child = context.Process(target=_send_trial, args=(game, position, sender), daemon=True)
            child.start()
        try:
            result: Trial | BaseException = receiver.recv()
        except EOFError:
            raise SolverError(f"the simulation of pull {position} crashed") from None
        finally:
            child.join()
    if isinstance(result, BaseException):
        raise result
    return result


def _send_trial(game: Game, position: Position, sender: Connection) -> None:
    try:
        sender.send(_try(game, position))
    except (Exception, KeyboardInterrupt) as error:
        sender.send(error)


def _try(game: Game, position: Position) -> Trial:
    feel = game.step(Move.probe(position)).feel
    if not game.over:
        game.step(Move.pull(position), technique_for(position, feel, game.scenario))
    if not game.over:
        game.step(balanced_placing(game.observation()))
    return Trial(tight=not (feel and feel.loose), fell=game.state.outcome is not None)


def _with_interval(falls: int, draws: int) -> Simulated:
    from scipy.stats import binomtest

    low, high = binomtest(falls, draws).proportion_ci(method="wilson")
    return Simulated(falls, draws, float(low), float(high))
