"""Keeping the motion of a game as it is played."""

from dataclasses import replace

import numpy as np

from stacko.array_types import Floats
from stacko.game.game import Game
from stacko.game.motion import FingerTracks, GameMotion, Motion, Snapshot
from stacko.game.packing import pack, pack_standing
from stacko.game.record import MoveRecord, Record
from stacko.physics.abilities import abilities
from stacko.physics.engine import Frame

MOST_RECORD_BYTES = 990_000

_GAP_S = 0.03  # between the snapshots that are kept, until the tower falls
_STANDINGS_SHARE = 0.3  # of the room for poses


class Recorder:
    """Watches a new game, and changes nothing in it. Call `catch_up` after every step."""

    def __init__(self, game: Game, *, with_loads: bool = True) -> None:
        self._game, self._with_loads = game, with_loads
        self._simulated = abilities(game.scenario.physics).simulates
        self._seen: list[Snapshot] = []
        self._moves: list[Motion] = []
        self._standings: dict[int, str] = {}
        self._tracks = FingerTracks()
        start = [self._snapshot(game.frame())] if self._simulated else []
        self.motion = GameMotion(
            game.arrangement().sizes_mm, Motion(start, self._loads()), self._moves
        )
        if self._simulated:
            game.watch(lambda frame: self._seen.append(self._snapshot(frame)))

    def catch_up(self) -> list[tuple[MoveRecord, Motion]]:
        """The new entries of the log. After a collapse, the blocks tumble until they lie still."""
        done = len(self._moves)
        for entry in self._game.log[done:]:
            self._moves.append(self._motion_of(entry))
        self._keep_standing(self._game.log[done:])
        return list(zip(self._game.log[done:], self._moves[done:], strict=True))

    def record(self) -> Record:
        """The game so far, with its poses if it is simulated."""
        record = self._game.record()
        return self.with_poses(record) if self._simulated else record

    def with_poses(self, record: Record) -> Record:
        """`record` is of the game that was watched."""
        missed = [Motion()] * (len(record.log) - len(self._moves))  # after an interruption
        fatal_from = sum(entry.margin_mm is not None for entry in record.log)
        # A log that alone nears the limit, at some 2,000 moves, does not crowd the poses out.
        room = max(MOST_RECORD_BYTES - len(record.to_json()), MOST_RECORD_BYTES // 4)
        kept = list(self._standings.items())
        while sum(len(text) for _, text in kept) > _STANDINGS_SHARE * room:
            kept = kept[1::2]
        motion = self.motion._replace(moves=self._moves + missed)
        return replace(record, poses=pack(motion, fatal_from, room, dict(kept)))

    def _keep_standing(self, entries: list[MoveRecord]) -> None:
        """The exact state after each block, so that no position is more than a turn from one."""
        by_hand = [entry for entry in entries if entry.technique]
        placed = by_hand and by_hand[-1].move.kind == "place" and not by_hand[-1].fell
        if placed and (standing := self._game._physical.engine.standing()):
            made = sum(entry.technique is not None for entry in self._game.log)
            self._standings[made] = pack_standing(standing)

    def _motion_of(self, entry: MoveRecord) -> Motion:
        kind, fell = entry.move.kind, entry.margin_mm is None
        if kind == "fall" and self._simulated:
            self._game.play_out()
        elif entry.technique is None:
            return Motion()
        seen, self._seen = self._seen, []
        motion = Motion([*seen, self._snapshot(self._game.frame())] if self._simulated else [])
        if fell:
            return motion
        return motion.thinned(_GAP_S)._replace(loads=None if kind == "probe" else self._loads())

    def _snapshot(self, frame: Frame) -> Snapshot:
        return Snapshot.of(frame, self._tracks.follow(frame))

    def _loads(self) -> Floats | None:
        if not self._with_loads:
            return None
        places = self._game.frame().positions
        pressed = self._game.contacts().groupby("lower").normal_n.sum()
        forces = np.array([pressed.get(str(at), 0.0) for at in places]).clip(min=0)
        layers = np.array([at.layer if at else 0 for at in places])
        return np.asarray(forces / np.maximum(np.bincount(layers, forces)[layers], 1e-9))
