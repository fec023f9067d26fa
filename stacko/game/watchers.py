"""Those who watch a game, and the names of the blocks in the frames that they are given."""

from collections.abc import Iterable
from typing import Any

from stacko.game.record import MoveRecord
from stacko.physics.engine import Frame, OnFrame
from stacko.rules import Position, Tower


class Watchers:
    """`log` is the game's own list, from which the blocks' positions follow."""

    def __init__(self, start: Tower, log: list[MoveRecord]) -> None:
        self.on_frame: OnFrame | None = None
        self.others: list[OnFrame] = []
        self.placing: Position | None = None  # where the block in hand is going in this move
        self._start, self._log = start, log
        self._positions: list[Position | None] = []
        self._followed = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"on_frame": None, "others": []}

    def __call__(self, frame: Frame) -> None:
        named = self.named(frame)
        for watcher in (self.on_frame, *self.others):
            if watcher is not None:
                watcher(named)

    @property
    def present(self) -> bool:
        return self.on_frame is not None or bool(self.others)

    def named(self, frame: Frame) -> Frame:
        frame.blocks = tuple(block for _, block in self._start.items())
        frame.positions = tuple(at or self.placing for at in self._caught_up())
        return frame

    def _caught_up(self) -> list[Position | None]:
        self._positions = self._positions or positions_after(self._start, ())
        _follow(self._positions, self._log[self._followed :])
        self._followed = len(self._log)
        return self._positions


def positions_after(start: Tower, log: Iterable[MoveRecord]) -> list[Position | None]:
    """Where each block of the starting tower has got to. The one in hand is nowhere."""
    positions: list[Position | None] = [at for at, _ in start.items()]
    _follow(positions, log)
    return positions


def _follow(positions: list[Position | None], log: Iterable[MoveRecord]) -> None:
    for entry in log:
        if entry.move.kind == "pull":
            positions[positions.index(entry.position)] = None
        elif entry.move.kind == "place":
            positions[positions.index(None)] = entry.position
