"""Going back to a position of a record. Whatever shows or studies a recorded game gets it here.

A position comes from the first of these that gives it:

- `exact`: the nearest state that the record keeps to the last bit, or else its seed, and then the
  moves that follow. Each must have the effect that is recorded.
- `poses`: the poses that it keeps for replays, bedded down.
- `square`: the recorded position, built square. That is not the game itself, so it has a warning.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from math import isclose
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from stacko._version import __version__
from stacko.array_types import Floats
from stacko.errors import IllegalMoveError, InputError, MissingExtraError, SolverError, StackoError
from stacko.game.game import Game
from stacko.game.motion import GameMotion
from stacko.game.packing import unpack_standing
from stacko.game.record import MoveRecord, Record, positions_after, versions_used
from stacko.game.recorder import Recorder
from stacko.game.scenario import Scenario, TowerSettings
from stacko.game.seeding import blocks_of_seed, tower_of_seed
from stacko.inputs.spelling import printable
from stacko.physics.abilities import abilities
from stacko.physics.engine import Technique
from stacko.physics.sim.stack import square_poses
from stacko.physics.sim.timestep import MM
from stacko.rules import State
from stacko.settings import PhysicsSettings
from stacko.stability.arrangement import Arrangement

if TYPE_CHECKING:
    import pandas as pd

Source = Literal["exact", "poses", "square"]
OnMove = Callable[[Game], object]

_SAME = 1e-6  # in millimetres and newtons
_RESULT = ("winner", "toppler", "blocks_moved", "cause", "failed_layer")


class Recalled(NamedTuple):
    game: Game  # the caller's own
    source: Source
    warning: str | None = None  # for whoever is shown it, if its blocks do not lie as they did


class _NotReproducedError(StackoError):
    """The moves do not give the recorded game here."""


def moves_until(record: Record, blocks_moved: int | None, moves: int | None) -> int:
    """How many entries of the log lead to a position. Raises InputError if it has no such one."""
    if blocks_moved is None:
        if moves is not None and not 0 <= moves <= len(record.log):
            raise InputError(f"moves must be from 0 to {len(record.log)} in this game, not {moves}")
        return len(record.log) if moves is None else moves
    if moves is not None:
        raise InputError("give blocks_moved or moves, not both")
    placings = _placings(record)
    if not 0 <= blocks_moved < len(placings):
        raise InputError(
            f"blocks_moved must be from 0 to {len(placings) - 1} in this game, not {blocks_moved}"
        )
    return placings[blocks_moved]


def recall(record: Record, moves: int, on_move: OnMove = lambda game: None) -> Recalled:
    """The game after so many entries of the log, and any rolls or fall that follow by themselves.

    `on_move` is called for each move that is made again.
    """
    record = judged(record)
    while moves < len(record.log) and record.log[moves].asked is None:
        moves += 1
    try:
        game = _from_nearest_state(record, moves)
        for _ in _made_again(game, record, moves):
            on_move(game)
        return Recalled(game, "exact")
    except _NotReproducedError as error:
        return _built(record, moves, _not_reproduced(record, error))


def motion_of(record: Record) -> tuple[GameMotion | None, str | None]:
    """How the blocks moved in the whole game, or else None and a sentence that says why."""
    if record.poses:
        return record.poses.unpacked(), None
    try:
        return _watched_again(record).motion, None
    except _NotReproducedError as error:
        return None, _not_reproduced(record, error)


def with_poses(record: Record) -> Record:
    """A simulated game that lacks its poses is played again for them. It warns if it cannot be."""
    if record.poses or not _simulated(record):
        return record
    try:
        return _watched_again(record).with_poses(record)
    except StackoError as error:
        message = f"The game is saved without its poses, as it cannot be played again here: {error}"
        warnings.warn(message, stacklevel=4)
        return record


def arrangements(record: Record) -> tuple[list[Arrangement], str | None]:
    """The tower at the start and after each placing that it stood, and any warning.

    Stored poses are given as they are, to about 0.05 mm, with no simulation.
    """
    record, warning = judged(record), None
    stages = [n for n in _placings(record) if not (n and record.log[n - 1].fell)]
    if not record.poses:
        try:
            game = _from_the_seed(record, stages[-1])
            towers = {game.blocks_moved: game.arrangement()}
            for _ in _made_again(game, record, stages[-1]):
                if game.blocks_moved not in towers:
                    towers[game.blocks_moved] = game.arrangement()
            return list(towers.values()), None
        except _NotReproducedError as error:
            warning = f"{_not_reproduced(record, error)} These are its positions, built square."
    blocks = blocks_of_seed(record.scenario, record.seed, record.tower)
    motion = record.poses.unpacked() if record.poses else None
    blocks = replace(blocks, sizes_mm=motion.sizes_mm) if motion else blocks
    return [_arrangement(record, moves, blocks, motion) for moves in stages], warning


def trace(record: Record, number: int) -> "pd.DataFrame":
    """Measure a move of the log, counted from 1. It warns unless that is the very move."""
    entry = judged(record).log[number - 1]
    assert entry.asked is not None
    game, source, warning = recall(record, number - 1)
    with game:
        game._branch_as(entry)
        table = game.trace(entry.asked, entry.technique)
        if source != "exact" or not _same(game.step(entry.asked, entry.technique), entry):
            afresh = f"Move {number} is made afresh: its trace is not that of the recorded move."
            warnings.warn(f"{warning} {afresh}" if warning else afresh, stacklevel=4)
    return table


def other_version(record: Record) -> str | None:
    """The stacko that simulated the game, if it was not this one."""
    version = record.versions.get("stacko", __version__)
    return printable(version)[:30] if version != __version__ and _simulated(record) else None


def judged(record: Record) -> Record:
    """The record with each block and position as the rules have them. Refuses an illegal game."""
    state, log = State.start(record.tower, len(record.players), record.scenario.rules), []
    for number, entry in enumerate(record.log, start=1):
        move, before = entry.move, state
        try:
            state = state.apply(move)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"move {number} of the record is illegal: {error}") from None
        position = move.position if move.slot is None else before.tower.landing(move.slot)
        block = (before.in_hand or before.tower[position]) if position else None
        asked = move._replace(kind="pull") if move.kind == "probe" and entry.gave_up else move
        by_itself = move.kind in ("roll", "fall")
        log.append(
            entry._replace(asked=None if by_itself else asked, position=position, block=block)
        )
    if record.poses and (mismatch := record.poses.mismatch(record.tower, len(log))):
        raise InputError(f"the record's poses {mismatch}")
    return replace(record, log=tuple(log))


def _simulated(record: Record) -> bool:
    return abilities(record.scenario.physics).simulates


def _placings(record: Record) -> list[int]:
    return [0, *(n for n, entry in enumerate(record.log, start=1) if entry.move.kind == "place")]


def _by_hand(record: Record) -> list[int]:
    """Where in the log the moves are that touch the tower."""
    return [index for index, entry in enumerate(record.log) if entry.technique is not None]


def _from_nearest_state(record: Record, moves: int) -> Game:
    """The game at the last position, up to this one, of which the record has the exact state."""
    by_hand = _by_hand(record)
    stored = dict(record.poses.standings) if record.poses else {}
    if record.standing and by_hand:
        stored[len(by_hand) - 1] = record.standing
    made = sum(index < moves for index in by_hand)
    nearest = max((count for count in stored if 0 < count <= made), default=None)
    standing = None if nearest is None else unpack_standing(stored[nearest])
    if nearest is None or standing is None:
        return _from_the_seed(record, moves)
    log = record.log[: by_hand[nearest] if nearest < made else moves]
    if standing.slots != tuple(positions_after(record.tower, log)):
        return _from_the_seed(record, moves)
    game = _new_game(record, moving=nearest < made)
    try:
        game._physical.engine.restore(standing)
    except InputError:
        return _from_the_seed(record, moves)
    game._take_up(record, len(log))
    return game


def _from_the_seed(record: Record, moves: int) -> Game:
    return _new_game(record, moving=any(index < moves for index in _by_hand(record)))


def _new_game(record: Record, *, moving: bool) -> Game:
    """`moving` is whether the hand has moves to make, which only the same physics can repeat."""
    if moving and (version := other_version(record)):
        raise _NotReproducedError(f"it has the physics of stacko {version}, not of {__version__}")
    if tower_of_seed(record.scenario, record.seed) != record.tower:
        raise _NotReproducedError("its seed now gives another tower")
    try:
        return Game(record.scenario, record.seed)
    except (InputError, SolverError) as error:
        raise _NotReproducedError(str(error)) from None


def _made_again(game: Game, record: Record, moves: int) -> Iterator[None]:
    """Step the game until its log has so many entries, and pause after each step."""
    log, compared = record.log, 0
    while True:
        for number, now in enumerate(game.log[compared:], start=compared + 1):
            if number > len(log):
                raise _NotReproducedError(f"its last move is now followed by {now.move}")
            if not _same(now, log[number - 1]):
                raise _NotReproducedError(
                    f"move {number}, {log[number - 1].move}, has another effect"
                )
        if (compared := len(game.log)) >= moves:
            break
        entry = log[compared]
        try:
            game._branch_as(entry)
            game.step(entry.asked or entry.move, entry.technique)
        except (IllegalMoveError, InputError, MissingExtraError, SolverError) as error:
            raise _NotReproducedError(f"move {compared + 1} now fails: {error}") from None
        yield
    if compared == len(log):
        again = game.record()
        if any(getattr(again, name) != getattr(record, name) for name in _RESULT):
            raise _NotReproducedError("it ends in another way")


def _same(now: MoveRecord, then: MoveRecord) -> bool:
    """By what every version of the record holds."""
    return (
        (now.move, now.seat, now.fell) == (then.move, then.seat, then.fell)
        and isclose(now.margin_mm or 0.0, then.margin_mm or 0.0, abs_tol=_SAME)
        and isclose(now.force_n, then.force_n, abs_tol=_SAME)
        and isclose(now.sway_mm, then.sway_mm, abs_tol=_SAME)
    )


def _watched_again(record: Record) -> Recorder:
    record = judged(record)
    try:
        game = _from_the_seed(record, len(record.log))
    except MissingExtraError as error:  # the moves can be shown with no simulator
        raise _NotReproducedError(str(error)) from None
    with game:
        recorder = Recorder(game)
        recorder.catch_up()
        for _ in _made_again(game, record, len(record.log)):
            recorder.catch_up()
    return recorder


def _not_reproduced(record: Record, error: _NotReproducedError) -> str:
    here = versions_used(record.scenario.physics.engine)
    changes = [
        f"{name} {printable(then)[:30]}, now {here[name]}"
        for name, then in record.versions.items()
        if here.get(name, then) != then and not other_version(record)
    ]
    versions = f" (recorded with {'; '.join(changes)})" if changes else ""
    return f"This game could not be reproduced here: {error}{versions}."


def _built(record: Record, moves: int, why: str) -> Recalled:
    """The position from its stored poses, or else square."""
    scenario, log = record.scenario, record.log[:moves]
    if tower_of_seed(scenario, record.seed) != record.tower:
        scenario = scenario.model_copy(update={"tower": TowerSettings(start=str(record.tower))})
    square = f"{why} This is its recorded position, built square"
    if not _simulated(record):
        return Recalled(_in_statics(record, moves, scenario), "square", f"{square}.")
    stood = sum(entry.margin_mm is not None for entry in log)
    motion = record.poses.unpacked() if record.poses else None
    if motion:
        with suppress(InputError, SolverError):
            return Recalled(_bedded(record, moves, stood, scenario, motion), "poses")
    try:
        game = _bedded(record, moves, stood, scenario, None)
    except (InputError, SolverError):
        statics = scenario.model_copy(update={"physics": PhysicsSettings(engine="ideal")})
        warning = f"{square} on the ideal engine, since it does not stand so in the simulator."
        return Recalled(_in_statics(record, moves, statics), "square", warning)
    return Recalled(game, "square", square + (", before it fell." if stood < moves else "."))


def _bedded(
    record: Record, moves: int, stood: int, scenario: Scenario, motion: GameMotion | None
) -> Game:
    """`stood` is the number of moves before any fall. Only stored poses can show what followed."""
    game = Game(scenario, record.seed)
    engine, positions = game._physical.engine, positions_after(record.tower, record.log[:stood])
    engine.arrange(positions, motion and _poses(motion, stood), motion and motion.sizes_mm)
    game._physical.own_sizes_mm = motion.sizes_mm if motion else None
    standing = engine.standing()
    assert standing is not None
    changes: dict[str, object] = {"time_s": record.log[moves - 1].time_s if moves else 0.0}
    if motion and stood < moves:
        fallen = _poses(motion, moves) * np.repeat([MM, 1.0], [3, 4])
        changes |= {"poses": fallen, "slots": positions_after(record.tower, record.log[:moves])}
    engine.restore(standing.model_copy(update=changes))
    game._take_up(record, moves)
    return game


def _in_statics(record: Record, moves: int, scenario: Scenario) -> Game:
    game = Game(scenario, record.seed)
    for entry in record.log[:moves]:
        if entry.position:
            game._physical.carry_out(entry.move, entry.position, Technique())
    game._take_up(record, moves)
    return game


def _poses(motion: GameMotion, moves: int) -> Floats:
    motions = reversed([motion.start, *motion.moves[:moves]])
    latest = next(one.snapshots for one in motions if one.snapshots)
    return np.asarray(latest[-1].poses)


def _arrangement(
    record: Record, moves: int, blocks: Arrangement, motion: GameMotion | None
) -> Arrangement:
    """`blocks` is the starting tower."""
    places = positions_after(record.tower, record.log[:moves])
    poses = (
        _poses(motion, moves) if motion else square_poses(places, blocks.sizes_mm, blocks.settings)
    )
    positions = tuple(sorted(filter(None, places)))
    rows = [places.index(position) for position in positions]
    return replace(
        blocks,
        positions=positions,
        blocks=tuple(blocks.blocks[row] for row in rows),
        centres_mm=poses[rows, :3],
        quaternions=poses[rows, 3:],
        sizes_mm=blocks.sizes_mm[rows],
        masses_g=blocks.masses_g[rows],
    )
