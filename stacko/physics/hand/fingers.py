"""What a grip and a prop share: how their fingertips land, come in and leave."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from stacko.array_types import Floats
from stacko.physics.hand.finger import Finger
from stacko.physics.hand.person import Tremor, least_jerk
from stacko.physics.hand.touches import Touch, free_distance, missed
from stacko.physics.sim.timestep import MM
from stacko.physics.sim.world import Vector

if TYPE_CHECKING:
    from stacko.physics.hand.action import Action

_ARRIVING = 100 * MM  # assumed: a second


class Fingers(ABC):
    """Fingertips that come into the world together, each at a standoff from its face."""

    # Of those that move the block: which way, and the force that it resists with.
    direction: Floats | None = None
    resistance = 0.0

    def __init__(
        self, action: "Action", touches: list[Touch], standoff: float, *, second_hand: bool = False
    ) -> None:
        person, stack = action.person, action.stack
        self._action, self._person, self.second_hand = action, person, second_hand
        self.seconds = self._arriving_s = 0.0
        lowest = person.tip_size[2] / 2 + 3 * person.tremor  # the table is felt, and kept off
        self.touches = touches = [missed(touch, person.touching, action.rng) for touch in touches]
        for touch in touches:
            touch.centre[2] = max(touch.centre[2], lowest)
        self.spots = np.array([touch.centre for touch in touches])
        self.normals = np.array([touch.normal for touch in touches])
        outs = [standoff and free_distance(stack, person, touch, standoff) for touch in touches]
        self._held_off = max(outs)
        self._to_come = np.array([t.way_out * out for t, out in zip(touches, outs, strict=True)])
        starts = self.spots + self.normals * standoff + self._to_come
        self.fingers = [
            Finger(person, action.scene, tuple(start), touch.turn)
            for start, touch in zip(starts.tolist(), touches, strict=True)
        ]
        self.stray = Tremor(person.tremor, action.rng).shift
        action.bring_in(self, from_outside=bool(standoff))

    @abstractmethod
    def aim(self, time_s: float) -> None:
        """Before a beat, tell each finger where to be when it ends at this time."""

    @abstractmethod
    def sense(self) -> None:
        """After a beat."""

    def arrive(self) -> None:
        """A fingertip with a block in its way has started farther out, and now meets it."""
        if self._held_off:
            self._arriving_s = self._person.stroke_s(self._held_off, _ARRIVING)
            self.wait(self._arriving_s)

    def still_to_come(self, time_s: float) -> Floats | float:
        if time_s >= self._arriving_s:
            return 0.0
        return self._to_come * (1 - least_jerk(time_s / self._arriving_s))

    def poses(self) -> Floats:
        return self._action.scene.tip_poses([finger.tip for finger in self.fingers])

    def force(self) -> Vector:
        x, y, z = map(sum, zip(*(finger.force for finger in self.fingers), strict=True))
        return x, y, z

    def wait(self, seconds: float) -> None:
        until = self.seconds + seconds - 1e-9
        while self.seconds < until and not self._action.fell:
            self._action.beat()

    def leave(self) -> None:
        self._action.take_out(self)
