"""Clips of a game as it is played, which are fit for the people at the table to see."""

from collections.abc import Collection

from stacko.game import Game, MoveRecord
from stacko.game.falls import WHOLE, fall_of
from stacko.game.motion import Motion
from stacko.game.recorder import Recorder
from stacko.physics.abilities import abilities
from stacko.views.replay.animator import Animator
from stacko.views.replay.clips import Clip
from stacko.views.replay.player_view import PlayerView, only_the_reach
from stacko.views.replay.poses import size_of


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
