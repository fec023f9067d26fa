"""Turns each move of a game into a clip, from its simulated movement or from a drawn one."""

from collections.abc import Sequence
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.game import MoveRecord, Scenario
from stacko.game.falls import Fall
from stacko.game.motion import UNSEEN_MM, Motion, Snapshot, Tips
from stacko.physics import Technique
from stacko.rules import Position, State, Tower
from stacko.settings import BlockSettings
from stacko.stability.arrangement import Arrangement
from stacko.stability.margins import margin_mm
from stacko.views.move_words import action_in_words, move_in_words
from stacko.views.replay.clips import Clip, Pace, paced
from stacko.views.replay.poses import (
    blended,
    facing_the_blocks,
    poses_of,
    rotated,
    size_of,
    square_pose,
)

_WORK = {"pull": Pace(0.9, 5.0), "place": Pace(1.3, 4.0), "straighten": Pace(1.0, 6.0)}
_PROBE = Pace(0.4, 2.0, slowing=0.6)  # there are several to a turn, and little to see
_OWN_PROBE = Pace(1.0, 3.0)  # time to watch the resistance
_ANNOUNCEMENT = Pace(0.9, 0.9)
_DODGE_MM, _DODGE_S = 140.0, 0.2


class _Touch(NamedTuple):
    words: str
    row: int | None
    position: Position | None


class Animator:
    """Follows a game from its start. With no `start`, every move is drawn on a square tower."""

    def __init__(self, tower: Tower, scenario: Scenario, start: Snapshot | None = None) -> None:
        self._blocks, self._simulated = scenario.blocks, start is not None
        self.state = State.start(tower, len(scenario.players), scenario.rules)
        self.poses = start.poses if start else poses_of(Arrangement.nominal(tower, scenario.blocks))
        self.rows = {position: row for row, (position, _) in enumerate(tower.items())}
        self.held: int | None = None
        self._tips: Tips = {}  # on the block in hand
        self._has_fingers = False
        self._blocks_moved = 0
        self._last_touch: _Touch | None = None

    def animate(self, entry: MoveRecord, motion: Motion, fall: Fall, *, live: bool = False) -> Clip:
        """The clip of a legal move. A `live` one is for the players, so its words tell no feel.

        `fall` is what to say if the move is the fall.
        """
        before, move, row = self.state, entry.move, self._follow(entry)
        snapshots = motion.snapshots if self._simulated else self._drawn(entry, row)
        self._has_fingers = self._has_fingers or any(one.fingers for one in snapshots)
        if move.kind == "fall" and snapshots and not self._has_fingers:
            snapshots = self._dodging(snapshots)
        start, *snapshots = facing_the_blocks(
            [Snapshot(0.0, self.poses, self._tips), *snapshots], size_of(self._blocks)
        )
        pace = None if move.kind == "fall" else _pace(entry, snapshots, live)._replace(row=row)
        falling = entry.margin_mm is None
        keys = paced(start, snapshots, pace, self._blocks.length_mm, falling=falling)
        words = move_in_words(entry, with_feel=not live, fall=fall).plain
        note = action_in_words(before, self.state) or ""
        if move.kind == "fall" and self._last_touch:  # the move that did it stays on show
            words, note = self._last_touch.words, f"{fall.what.capitalize()}!"
        elif entry.position or move.kind == "straighten":
            self._last_touch = _Touch(words, row, entry.position)
        rows = dict(self.rows)
        clip = Clip(entry, self.state, rows, self._blocks_moved, words, note, keys, motion.loads)
        self.poses = clip.end_poses(self.poses)
        self._tips = motion.snapshots[-1].fingers if motion.snapshots else self._tips
        return clip

    def collapse(self, failed_layer: int | None) -> dict[str, Any] | None:
        """What to mark once the tower has fallen: the last block touched, and the failed layer."""
        touch, outcome = self._last_touch, self.state.outcome
        if not (touch and outcome and outcome.ending == "collapse"):
            return None
        return {
            "row": touch.row,
            "position": touch.position and str(touch.position),
            "layer": failed_layer,
            "layer_rows": [row for at, row in self.rows.items() if at.layer == failed_layer],
        }

    def _follow(self, entry: MoveRecord) -> int | None:
        """Keep up with the rules and with which block is where. Returns the row that is handled."""
        kind, position = entry.move.kind, entry.position
        self.state = self.state.after(entry.move)
        if position is None:
            return None
        if kind == "place":
            assert self.held is not None
            self.rows[position], self.held = self.held, None
            self._blocks_moved += 1
            return self.rows[position]
        if kind == "probe":
            return self.rows[position]
        self.held = self.rows.pop(position)
        return self.held

    def _drawn(self, entry: MoveRecord, row: int | None) -> list[Snapshot]:
        kind, tower = entry.move.kind, self.state.tower
        if kind == "fall":
            return _drawn_fall(self.poses, self.rows, tower, self._blocks)
        if row is None or entry.position is None or kind == "probe":
            return []
        if kind == "pull":
            technique = entry.technique or Technique()
            return _drawn_pull(self.poses, row, entry.position, technique, self._blocks)
        return _drawn_placing(self.poses, row, tower, entry.position, self._blocks)

    def _dodging(self, snapshots: Sequence[Snapshot]) -> Sequence[Snapshot]:
        """A held block that is left out of the fall is drawn dodging what would go through it."""
        if self.held is None:
            return snapshots
        home = self.poses[self.held, :3]
        if np.abs(snapshots[-1].poses[self.held, :3] - home).max() > 2 * UNSEEN_MM:
            return snapshots
        x, y, _ = (snapshots[-1].poses - self.poses)[:, :3].mean(axis=0)
        aside = np.array([-y, x, 0.0]) / max(np.hypot(x, y), 1e-6)
        aside *= _DODGE_MM * (1 if aside @ (home + np.array([5, -5, 0])) >= 0 else -1)
        dodging = []
        for snapshot in snapshots:
            poses, share = snapshot.poses.copy(), (snapshot.time_s - snapshots[0].time_s) / _DODGE_S
            poses[self.held, :3] = home + aside * (1 - max(1 - share, 0) ** 2)
            dodging.append(snapshot._replace(poses=poses))
        return dodging


def _pace(entry: MoveRecord, snapshots: Sequence[Snapshot], live: bool) -> Pace:
    kind = "pull" if entry.gave_up else entry.move.kind
    if kind == "probe" and entry.margin_mm is None:
        return _WORK["pull"]
    if kind == "probe":
        return _OWN_PROBE if live and any(one.felt_n for one in snapshots) else _PROBE
    return _WORK.get(kind, _ANNOUNCEMENT)


# Drawn movement on a square tower, for a game that has no simulated movement to show. No fingers
# made these moves, so none are drawn.

_CLEAR_MM = 12.0
_TOPPLING_S = 4.0  # a tower on a knife edge is given so long to start falling


def _drawn_pull(
    poses: Floats, row: int, position: Position, technique: Technique, blocks: BlockSettings
) -> list[Snapshot]:
    out, face = poses[row].copy(), np.array([technique.direction, 0.0, 0.0])
    if technique.style in ("slide", "swing") and position.slot != 1:
        # The width axis of an odd layer points to slot c, and of an even layer to slot a.
        face = np.array([0.0, (position.slot - 1) * (1 if position.layer % 2 else -1), 0.0])
    out[:3] += rotated(out[3:], face * (size_of(blocks) + _CLEAR_MM))
    return _along(poses, row, [poses[row], out])


def _drawn_placing(
    poses: Floats, row: int, tower: Tower, position: Position, blocks: BlockSettings
) -> list[Snapshot]:
    """Up the side of the tower, over, and down. `tower` has the block in its new place."""
    end = square_pose(tower, position, blocks)
    beside, over = poses[row].copy(), end.copy()
    beside[2] = over[2] = end[2] + blocks.height_mm + _CLEAR_MM
    return _along(poses, row, [poses[row], beside, over, end])


def _drawn_fall(
    poses: Floats, rows: dict[Position, int], tower: Tower, blocks: BlockSettings
) -> list[Snapshot]:
    """Let PyBullet drop a square tower that cannot stand. One that can has no snapshots."""
    from stacko.physics.sim.frames import FrameSource
    from stacko.physics.sim.settling import tumble
    from stacko.physics.sim.stack import Stack
    from stacko.physics.sim.timestep import Solver

    square = Arrangement.nominal(tower, blocks)
    if margin_mm(square) > 0:
        return []
    stack, seen = Stack(square, Solver()), list[Snapshot]()
    frames = FrameSource(stack)
    frames.on_frame = lambda frame: seen.append(Snapshot.of(frame))
    with closing(stack.scene) as scene:
        while not stack.has_fallen() and scene.time_s < _TOPPLING_S:
            frames.run(scene.steps_in(0.1))
        tumble(stack, frames.run)
    replay = np.repeat(poses[None], len(seen), axis=0)
    replay[:, [rows[position] for position in square.positions]] = [one.poses for one in seen]
    return [one._replace(poses=now) for one, now in zip(seen, replay, strict=True)]


def _along(poses: Floats, row: int, corners: list[Floats]) -> list[Snapshot]:
    snapshots = []
    for start, end in pairwise(corners):
        for share in (0.16, 0.5, 0.84, 1.0):  # slow at both ends
            now = poses.copy()
            now[row] = blended(start, end, share)
            snapshots.append(Snapshot(0.0, now))
    return snapshots
