"""What a player may be shown. Exact poses would give away the heights of the blocks."""

from math import radians

import numpy as np

from stacko.game.motion import Snapshot
from stacko.game.observation import EYE_DEG, EYE_MM

_QUATERNION_STEP = radians(EYE_DEG) / 2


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
        time_s, poses, hand_mm, felt_n = snapshot
        centres = np.round(poses[:, :3] / EYE_MM) * EYE_MM
        rise = np.round((poses[:, 2] - self._true_mm) / EYE_MM) * EYE_MM
        centres[:, 2] = self._nominal_mm + rise
        quaternions = np.round(poses[:, 3:] / _QUATERNION_STEP)
        quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
        hand_mm = hand_mm and round(hand_mm / 5) * 5.0
        return Snapshot(time_s, np.hstack([centres, quaternions]), hand_mm, felt_n * own_hand)
