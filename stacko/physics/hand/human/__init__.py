"""A person's hand: it has mass and give, answers late, and makes errors."""

import numpy as np

from stacko.physics.engine import Effect, Technique
from stacko.physics.hand.action import Action
from stacko.physics.hand.human.fingers import Fingers
from stacko.physics.hand.human.person import BEAT_S, COARSEST_HZ, Person
from stacko.physics.hand.human.placing import place
from stacko.physics.hand.human.probing import probe
from stacko.physics.hand.human.pulling import pull
from stacko.physics.hand.human.straightening import straighten
from stacko.rules import Position
from stacko.settings import BlockSettings, HandSettings


class HumanHand:
    beat_s, coarsest_hz = BEAT_S, COARSEST_HZ

    def __init__(self, hand: HandSettings, blocks: BlockSettings, rng: np.random.Generator) -> None:
        self._person, self.rng = Person(hand, blocks), rng

    def probe(
        self, action: Action, position: Position, technique: Technique, two_handed: bool
    ) -> Effect:
        return probe(Fingers(action, self._person, self.rng), position, technique, two_handed)

    def pull(
        self, action: Action, position: Position, technique: Technique, two_handed: bool
    ) -> Effect:
        return pull(Fingers(action, self._person, self.rng), position, technique, two_handed)

    def place(self, action: Action, block: int, position: Position, technique: Technique) -> Effect:
        return place(Fingers(action, self._person, self.rng), block, position, technique)

    def straighten(self, action: Action, two_handed: bool) -> Effect:
        return straighten(Fingers(action, self._person, self.rng), two_handed)
