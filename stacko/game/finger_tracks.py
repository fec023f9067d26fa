"""Which fingertip is which. A frame lists them in an order that changes as they come and go."""

from itertools import count

import numpy as np

from stacko.array_types import Floats
from stacko.game.motion import Tips
from stacko.physics.engine import Frame
from stacko.physics.sim.boxes import frames_of

_CREEP_MM = 4.0  # no two fingertips are this near, so one that has gone no farther is the same
_STRIDE_MM = 12.0  # the farthest that one goes between two frames, unless a block goes too
_LEAST_AGREEMENT = 0.8  # the cosine of the turn between two frames


class FingerTracks:
    """Gives each fingertip a number of its own, from when it comes until it goes."""

    def __init__(self) -> None:
        self._unused = count()
        self._numbers: list[int] = []
        self._tips = np.empty((0, 10))
        self._blocks_mm: Floats | float = 0.0

    def follow(self, frame: Frame) -> Tips:
        """Call it with every frame, in order."""
        tips = np.empty((len(frame.fingers_mm), 10))
        tips[:, :3], tips[:, 3:7] = frame.fingers_mm, frame.finger_quaternions
        tips[:, 7:] = frame.finger_size_mm
        same_count = len(tips) == len(self._tips)
        if not same_count or np.abs(tips - self._tips).max(initial=0) > _CREEP_MM:
            carried_mm = np.linalg.norm(frame.centres_mm - self._blocks_mm, axis=1).max()
            self._numbers = self._matched(tips, _STRIDE_MM + carried_mm)
        self._tips, self._blocks_mm = tips, frame.centres_mm
        return dict(zip(self._numbers, tips, strict=True))

    def _matched(self, tips: Floats, within_mm: float) -> list[int]:
        """The nearest pairs first, of those that face the same way."""
        apart = np.linalg.norm(tips[:, None, :3] - self._tips[:, :3], axis=2)
        normals, earlier = (frames_of(each[:, :7])[:, 0] for each in (tips, self._tips))
        alike = (apart < within_mm) & (np.abs(normals @ earlier.T) > _LEAST_AGREEMENT)
        known: dict[int, int] = {}
        for new, old in np.argwhere(alike)[apart[alike].argsort()].tolist():
            if self._numbers[old] not in known.values():
                known.setdefault(new, self._numbers[old])
        return [known[new] if new in known else next(self._unused) for new in range(len(tips))]
