"""Frames for whoever watches a game. Nothing here changes what happens."""

from math import ceil, cos, pi
from typing import Any, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.engine import FRAMES_PER_S, Frame, OnFrame, Point
from stacko.physics.sim.geometry import axes, face_gaps
from stacko.physics.sim.scene import Tip
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM

_CARRYING = 450 * MM  # assumed: a second, on average
_CARRY_CLEARANCE = 25 * MM
_DRAWING_BACK = 250 * MM  # assumed: a second
_DODGES = 50
_NONE = np.empty((0, 7))


def _shifted(poses: Floats, way: Floats) -> Floats:
    moved = poses.copy()
    moved[:, :3] += way
    return moved


class _Glide(NamedTuple):
    """Things that go straight from one place to another, clear of the tower."""

    since_s: float
    until_s: float
    start: Floats
    way: Floats
    blocks: list[int] | None = None  # if each is placed from the centre of one of these

    def poses(self, time_s: float) -> Floats:
        share = min(max((time_s - self.since_s) / (self.until_s - self.since_s), 0.0), 1.0)
        return _shifted(self.start, self.way * share)


class FrameSource:
    """Its clock also counts the time in which a hand is clear of a tower at rest."""

    def __init__(self, stack: Stack) -> None:
        self.on_frame: OnFrame | None = None
        self.tip_size: Floats = np.zeros(3)
        self.hands: list[list[Tip]] = []  # the fingertips of each that is at the tower
        self.felt_n = self.carried_s = 0.0
        self.holding = True  # whether the block in hand, if any, has not been dropped
        self._stack = stack
        self._last_sent_s = 0.0
        self._waiting: list[Frame] | None = None
        self._glides: list[_Glide] = []
        self._drawing_back: _Glide | None = None  # the block, and then its fingertips
        self._laid_down: _Glide | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"on_frame": None}

    @property
    def time_s(self) -> float:
        return self._stack.scene.time_s + self.carried_s

    def hold_back(self) -> None:
        """Begin a move. It may yet be made again, so its frames wait for `release`."""
        self._waiting, self._glides, self._drawing_back, self._laid_down = [], [], None, None
        self.hands, self.felt_n, self._last_sent_s = [], 0.0, self._stack.scene.time_s

    def release(self) -> None:
        waiting, self._waiting = self._waiting or [], None
        for frame in waiting:
            self._send(frame)

    def _send(self, frame: Frame) -> None:
        if self._waiting is not None:
            self._waiting.append(frame)
        elif self.on_frame:
            self.on_frame(frame)

    def frame(self, carried: Floats | None = None) -> Frame:
        stack, scene, time_s = self._stack, self._stack.scene, self.time_s
        poses, block = scene.poses().copy(), stack.in_hand
        hands = [scene.tip_poses(tips) for tips in self.hands]
        away = [
            _shifted(glide.poses(time_s), poses[glide.blocks, :3] if glide.blocks else np.zeros(3))
            for glide in self._glides
            if time_s < glide.until_s + 1e-9
        ]
        if block is not None and self._drawing_back:
            drawn = self._dodging(self._drawing_back, block)
            poses[block], away = drawn[0], [drawn[1:], *away]
        elif block is not None and self.holding and (carried is not None or stack.held_away):
            poses[block] = poses[block] if carried is None else carried
            away = [self._pinching(poses[block], scene.sizes[block]), *away]
        touches: list[Point] = [
            tuple((tips[:, :3].sum(axis=0) / (MM * len(tips))).tolist()) for tips in hands
        ]
        frame = Frame(time_s, poses[:, :3] / MM, poses[:, 3:], tuple(touches))
        fingers = np.concatenate([_NONE, *hands, *away])
        frame.fingers_mm, frame.finger_quaternions = fingers[:, :3] / MM, fingers[:, 3:]
        frame.finger_size_mm, frame.felt_n = tuple((self.tip_size / MM).tolist()), self.felt_n
        return frame

    def _dodging(self, glide: _Glide, block: int) -> Floats:
        """The hand hurries on with its block if one of the tower's comes its way."""
        stack, scene = self._stack, self._stack.scene
        rows = [block, *stack.blocks_in(1)]
        poses, sizes = scene.poses()[rows], scene.sizes[rows]
        for time_s in np.linspace(self.time_s, max(glide.until_s, self.time_s), _DODGES):
            drawn = glide.poses(time_s)
            poses[0] = drawn[0]
            if face_gaps(poses, sizes, 0, slice(1, None)).min(initial=0) >= 0:
                break
        return drawn

    def _pinching(self, pose: Floats, size: Floats) -> Floats:
        out = np.array(axes(pose[3:].tolist())[0]) * (size[0] + self.tip_size[0]) / 2
        return _shifted(np.array([pose, pose]), np.array([-out, out]))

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

    def skip(self, seconds: float) -> None:
        """Let time pass in which no block of the tower moves."""
        start_s, count = self.carried_s, max(round(seconds * FRAMES_PER_S), 0)
        for index in range(1, count + 1) if self.on_frame else ():
            self.carried_s = start_s + index / FRAMES_PER_S
            self._send(self.frame())
        self.carried_s = start_s + count / FRAMES_PER_S

    def show_gliding(
        self, poses: Floats, ways: Floats, seconds: float, *, towards: list[int] | None = None
    ) -> None:
        """Fingertips that go so far out from these poses, or come to them, each towards a block."""
        # Those that have come in are shown from the scene, from the moment that they arrive.
        since_s, until_s = self.time_s, self.time_s + seconds
        if towards:
            start = _shifted(poses, ways - self._stack.centres()[towards])
            self._glides.append(_Glide(since_s, until_s, start, -ways, towards))
        else:
            self._glides.append(_Glide(since_s, until_s, poses, ways))

    def draw_back(self, tips: list[Tip], most_speed: float) -> None:
        """The block has come clear. The hand takes it out of the way of anything that may fall."""
        stack, scene = self._stack, self._stack.scene
        start = np.array([np.hstack(scene.pose(stack.in_hand or 0))])
        way = stack.held_pose()[:3] - start[:, :3]
        seconds = max(float(np.linalg.norm(way)), MM) / min(most_speed, _DRAWING_BACK)
        held = (
            scene.tip_poses(tips) if tips else self._pinching(start[0], scene.sizes[stack.in_hand])
        )
        start = np.vstack([start, held])
        self._drawing_back = _Glide(self.time_s, self.time_s + seconds, start, way)

    def still_to_go(self) -> Floats | None:
        """From where the block in hand is shown to where it will wait, if it is on its way."""
        glide, block = self._drawing_back, self._stack.in_hand
        if glide is None or block is None:
            return None
        return np.asarray(self._stack.centres()[block] - glide.poses(self.time_s)[0, :3])

    def lay_down(self) -> None:
        """Show the block in hand being put on the table, where it waits. Nothing else may move."""
        block = self._stack.in_hand
        if block is not None and not self._laid_down:
            self.finish(at_once=False)
            self._laid_down = self._glide_with(block, upwards=False)
            self._drawing_back = self._laid_down._replace(start=self._laid_down.start[:1])

    def pick_up(self) -> None:
        block, laid_down, self._laid_down = self._stack.in_hand, self._laid_down, None
        if block is not None and laid_down:
            self.skip(max(glide.until_s for glide in (laid_down, *self._glides)) - self.time_s)
            self._glide_with(block, upwards=True)

    def _glide_with(self, block: int, *, upwards: bool) -> _Glide:
        pose, size = self._stack.scene.poses()[block], self._stack.scene.sizes[block]
        down = np.array([[0.0, 0.0, size[2] / 2 - pose[2]]])
        start = np.vstack([pose, self._pinching(pose, size)])
        if upwards:
            start, down = _shifted(start, down), -down
        seconds = max(abs(float(down[0, 2])), MM) / _CARRYING
        self._drawing_back = glide = _Glide(self.time_s, self.time_s + seconds, start, down)
        self.skip(seconds)
        return glide

    def finish(self, *, at_once: bool) -> None:
        """Wait for the hand to be out of the way, unless the tower is falling."""
        glides = [*self._glides, *filter(None, [self._drawing_back])]
        if not at_once:
            self.skip(max((glide.until_s for glide in glides), default=0.0) - self.time_s)
        self._glides, self._drawing_back, self.holding = [], None, not at_once

    def show_carry(self, block: int, start: Floats) -> None:
        """The held block goes up the side of the tower, and over to where it now is."""
        start_s, corners = self.carried_s, self._corners(start, self._stack.scene.poses()[block])
        legs = np.linalg.norm(np.diff(corners[:, :3], axis=0), axis=1) + MM
        count = ceil(legs.sum() / _CARRYING * FRAMES_PER_S)
        reached = np.concatenate([[0], legs.cumsum() / legs.sum()])
        for index in range(1, count + 1) if self.on_frame else ():
            share = (1 - cos(pi * index / count)) / 2  # slow at both ends
            pose = np.array([np.interp(share, reached, column) for column in corners.T])
            pose[3:] /= np.linalg.norm(pose[3:])
            self.carried_s = start_s + index / FRAMES_PER_S
            self._send(self.frame(pose))
        self.carried_s = start_s + count / FRAMES_PER_S

    def _corners(self, start: Floats, end: Floats) -> Floats:
        over = end[2] + _CARRY_CLEARANCE
        turn = end[3:] * (1 if start[3:] @ end[3:] >= 0 else -1)
        return np.array(
            [start, [*start[:2], over, *start[3:]], [*end[:2], over, *turn], [*end[:3], *turn]]
        )
