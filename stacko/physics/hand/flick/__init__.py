"""A hand with no mass, delay or error: it shows what the tower alone allows."""

import numpy as np

from stacko.physics.engine import Effect, Technique
from stacko.physics.hand.action import Action
from stacko.physics.hand.flick.fingers import Fingers
from stacko.physics.hand.flick.grip import BEAT_S
from stacko.physics.hand.flick.placing import place
from stacko.physics.hand.flick.pulling import probe, pull
from stacko.physics.hand.flick.straightening import straighten
from stacko.physics.hand.limits import Limits
from stacko.rules import Position
from stacko.settings import BlockSettings, HandSettings


class FlickHand:
    beat_s, coarsest_hz = BEAT_S, 1000

    def __init__(self, hand: HandSettings, blocks: BlockSettings, rng: np.random.Generator) -> None:
        self._limits, self.rng = Limits.of(hand, blocks), rng

    def probe(
        self, action: Action, position: Position, technique: Technique, two_handed: bool
    ) -> Effect:
        return probe(Fingers(action, self._limits, self.rng), position, technique, two_handed)

    def pull(
        self, action: Action, position: Position, technique: Technique, two_handed: bool
    ) -> Effect:
        return pull(Fingers(action, self._limits, self.rng), position, technique, two_handed)

    def place(self, action: Action, block: int, position: Position, technique: Technique) -> Effect:
        return place(Fingers(action, self._limits, self.rng), block, position, technique)

    def straighten(self, action: Action, two_handed: bool) -> Effect:
        return straighten(Fingers(action, self._limits, self.rng), two_handed)
