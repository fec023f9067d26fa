"""Keeping the motion of a game, as it is played or by playing its record again."""

import warnings
from dataclasses import replace

import numpy as np

from stacko.array_types import Floats
from stacko.errors import StackoError
from stacko.game.game import Game
from stacko.game.motion import GameMotion, Motion, Snapshot
from stacko.game.packed_poses import pack
from stacko.game.record import MoveRecord, Record
from stacko.physics.abilities import abilities

MOST_RECORD_BYTES = 990_000

_GAP_S = 0.03  # between the snapshots that are kept, until the tower falls
_RESULT = ("ending", "winner", "toppler", "blocks_moved", "cause", "failed_layer")


class Recorder:
    """Watches a new game, and changes nothing in it. Call `catch_up` after every step."""

    def __init__(self, game: Game, *, with_loads: bool = True) -> None:
        self._game, self._with_loads = game, with_loads
        self._simulated = abilities(game.scenario.physics).simulates
        self._seen: list[Snapshot] = []
        self._moves: list[Motion] = []
        start = [Snapshot.of(game.frame())] if self._simulated else []
        self.motion = GameMotion(
            game.arrangement().sizes_mm, Motion(start, self._loads()), self._moves
        )
        if self._simulated:
            game.watch(lambda frame: self._seen.append(Snapshot.of(frame)))

    def catch_up(self) -> list[tuple[MoveRecord, Motion]]:
        """The new entries of the log. After a collapse, the blocks tumble until they lie still."""
        done = len(self._moves)
        for entry in self._game.log[done:]:
            self._moves.append(self._motion_of(entry))
        return list(zip(self._game.log[done:], self._moves[done:], strict=True))

    def record(self) -> Record:
        """The game so far, with its poses if it is simulated."""
        record = self._game.record()
        if not self._simulated:
            return record
        missed = [Motion()] * (len(record.log) - len(self._moves))  # after an interruption
        return _with_motion(record, self.motion._replace(moves=self._moves + missed))

    def _motion_of(self, entry: MoveRecord) -> Motion:
        kind, fell = entry.move.kind, entry.margin_mm is None
        if kind == "fall" and self._simulated:
            self._game.play_out()
        elif entry.technique is None:
            return Motion()
        seen, self._seen = self._seen, []
        motion = Motion([*seen, Snapshot.of(self._game.frame())] if self._simulated else [])
        if fell:
            return motion
        return motion.thinned(_GAP_S)._replace(loads=None if kind == "probe" else self._loads())

    def _loads(self) -> Floats | None:
        if not self._with_loads:
            return None
        places = self._game.frame().positions
        pressed = self._game.contacts().groupby("lower").normal_n.sum()
        forces = np.array([pressed.get(str(at), 0.0) for at in places]).clip(min=0)
        layers = np.array([at.layer if at else 0 for at in places])
        return np.asarray(forces / np.maximum(np.bincount(layers, forces)[layers], 1e-9))


def with_poses(record: Record) -> Record:
    """A simulated game that lacks its poses is played again for them. It warns if it cannot be."""
    if record.poses or not abilities(record.scenario.physics).simulates:
        return record
    try:
        again, motion = played_again(record)
        if again.pose_hash != record.pose_hash:
            raise StackoError("the blocks end in other places")
    except StackoError as error:
        message = f"The game is saved without its poses, as it cannot be played again here: {error}"
        warnings.warn(message, stacklevel=4)
        return record
    return _with_motion(record, motion)


def played_again(record: Record) -> tuple[Record, GameMotion]:
    """Raises StackoError unless the same moves lead to the same result."""
    with Game(record.scenario, record.seed) as game:
        if game.tower != record.tower:
            raise StackoError("its seed now gives another tower")
        recorder = Recorder(game)
        recorder.catch_up()
        for move, technique in record.steps():
            done = len(game.log)
            game.step(move, technique)
            _compare(game.log, record.log, done)
            recorder.catch_up()
    again = game.record()
    _compare(game.log, record.log, 0)
    if again.moves != record.moves or any(
        getattr(again, name) != getattr(record, name) for name in _RESULT
    ):
        raise StackoError("the game ends in another way")
    return again, recorder.motion


def _compare(log: list[MoveRecord], recorded: tuple[MoveRecord, ...], start: int) -> None:
    for index in range(start, len(log)):
        if index >= len(recorded):
            raise StackoError(f"the last move is now followed by {log[index].move}")
        now, then = log[index], recorded[index]
        if (now.move, now.seat) != (then.move, then.seat):
            raise StackoError(f"move {index + 1} comes out as {now.move}, not {then.move}")


def _with_motion(record: Record, motion: GameMotion) -> Record:
    fatal_from = sum(entry.margin_mm is not None for entry in record.log)
    # A log that alone nears the limit, at some 2,000 moves, does not crowd the poses out.
    room = max(MOST_RECORD_BYTES - len(record.to_json()), MOST_RECORD_BYTES // 4)
    return replace(record, poses=pack(motion, fatal_from, room))
