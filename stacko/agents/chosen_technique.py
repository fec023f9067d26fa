"""The technique for a person's pull, from the few choices that a terminal or a page offers."""

from dataclasses import replace
from typing import Literal, NamedTuple

from stacko.agents.skills import technique_for
from stacko.game import Observation
from stacko.physics.engine import Style, Technique
from stacko.rules import Position

Speed = Literal["slow", "steady", "fast"]
SPEEDS_MM_S: dict[Speed, float | None] = {"slow": 60.0, "steady": 250.0, "fast": None}


class Choices(NamedTuple):
    """Whatever is left as it is here is done as a careful player would do it."""

    style: Style | None = None
    speed: Speed | None = None
    gently: bool = False  # give up if the tower follows
    back: bool = False  # go the other way
    brace: bool | None = None  # rest a spare finger on the layer above

    def technique(self, position: Position, observation: Observation) -> Technique:
        felt = observation.felt.get(position)
        suited = technique_for(
            position, felt.feel if felt else None, observation.scenario, may_give_up=self.gently
        )
        return replace(
            suited,
            style=self.style or suited.style,
            speed_mm_s=SPEEDS_MM_S[self.speed] if self.speed else suited.speed_mm_s,
            direction=-1 if self.back else suited.direction,
            brace=suited.brace if self.brace is None else self.brace,
        )
