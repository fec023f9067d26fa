"""What an engine asks of a hand."""

from typing import Protocol

import numpy as np

from stacko.physics.engine import Effect, Technique
from stacko.physics.hand.action import Action
from stacko.rules import Position
from stacko.settings import BlockSettings, HandSettings


class Hand(Protocol):
    """Makes each move by bounded forces, beat by beat, and ends it with `action.finish`."""

    beat_s: float  # how often it decides what to do next
    coarsest_hz: int  # the slowest step rate at which its forces are stable
    rng: np.random.Generator  # of all its errors

    def __init__(
        self, hand: HandSettings, blocks: BlockSettings, rng: np.random.Generator
    ) -> None: ...

    def probe(
        self, action: Action, position: Position, technique: Technique, two_handed: bool
    ) -> Effect:
        """Nudge a block lengthwise with a light force, and put it back."""

    def pull(
        self, action: Action, position: Position, technique: Technique, two_handed: bool
    ) -> Effect:
        """Draw a block out until it is wholly clear, or give up and put it back."""

    def place(self, action: Action, block: int, position: Position, technique: Technique) -> Effect:
        """Carry a block to just above its slot, clear of the tower, and lower it from there."""

    def straighten(self, action: Action, two_handed: bool) -> Effect:
        """From the bottom up, ease each crooked layer into line with the one below."""
