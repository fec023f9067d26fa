"""Frames for whoever watches a game. Nothing here changes what happens."""

from typing import Any

import numpy as np

from stacko.array_types import Floats
from stacko.physics.engine import FRAMES_PER_S, Frame, OnFrame, Point
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM

_CARRY_S = 0.6
_DRAWING_BACK = 250 * MM  # assumed: a second
_CARRY_CLEARANCE = 25 * MM


class FrameSource:
    """Its clock also counts the time spent carrying a block, which is not simulated."""

    def __init__(self, stack: Stack) -> None:
        self.on_frame: OnFrame | None = None
        self.touched: list[list[int]] = []  # for each hand, the blocks that it is on
        self.felt_n = self.carried_s = 0.0
        self._stack = stack
        self._last_sent_s = 0.0
        self._waiting: list[Frame] | None = None
        self._drawn_back: tuple[float, float, Floats] | None = None  # from, until, and whence

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"on_frame": None}

    @property
    def time_s(self) -> float:
        return self._stack.scene.time_s + self.carried_s

    def hold_back(self) -> None:
        """Begin a move. It may yet be made again, so its frames wait for `release`."""
        self._waiting, self._drawn_back = [], None
        self.touched, self.felt_n, self._last_sent_s = [], 0.0, self._stack.scene.time_s

    def release(self) -> None:
        waiting, self._waiting = self._waiting or [], None
        for frame in waiting:
            self._send(frame)

    def _send(self, frame: Frame) -> None:
        if self._waiting is not None:
            self._waiting.append(frame)
        elif self.on_frame:
            self.on_frame(frame)

    def frame(self, shown: tuple[int, Floats] | None = None) -> Frame:
        poses, block = self._stack.scene.poses().copy(), self._stack.in_hand
        touched = self.touched
        if shown:
            poses[shown[0]], touched = shown[1], [[shown[0]]]
        elif block is not None and self._drawn_back:
            since_s, until_s, start = self._drawn_back
            share = min((self.time_s - since_s) / (until_s - since_s), 1.0)
            poses[block], touched = start + share * (poses[block] - start), [[block]]
        centres = poses[:, :3] / MM
        hands: list[Point] = [tuple(centres[blocks].mean(axis=0).tolist()) for blocks in touched]
        frame = Frame(self.time_s, centres, poses[:, 3:], tuple(hands))
        frame.felt_n = self.felt_n
        return frame

    def send_if_due(self) -> None:
        time_s = self._stack.scene.time_s
        if self.on_frame and (time_s - self._last_sent_s) * FRAMES_PER_S > 0.999:
            self._last_sent_s = time_s
            self._send(self.frame())

    def run(self, steps: int) -> None:
        """Advance the scene with no hand on it."""
        scene = self._stack.scene
        chunk = scene.steps_in(0.5 / FRAMES_PER_S) if self.on_frame else steps
        for done in range(0, steps, chunk):
            scene.run(min(chunk, steps - done))
            self.send_if_due()

    def draw_back(self, block: int, most_speed: float) -> None:
        """A block has come clear. The hand takes it out of the way of anything that may fall."""
        start = self._stack.scene.poses()[block].copy()
        way = max(float(np.linalg.norm(self._stack.held_pose() - start)), MM)
        self._drawn_back = self.time_s, self.time_s + way / min(most_speed, _DRAWING_BACK), start

    def finish_drawing_back(self, *, at_once: bool) -> None:
        while not at_once and self._drawn_back and self.time_s < self._drawn_back[1]:
            self.carried_s += 1 / FRAMES_PER_S
            if self.on_frame:
                self._send(self.frame())
        self._drawn_back = None

    def show_carry(self, block: int, start: Floats) -> None:
        """The held block goes up the side of the tower, and over to where it now is."""
        start_s, end = self.carried_s, self._stack.scene.poses()[block]
        if self.on_frame:
            count = round(_CARRY_S * FRAMES_PER_S)
            for index, pose in enumerate(self._carry_path(start, end, count), start=1):
                self.carried_s = start_s + _CARRY_S * index / count
                self._send(self.frame((block, pose)))
        self.carried_s = start_s + _CARRY_S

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
