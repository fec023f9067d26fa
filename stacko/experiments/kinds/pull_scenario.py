"""The scenario of a single pull: a tower's keys, and a `[pull]` table."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from stacko.game import Scenario
from stacko.physics.abilities import abilities
from stacko.physics.engine import SLOWEST_MM_S
from stacko.rules import RuleOptions
from stacko.rules.typed_tower import MAX_LAYERS
from stacko.settings import Section

SLOTS = {"any": (0, 1, 2), "side": (0, 2), "centre": (1,), "a": (0,), "b": (1,), "c": (2,)}
_OF_A_TOWER = ("name", "description", "blocks", "tower", "hand", "table", "physics")
OF_A_GAME = ("players", "hands", "rules", "limits", "agents")
_PULLER = ("careful", "careful")  # a game needs two seats, and seat 1 makes the pull


class PullSettings(Section):
    blocks_moved: int = Field(0, ge=0, le=1000)  # the stage of the game
    layer: int | None = Field(None, ge=1, le=MAX_LAYERS)  # None: any in reach
    slot: Literal["any", "side", "centre", "a", "b", "c"] = "any"
    feel: Literal["any", "loose", "tight"] = "any"
    style: Literal["careful", "push", "tap", "slide", "swing"] = "careful"
    speed_mm_s: float | None = Field(None, ge=SLOWEST_MM_S, le=2000)
    direction: Literal[1, -1] = 1
    give_up_mm: float | None = Field(None, ge=0.05, le=1000)
    two_handed: bool = False

    @field_validator("slot", mode="before")
    @classmethod
    def _either_spelling(cls, slot: Any) -> Any:
        word = slot.strip().lower() if isinstance(slot, str) else slot
        return "centre" if word == "center" else word

    def wanted(self) -> str:
        """The block to pull, in words."""
        feel = "" if self.feel == "any" else f"{self.feel} "
        kind = {"any": "block", "side": "side block", "centre": "centre block"}
        layer = f" in layer {self.layer}" if self.layer else ""
        return f"{feel}{kind.get(self.slot, f'block at slot {self.slot}')}{layer}"


class PullScenario(Scenario):
    version: Literal[2] = 2
    game: Literal["single-pull"] = "single-pull"  # type: ignore[assignment]
    players: tuple[str, ...] = _PULLER
    pull: PullSettings = PullSettings()

    @model_validator(mode="after")
    def _one_pull_is_no_game(self) -> Self:
        for name in OF_A_GAME:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"a single pull has no use for {name}; [pull] says how it is made")
        if self.pull.feel == "tight" and not abilities(self.physics).simulates:
            raise ValueError('on the ideal engine no block is tight; change pull.feel = "tight"')
        measured = self.blocks.measured
        if self.pull.blocks_moved and measured and any(measured.position or ()):
            raise ValueError(
                "the position column of blocks.measured says where blocks start, but with "
                f"pull.blocks_moved = {self.pull.blocks_moved} they have been moved; leave out "
                "that column"
            )
        return self

    def as_game(self) -> Scenario:
        """A game with these blocks, hand and table, in which any block in reach may be pulled."""
        shared = {name: getattr(self, name) for name in _OF_A_TOWER}
        return Scenario(**shared, players=_PULLER, rules=RuleOptions(matching=False))
