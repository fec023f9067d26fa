"""Turns each move of a game into a clip."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.game import MoveRecord, Scenario
from stacko.game.falls import Fall
from stacko.game.motion import Motion, Snapshot
from stacko.physics import Technique
from stacko.rules import Position, State, Tower
from stacko.stability.arrangement import Arrangement
from stacko.views.move_words import action_in_words, move_in_words
from stacko.views.replay import drawn_moves
from stacko.views.replay.clips import Clip
from stacko.views.replay.hands import Hand, gripped_face, on_block, on_side
from stacko.views.replay.pacing import Pace, paced
from stacko.views.replay.poses import poses_of, size_of

# The least and the most seconds for which each kind of work is shown.
_WORK_S = {"pull": (0.6, 5.0), "place": (1.0, 3.0), "straighten": (1.0, 3.0)}
_PROBE_S = (0.15, 0.15)  # there are several to a turn, and little to see
_OWN_PROBE_S = (0.7, 2.0)  # time to watch the resistance
_ANNOUNCEMENT_S = (0.9, 0.9)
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
        self._face: Floats = np.eye(3)[0]
        self._holding = False  # a block that slips out as the tower falls is not held
        self._blocks_moved = 0
        self._last_touch: _Touch | None = None

    def animate(self, entry: MoveRecord, motion: Motion, fall: Fall, *, live: bool = False) -> Clip:
        """The clip of a legal move. A `live` one is for the players, so its words tell no feel.

        `fall` is what to say if the move is the fall.
        """
        before, move, row = self.state, entry.move, self._follow(entry)
        snapshots = motion.snapshots if self._simulated else self._drawn(entry, row)
        if move.kind == "fall" and self._holding and snapshots:
            snapshots = self._dodging(snapshots)
        start = Snapshot(0.0, self.poses, 0.0 if self._holding else None)
        if self._holding and not snapshots:
            snapshots = [start]
        seconds = _seconds(entry, snapshots, live)
        falling = entry.margin_mm is None
        pace = Pace(*seconds, None if move.kind == "fall" else row, not self._holding, falling)
        keys = paced(
            start, snapshots, lambda at: self._hands(entry, row, at), pace, self._blocks.length_mm
        )
        words = move_in_words(entry, with_feel=not live, fall=fall).plain
        note = action_in_words(before, self.state) or ""
        if move.kind == "fall" and self._last_touch:  # the move that did it stays on show
            words, note = self._last_touch.words, f"{fall.what.capitalize()}!"
        elif entry.position or move.kind == "straighten":
            self._last_touch = _Touch(words, row, entry.position)
        clip = Clip(entry, self.state, self._blocks_moved, words, note, keys, motion.loads)
        self.poses = clip.end_poses(self.poses)
        self._holding = self.held is not None and bool(keys[-1].hands)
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
            return self.held if self._holding else None
        if kind == "place":
            assert self.held is not None
            self.rows[position], self.held = self.held, None
            self._blocks_moved += 1
            return self.rows[position]
        pulled = kind == "pull" or entry.gave_up
        self._face = gripped_face(position, entry.technique or Technique(), pulled=pulled)
        if kind == "probe":
            return self.rows[position]
        self.held = self.rows.pop(position)
        return self.held

    def _drawn(self, entry: MoveRecord, row: int | None) -> list[Snapshot]:
        kind, tower = entry.move.kind, self.state.tower
        if kind == "fall":
            return drawn_moves.tumble(self.poses, self.rows, tower, self._blocks)
        if kind == "straighten":
            return drawn_moves.straighten(self.poses, tower, self._blocks)
        if row is None or entry.position is None or kind == "probe":
            return []
        if kind == "pull":
            return drawn_moves.pull(self.poses, row, self._face, self._blocks)
        return drawn_moves.place(self.poses, row, tower, entry.position, self._blocks)

    def _dodging(self, snapshots: Sequence[Snapshot]) -> list[Snapshot]:
        """A held block is not simulated, so it is drawn dodging what would go through it."""
        assert self.held is not None
        home = self.poses[self.held, :3]
        x, y, _ = (snapshots[-1].poses - self.poses)[:, :3].mean(axis=0)
        aside = np.array([-y, x, 0.0]) / max(np.hypot(x, y), 1e-6)
        aside *= _DODGE_MM * (1 if aside @ (home + np.array([5, -5, 0])) >= 0 else -1)
        dodging = []
        for snapshot in snapshots:
            poses, share = snapshot.poses.copy(), (snapshot.time_s - snapshots[0].time_s) / _DODGE_S
            poses[self.held, :3] = home + aside * (1 - max(1 - share, 0) ** 2)
            dodging.append(snapshot._replace(poses=poses, hand_mm=0.0))
        return dodging

    def _hands(self, entry: MoveRecord, row: int | None, snapshot: Snapshot) -> tuple[Hand, ...]:
        move, blocks = entry.move, self._blocks
        if move.kind == "straighten":
            height_mm = snapshot.hand_mm or blocks.height_mm
            sides = (0, 1) if move.two_handed else (0,)
            return tuple(on_side(axis, height_mm, blocks.length_mm) for axis in sides)
        if row is None:
            return ()
        pose = snapshot.poses[row]
        pointing = move.kind == "probe" and not entry.gave_up
        hand = on_block("point" if pointing else "pinch", pose, self._face, size_of(blocks))
        if not (move.two_handed and entry.position):
            return (hand,)
        free_side = int(abs(hand.outwards[0]) > abs(hand.outwards[1]))
        steadied = entry.position.layer + (-1 if move.kind == "place" else 1)
        return hand, on_side(free_side, (steadied - 0.5) * blocks.height_mm, blocks.length_mm)


def _seconds(entry: MoveRecord, snapshots: Sequence[Snapshot], live: bool) -> tuple[float, float]:
    kind = "pull" if entry.gave_up else entry.move.kind
    if kind == "fall" and snapshots:
        return 0.01, 0.01  # no hand works
    if kind == "probe" and entry.margin_mm is None:
        return _WORK_S["pull"]
    if kind == "probe":
        return _OWN_PROBE_S if live and any(one.felt_n for one in snapshots) else _PROBE_S
    return _WORK_S.get(kind, _ANNOUNCEMENT_S)
