"""Frames for whoever watches a game. Nothing here changes what happens."""

from typing import Any

import numpy as np

from stacko.array_types import Floats
from stacko.physics.engine import FRAMES_PER_S, Frame, OnFrame, Point
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM

_CARRY_S = 0.6
_CARRY_CLEARANCE = 25 * MM


class FrameSource:
    """Its clock also counts the time spent carrying a block, which is not simulated."""

    def __init__(self, stack: Stack) -> None:
        self.on_frame: OnFrame | None = None
        self.touched: list[list[int]] = []  # for each hand, the blocks that it is on
        self.held: tuple[int, Floats] | None = None  # a block clear of the tower, and its pose
        self.felt_n = 0.0
        self._stack = stack
        self._carried_s = 0.0
        self._last_sent_s = 0.0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"on_frame": None}

    @property
    def time_s(self) -> float:
        return self._stack.scene.time_s + self._carried_s

    def frame(self) -> Frame:
        poses = self._stack.scene.poses().copy()
        touched = self.touched
        if self.held:
            block, poses[block] = self.held[0], self.held[1]
            touched = [[block]]
        centres = poses[:, :3] / MM
        hands: list[Point] = [tuple(centres[blocks].mean(axis=0).tolist()) for blocks in touched]
        frame = Frame(self.time_s, centres, poses[:, 3:], tuple(hands))
        frame.felt_n = self.felt_n
        return frame

    def send_if_due(self) -> None:
        time_s = self._stack.scene.time_s
        if self.on_frame and (time_s - self._last_sent_s) * FRAMES_PER_S > 0.999:
            self._last_sent_s = time_s
            self.on_frame(self.frame())

    def run(self, steps: int) -> None:
        """Advance the scene with no hand on it."""
        scene = self._stack.scene
        chunk = scene.steps_in(0.5 / FRAMES_PER_S) if self.on_frame else steps
        for done in range(0, steps, chunk):
            scene.run(min(chunk, steps - done))
            self.send_if_due()

    def show_carry(self, block: int, end: Floats) -> None:
        """The held block goes outwards, up the side of the tower, and over to its place."""
        start_s = self._carried_s
        if self.on_frame and self.held:
            start = self.held[1]
            count = round(_CARRY_S * FRAMES_PER_S)
            for index, pose in enumerate(self._carry_path(start, end, count), start=1):
                self.held, self._carried_s = (block, pose), start_s + _CARRY_S * index / count
                self.on_frame(self.frame())
        self.held, self._carried_s = None, start_s + _CARRY_S

    def _carry_path(self, start: Floats, end: Floats, count: int) -> Floats:
        away = start[:2] - end[:2]
        reach = self._stack.settings.length_mm * MM + _CARRY_CLEARANCE
        outside = end[:2] + away * max(1.0, reach / max(float(np.hypot(*away)), MM))
        over = end[2] + _CARRY_CLEARANCE
        turn = end[3:] * (1 if start[3:] @ end[3:] >= 0 else -1)
        corners = np.array(
            [
                start,
                [*outside, *start[2:]],
                [*outside, over, *start[3:]],
                [*end[:2], over, *turn],
                [*end[:3], *turn],
            ]
        )
        shares = np.arange(1, count + 1) / count
        path = np.column_stack(
            [np.interp(shares, (0, 0.15, 0.55, 0.8, 1), column) for column in corners.T]
        )
        path[:, 3:] /= np.linalg.norm(path[:, 3:], axis=1, keepdims=True)
        return path
