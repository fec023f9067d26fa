"""The physical settings of a scenario: blocks, hand and engine."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

__all__ = ["BlockSettings", "HandSettings", "PhysicsSettings"]

GRAVITY_M_S2 = 9.81  # measured: standard gravity, rounded


class Section(BaseModel):
    """One table of a scenario file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class BlockSettings(Section):
    """Every default is assumed: no measurement of a real Stacko block is known."""

    length_mm: float = Field(75.0, ge=30, le=200)
    width_mm: float = Field(25.0, ge=10, le=70)
    height_mm: float = Field(15.0, ge=5, le=50)
    gap_mm: float = Field(0.5, ge=0.1, le=5)  # between the blocks of a layer
    mass_g: float = Field(10.0, ge=0.1, le=1000)
    friction: float = Field(0.3, ge=0.05, le=1.5)  # between two blocks, and on the table
    height_sd_mm: float = Field(0.1, ge=0, le=1)

    @model_validator(mode="after")
    def _three_blocks_make_a_square(self) -> Self:
        shortest, longest = 2.8 * self.width_mm, 4 * self.width_mm
        if not shortest <= self.length_mm <= longest:
            raise ValueError(
                f"a block must span the three below it: with width_mm = {self.width_mm:g}, "
                f"length_mm must be from {shortest:g} to {longest:g}, not {self.length_mm:g}"
            )
        return self

    @model_validator(mode="after")
    def _heights_vary_by_little(self) -> Self:
        """Beyond this, a block that settles on to a short neighbour would count as fallen."""
        if self.height_sd_mm > self.height_mm / 15:
            raise ValueError(
                f"with height_mm = {self.height_mm:g}, height_sd_mm must be from 0 to "
                f"{self.height_mm / 15:.3g}, not {self.height_sd_mm:g}"
            )
        return self

    @property
    def pitch_mm(self) -> float:
        """The distance between the centres of neighbouring slots."""
        return self.width_mm + self.gap_mm

    @property
    def weight_n(self) -> float:
        return self.mass_g / 1000 * GRAVITY_M_S2


class HandSettings(Section):
    """A person's limits, which no agent can exceed. docs/physics.md has the sources."""

    model: Literal["human", "flick"] = "human"
    max_force_n: float = Field(4.0, ge=0.01, le=100)  # assumed
    max_speed_mm_s: float = Field(600.0, ge=10, le=2000)  # assumed
    tremor_mm: float = Field(0.1, ge=0, le=3)  # rms; assumed
    # The flick ignores the rest.
    reflex_s: float = Field(0.075, ge=0, le=0.5)  # the delay in answering what is felt
    reaction_s: float = Field(0.21, ge=0, le=1)  # the delay in answering what is seen
    aim_deg: float = Field(2.0, ge=0, le=10)  # assumed: sd of a stroke's direction
    place_mm: float = Field(1.0, ge=0, le=5)  # assumed: sd of where a block is put down
    tap_hz: float = Field(5.0, ge=1, le=12)  # assumed: the fastest tapping
    force_sense: float = Field(0.07, ge=0, le=0.5)  # the error in a felt force, as a share of it


class PhysicsSettings(Section):
    engine: Literal["pybullet", "ideal"] = "pybullet"
    fidelity: Literal["standard", "reference"] = "standard"
    shortcuts: bool = True
