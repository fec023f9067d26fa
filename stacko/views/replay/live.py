"""Clips of a game as it is played, which are fit for the people at the table to see."""

from collections.abc import Collection, Sequence
from math import radians

import numpy as np

from stacko.array_types import Floats
from stacko.game import Game, MoveRecord
from stacko.game.falls import WHOLE, fall_of
from stacko.game.motion import Motion, Snapshot
from stacko.game.observation import EYE_DEG, EYE_MM
from stacko.game.recorder import Recorder
from stacko.physics.abilities import abilities
from stacko.views.replay.animator import Animator
from stacko.views.replay.clips import Clip
from stacko.views.replay.poses import gaps_mm, pads_mm, size_of


class LiveAnimator:
    """Call `catch_up` after every step of a new game.

    While the tower stands, a clip shows no more than an eye can see, and than the hand of a seat
    in `people` feels.
    """

    def __init__(self, game: Game, people: Collection[int]) -> None:
        self._game, self._people = game, people
        self._view: PlayerView | None = None
        simulated, start = abilities(game.scenario.physics).simulates, None
        self.recorder = Recorder(game, with_loads=simulated)
        if simulated:
            (true_start,) = self.recorder.motion.start.snapshots
            layers = [position.layer for position, _ in game.tower.items()]
            self._view = PlayerView(true_start, layers, game.scenario.blocks.height_mm)
            start = self._view.see(true_start)
        self.animator = Animator(game.tower, game.scenario, start)

    def catch_up(self) -> list[Clip]:
        moves = self.recorder.catch_up()
        fall = fall_of(self._game.record()) if moves and self._game.over else WHOLE
        return [
            self.animator.animate(entry, self._as_seen(entry, motion), fall, live=True)
            for entry, motion in moves
        ]

    def _as_seen(self, entry: MoveRecord, motion: Motion) -> Motion:
        view, snapshots, own = self._view, motion.snapshots, entry.seat in self._people
        if view is None or entry.margin_mm is None:
            return Motion(snapshots)
        if entry.move.kind == "place" and entry.position and self.animator.held is not None:
            view.placed(self.animator.held, entry.position.layer, snapshots[-1])
        if entry.move.kind == "probe" and entry.position and not own:
            row, blocks = self.animator.rows[entry.position], self._game.scenario.blocks
            snapshots = only_the_reach(snapshots, row, size_of(blocks))
        return Motion([view.see(snapshot, own_hand=own) for snapshot in snapshots])


# What a player may be shown. Exact poses would give away the heights of the blocks.

_QUATERNION_STEP = radians(EYE_DEG) / 2
_TOUCHING_MM, _RESTING_S = 3.0, 0.3


class PlayerView:
    """Sees as coarsely as an agent does, and puts each block at its layer's nominal height."""

    def __init__(self, start: Snapshot, layers: list[int], height_mm: float) -> None:
        self._height_mm = height_mm
        self._true_mm = start.poses[:, 2].copy()
        self._nominal_mm = (np.array(layers) - 0.5) * height_mm

    def placed(self, row: int, layer: int, at_rest: Snapshot) -> None:
        """A block has come to lie in a new layer."""
        self._true_mm[row] = at_rest.poses[row, 2]
        self._nominal_mm[row] = (layer - 0.5) * self._height_mm

    def see(self, snapshot: Snapshot, *, own_hand: bool = False) -> Snapshot:
        """A resistance is known only to the hand that feels it."""
        time_s, poses, fingers, felt_n = snapshot
        seen = _coarse(poses)
        seen[:, 2] = self._nominal_mm + _rounded(poses[:, 2] - self._true_mm)
        tips = np.array(list(fingers.values())).reshape(-1, 10)
        # A fingertip's height is seen against the nearest block, and tells no more than that does.
        nearest = np.linalg.norm(tips[:, None, :3] - poses[:, :3], axis=2).argmin(axis=1)
        heights = seen[nearest, 2] + _rounded(tips[:, 2] - poses[nearest, 2])
        tips[:, :7] = _coarse(tips[:, :7])
        tips[:, 2] = heights
        return Snapshot(time_s, seen, dict(zip(fingers, tips, strict=True)), felt_n * own_hand)


def only_the_reach(probe: Sequence[Snapshot], row: int, size_mm: Floats) -> list[Snapshot]:
    """Another's probe. How far the block or the fingers then go would tell what was felt.

    So the fingers come as far as the block, rest there, and leave as they came.
    """
    reach = []
    for snapshot in probe:
        reach.append(snapshot._replace(poses=probe[0].poses, felt_n=0.0))
        tips = np.array(list(snapshot.fingers.values())).reshape(-1, 10)
        if (gaps_mm(pads_mm(tips), snapshot.poses[row], size_mm) < _TOUCHING_MM).any():
            break
    else:
        return [probe[-1]]
    turn_s = 2 * reach[-1].time_s + _RESTING_S
    back = [one._replace(time_s=turn_s - one.time_s) for one in reversed(reach)]
    return [*reach, *back, probe[-1]._replace(time_s=back[-1].time_s)]


def _rounded(lengths_mm: Floats) -> Floats:
    return np.round(lengths_mm / EYE_MM) * EYE_MM


def _coarse(poses: Floats) -> Floats:
    quaternions = np.round(poses[:, 3:] / _QUATERNION_STEP)
    quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
    return np.hstack([_rounded(poses[:, :3]), quaternions])
