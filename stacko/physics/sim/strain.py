"""How near a hand's force brings each joint of a frozen tower to opening or slipping."""

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.joints import Joints
from stacko.physics.sim.world import Vector

# A force under half of what opens a joint does not count, since even a sudden one at most doubles.
STEADY_SHARE = 0.5
# Of the impulse that would tip a part. That is a hundredth of the energy.
IMPULSE_SHARE = 0.1

_WAYS = np.array([(-1.0, 0.0), (0.0, -1.0), (1.0, 0.0), (0.0, 1.0)])  # as in `Joints.margins`


class Strain:
    """For a force at one point of one layer. `frictions` has the table's, then the blocks'."""

    def __init__(
        self, joints: Joints, layer: int, point: Vector, frictions: tuple[float, float]
    ) -> None:
        count = min(layer, len(joints.masses))
        weights = joints.gravity * joints.masses[:count, None]
        margins = np.maximum(joints.margins[:count], 1e-9)
        overhangs = (np.array(point[:2]) - joints.centres[:count, :2]) @ _WAYS.T - margins
        overhangs -= joints.rises[:count, None] * joints.slopes
        levers = (point[2] - joints.floors[:count])[:, None, None]
        tipping = np.concatenate([levers * _WAYS, -overhangs[..., None]], axis=2)
        spare = np.where(np.arange(count) == 0, *frictions)[:, None] - joints.slopes
        slipping = np.pad(_WAYS, ((0, 0), (0, 1))) / (weights * np.maximum(spare, 1e-9))[..., None]
        # For each joint and each way of giving: the share of its limit that a unit force takes.
        self._shares = np.concatenate([tipping / (weights * margins)[..., None], slipping], axis=1)
        self._harmless = STEADY_SHARE / float(np.linalg.norm(self._shares, axis=2).max())
        self._allowed = IMPULSE_SHARE * np.sqrt(joints.rises[:count] / joints.gravity)
        self._excess: Floats | None = None

    def lowest_giving(self, force: Vector, seconds: float) -> int | None:
        """Bear a force for a time. Returns the lowest layer that can no longer be held still."""
        x, y, z = force
        if self._excess is None and x * x + y * y + z * z < self._harmless**2:
            return None
        gained = ((self._shares @ force).max(axis=1) - STEADY_SHARE) * seconds
        excess = np.maximum(gained if self._excess is None else self._excess + gained, 0.0)
        self._excess = excess if excess.any() else None
        giving = excess > self._allowed
        return int(giving.argmax()) + 1 if giving.any() else None
