"""Turns each move of a game into a clip."""

from collections.abc import Collection, Sequence

import numpy as np

from stacko.array_types import Floats
from stacko.game import Game, MoveRecord, Scenario
from stacko.physics import Frame, Technique
from stacko.physics.abilities import abilities
from stacko.rules import State, Tower
from stacko.stability.arrangement import Arrangement
from stacko.views.move_words import action_in_words, move_in_words
from stacko.views.replay import drawn_moves
from stacko.views.replay.clips import Clip
from stacko.views.replay.hands import Hand, gripped_face, on_block, on_side
from stacko.views.replay.pacing import Pace, paced
from stacko.views.replay.player_view import PlayerView
from stacko.views.replay.poses import poses_of, size_of

_WORK_S = {"probe": 0.15, "pull": 0.6, "place": 1.0, "straighten": 1.0, "fall": 0.5}
_ANNOUNCEMENT_S = 0.9
_DODGE_MM = 140.0


class Animator:
    """Follows a game from its start. Rows are those of `Frame`."""

    def __init__(self, tower: Tower, scenario: Scenario, start: Frame | None = None) -> None:
        self._blocks = scenario.blocks
        self.state = State.start(tower, len(scenario.players), scenario.rules)
        self.poses = poses_of(start or Arrangement.nominal(tower, scenario.blocks))
        self.rows = {position: row for row, (position, _) in enumerate(tower.items())}
        self.held: int | None = None
        self._face: Floats = np.eye(3)[0]
        self._holding = False  # a block that slips out as the tower falls is not held
        self._blocks_moved = 0

    def animate(
        self, entry: MoveRecord, frames: Sequence[Frame] | None = None, *, with_feel: bool = True
    ) -> Clip:
        """The clip of a legal move. Without `frames`, it is drawn on a square tower."""
        before, move, row = self.state, entry.move, self._follow(entry)
        frames = self._drawn(entry, row) if frames is None else frames
        if move.kind == "fall" and self._holding and frames:
            frames = self._dodging(frames)
        falling = entry.margin_mm is None
        pace = Pace(_WORK_S.get(move.kind, _ANNOUNCEMENT_S), row, not self._holding, falling)
        if move.kind == "fall":
            pace = pace._replace(row=None, work_s=0.01 if frames else _ANNOUNCEMENT_S)
        start = Frame(0.0, self.poses[:, :3], self.poses[:, 3:], ())
        if self._holding and not frames:
            frames = [start._replace(hands_mm=((0.0, 0.0, 0.0),))]
        keys = paced(
            start, frames, lambda at: self._hands(entry, row, at), pace, self._blocks.length_mm
        )
        clip = Clip(
            entry,
            self.state,
            self._blocks_moved,
            move_in_words(entry, with_feel=with_feel).plain,
            action_in_words(before, self.state) or "",
            keys,
        )
        self.poses = clip.end_poses(self.poses)
        self._holding = self.held is not None and bool(keys[-1].hands)
        return clip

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

    def _drawn(self, entry: MoveRecord, row: int | None) -> list[Frame]:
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

    def _dodging(self, frames: Sequence[Frame]) -> list[Frame]:
        """A held block is not simulated, so it is drawn dodging what would go through it."""
        assert self.held is not None
        home = self.poses[self.held, :3]
        x, y, _ = (frames[-1].centres_mm - self.poses[:, :3]).mean(axis=0)
        aside = np.array([-y, x, 0.0]) / max(np.hypot(x, y), 1e-6)
        aside *= _DODGE_MM * (1 if aside @ (home + np.array([5, -5, 0])) >= 0 else -1)
        dodging = []
        for count, frame in enumerate(frames, start=1):
            centres = frame.centres_mm.copy()
            centres[self.held] = home + aside * (1 - max(1 - count / 20, 0) ** 2)
            dodging.append(frame._replace(centres_mm=centres, hands_mm=((0.0, 0.0, 0.0),)))
        return dodging

    def _hands(self, entry: MoveRecord, row: int | None, frame: Frame) -> tuple[Hand, ...]:
        move, blocks = entry.move, self._blocks
        if move.kind == "straighten":
            height_mm = frame.hands_mm[0][2] if frame.hands_mm else blocks.height_mm
            sides = (0, 1) if move.two_handed else (0,)
            return tuple(on_side(axis, height_mm, blocks.length_mm) for axis in sides)
        if row is None:
            return ()
        pose = np.concatenate([frame.centres_mm[row], frame.quaternions[row]])
        pointing = move.kind == "probe" and not entry.gave_up
        hand = on_block("point" if pointing else "pinch", pose, self._face, size_of(blocks))
        if not (move.two_handed and entry.position):
            return (hand,)
        free_side = int(abs(hand.outwards[0]) > abs(hand.outwards[1]))
        above_mm = (entry.position.layer + 0.5) * blocks.height_mm
        return hand, on_side(free_side, above_mm, blocks.length_mm)


class LiveAnimator:
    """Animates a new game as it is played. Call `catch_up` after every step.

    With `players`, the clips are fit for the people in those seats: they tell nobody's feel, and
    while the tower stands they show no more than an eye can see.
    """

    def __init__(self, game: Game, *, players: Collection[int] | None = None) -> None:
        self._game, self._players = game, players
        self._simulated = abilities(game.scenario.physics).simulates
        self._frames: list[Frame] = []
        self._player_view: PlayerView | None = None
        self._animated = 0
        start = game.frame()
        if self._simulated:
            game.on_frame = self._frames.append
            if players is not None:
                layers = [position.layer for position, _ in game.tower.items()]
                self._player_view = PlayerView(start, layers, game.scenario.blocks.height_mm)
                start = self._player_view.see(start)
        self.animator = Animator(game.tower, game.scenario, start)

    def catch_up(self) -> list[Clip]:
        entries, self._animated = self._game.log[self._animated :], len(self._game.log)
        with_feel = self._players is None
        return [
            self.animator.animate(one, self._frames_of(one), with_feel=with_feel) for one in entries
        ]

    def _frames_of(self, entry: MoveRecord) -> list[Frame] | None:
        if not self._simulated:
            return None
        if entry.move.kind == "fall":
            self._game.play_out()
        elif entry.technique is None:
            return []
        frames = [*self._frames, self._game.frame()]
        self._frames.clear()
        if self._player_view is None or entry.margin_mm is None:
            return frames
        if entry.move.kind == "place" and entry.position and self.animator.held is not None:
            self._player_view.placed(self.animator.held, entry.position.layer, frames[-1])
        if entry.move.kind == "probe" and entry.seat not in (self._players or ()):
            frames = frames[-1:]  # how far the block gave would tell what the prober felt
        return [self._player_view.see(frame) for frame in frames]
