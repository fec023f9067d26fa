"""What a player may be shown. Exact poses would give away the heights of the blocks."""

from math import radians

import numpy as np

from stacko.game.observation import EYE_DEG, EYE_MM
from stacko.physics import Frame

_QUATERNION_STEP = radians(EYE_DEG) / 2


class PlayerView:
    """Sees as coarsely as an agent does, and puts each block at its layer's nominal height."""

    def __init__(self, start: Frame, layers: list[int], height_mm: float) -> None:
        self._height_mm = height_mm
        self._true_mm = start.centres_mm[:, 2].copy()
        self._nominal_mm = (np.array(layers) - 0.5) * height_mm

    def placed(self, row: int, layer: int, at_rest: Frame) -> None:
        """A block has come to lie in a new layer."""
        self._true_mm[row] = at_rest.centres_mm[row, 2]
        self._nominal_mm[row] = (layer - 0.5) * self._height_mm

    def see(self, frame: Frame) -> Frame:
        centres = np.round(frame.centres_mm / EYE_MM) * EYE_MM
        rise = np.round((frame.centres_mm[:, 2] - self._true_mm) / EYE_MM) * EYE_MM
        centres[:, 2] = self._nominal_mm + rise
        quaternions = np.round(frame.quaternions / _QUATERNION_STEP)
        quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
        hands = tuple((0.0, 0.0, round(z / 5) * 5.0) for _, _, z in frame.hands_mm)
        return Frame(0.0, centres, quaternions, hands)
