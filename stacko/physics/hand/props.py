"""Fingertips that each hold a place of their own: to steady a layer, or to ease blocks home."""

import numpy as np

from stacko.array_types import Floats
from stacko.physics.hand.action import Action
from stacko.physics.hand.fingers import Fingers
from stacko.physics.hand.person import BEAT_S, least_jerk
from stacko.physics.hand.senses import Delayed
from stacko.physics.hand.touches import Touch, is_open, touches_against

_SPARE_SHARE = 0.25  # assumed: of the hand's force, for a finger whose neighbours are busy


class Props(Fingers):
    """Each fingertip goes in by its own depth. A firm one pushes until it feels it is there."""

    def __init__(
        self,
        action: Action,
        touches: list[Touch],
        depths: Floats | None = None,
        seconds: float = 1.0,
        *,
        firm: bool,
        second_hand: bool = False,
    ) -> None:
        super().__init__(action, touches, action.person.resting_gap, second_hand=second_hand)
        self._depths = np.zeros(len(touches)) if depths is None else depths
        self._stroke_s, self._firm = seconds, firm
        self._harder, self._meant = np.zeros((2, len(touches)))
        self._feeling = Delayed(action.person.reflex_s, np.zeros(len(touches)))
        self._easing_off: tuple[float, Floats] | None = None
        self._began_s = np.inf
        self.arrive()
        self._began_s = self.seconds

    def aim(self, time_s: float) -> None:
        share = least_jerk(max(time_s - self._began_s, 0.0) / self._stroke_s)
        gap = self._person.resting_gap
        self._meant = np.where(self._depths > 0, (self._depths + gap) * share, 0.0) - gap
        depths = self._meant + self._harder
        if self._easing_off:
            since_s, start = self._easing_off
            eased = least_jerk((time_s - since_s) / (2 * self._person.quickest_s))
            depths = start + (self._depths - 4 * gap - start) * eased
        goals = self.spots - self.normals * depths[:, None] + self.stray(time_s)
        for finger, goal in zip(
            self.fingers, (goals + self.still_to_come(time_s)).tolist(), strict=True
        ):
            finger.aim(goal)

    def sense(self) -> None:
        action, person = self._action, self._person
        pressing = -(np.array([each.force for each in self.fingers]) * self.normals).sum(axis=1)
        if self._depths.any():
            action.peak_force = max(action.peak_force, float(pressing.max()))
        if not self._firm or self.seconds < self._began_s:
            return
        places = self.poses()[:, :3]
        short = self._meant - ((self.spots - places) * self.normals).sum(axis=1)
        self._harder += self._feeling.tell(self.seconds, short) * BEAT_S / person.correcting_s
        self._harder = self._harder.clip(0, person.stretch_for(person.most_force))

    @property
    def farthest_short(self) -> float:
        """As it is felt: how far any fingertip still has to go."""
        return float(self._feeling.known[self._depths > 0].max(initial=0))

    def ease_off(self) -> None:
        self._easing_off = self.seconds, self._meant + self._harder
        self.wait(2 * self._person.quickest_s)


def second_hand(action: Action, layer: int, *directions: Floats) -> None:
    """The other hand's fingers keep a layer from going these ways, until the move ends."""
    stack, person = action.stack, action.person
    touches = [touch for way in directions for touch in touches_against(stack, person, layer, way)]
    if touches := [touch for touch in touches if is_open(stack, person, touch)]:
        Props(action, touches, firm=True, second_hand=True)


def spare_finger(action: Action, layer: int, direction: Floats) -> Props | None:
    """One finger of the working hand rests on a layer. It gives, and does not push back."""
    touches = touches_against(action.stack, action.person, layer, direction, most=1)
    if not touches:
        return None
    props = Props(action, touches, firm=False)
    props.fingers[0].most_force *= _SPARE_SHARE
    return props
