"""The physical settings of a scenario: blocks, hand, table and engine."""

from cmath import rect
from math import radians, tan
from os import PathLike
from statistics import fmean, pstdev
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from stacko.measured import MEASURED_COLUMNS, MeasuredBlocks

__all__ = ["BlockSettings", "HandSettings", "PhysicsSettings", "TableSettings"]

GRAVITY_M_S2 = 9.81  # measured: standard gravity, rounded
LOOSE_WEIGHTS = 0.5  # a block with less than this on top, in block weights, holds nothing up
# With a wider spread, a block that settles on to a short neighbour would count as fallen.
_SIZE_OVER_SD = 15
_MASS_OVER_SD = 4  # so that no block is drawn weightless
_WIDEST_HEIGHT_SD_MM = 1
_LIGHTEST_G_MM3 = 4e-5  # assumed: less dense than balsa, and more than wood weighed in ounces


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
    height_sd_mm: float = Field(0.1, ge=0, le=_WIDEST_HEIGHT_SD_MM)
    length_sd_mm: float = Field(0.0, ge=0, le=15)
    width_sd_mm: float = Field(0.0, ge=0, le=5)
    mass_sd_g: float = Field(0.0, ge=0, le=250)
    measured: MeasuredBlocks | None = None
    # How far one contact point sinks under a block's weight. None: about 1, or less if the tower
    # is so tall that it would buckle.
    give_um: float | None = Field(None, ge=0.02, le=10)
    damping_ms: float = Field(8.0, ge=1, le=100)  # a contact's damping over its stiffness

    @field_validator("measured", mode="before")
    @classmethod
    def _not_a_path(cls, measured: Any) -> Any:
        """Scenarios read the file first, so that a record can never make us open one."""
        if isinstance(measured, str | PathLike):
            raise ValueError(
                "this needs the measurements themselves; a file is read by "
                'load_scenario("classic", {"blocks.measured": FILE})'
            )
        if measured is not None and not isinstance(measured, dict | MeasuredBlocks):
            raise ValueError('it must be the name of a CSV file, such as "my-set.csv"')
        return measured

    @model_validator(mode="after")
    def _measurements_replace_values_and_spreads(self) -> Self:
        if self.measured is None:
            return self
        where = self.measured.file or "measured"
        for name, values in self.measured.columns.items():
            mean, spread = round(fmean(values), 6), round(pstdev(values), 6)
            if name != "mass_g" and spread > mean / _SIZE_OVER_SD:
                raise ValueError(
                    f"{where}, column {name}: these blocks are too unlike to stack: their standard "
                    f"deviation is {spread:.3g}, and the limit is {mean / _SIZE_OVER_SD:.3g}"
                )
            # Blocks that were not measured are drawn from this, within its key's range.
            most = {"mass_g": mean / _MASS_OVER_SD, "height_mm": _WIDEST_HEIGHT_SD_MM}
            spread = min(spread, most.get(name, spread))
            vars(self).update({name: mean, MEASURED_COLUMNS[name]: float(spread)})
        volume = self.length_mm * self.width_mm * self.height_mm
        if self.measured.mass_g and self.mass_g < _LIGHTEST_G_MM3 * volume:
            raise ValueError(
                f"{where}, column mass_g, every row: about {self.mass_g:.3g} g is too light for a "
                "block of this size; is it in another unit?"
            )
        return self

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
    def _blocks_vary_by_little(self) -> Self:
        for name, spread_name in MEASURED_COLUMNS.items():
            value, spread = getattr(self, name), getattr(self, spread_name)
            most = value / (_MASS_OVER_SD if name == "mass_g" else _SIZE_OVER_SD)
            if spread > most:
                raise ValueError(
                    f"with {name} = {value:g}, {spread_name} must be from 0 to {most:.3g}, "
                    f"not {spread:g}"
                )
        return self

    @property
    def pitch_mm(self) -> float:
        """The distance between the centres of neighbouring slots. Uneven blocks get more room."""
        return self.width_mm + max(self.gap_mm, 2 * self.width_sd_mm)

    @property
    def weight_n(self) -> float:
        return self.mass_g / 1000 * GRAVITY_M_S2


# What each model changes in the defaults of the other keys.
HAND_MODELS: dict[str, dict[str, float]] = {
    "human": {},
    "child": {  # of about eight. Every one is assumed, and the delays are twice an adult's.
        "max_force_n": 2.5,
        "max_speed_mm_s": 450.0,
        "tremor_mm": 0.15,
        "reflex_s": 0.15,
        "reaction_s": 0.42,
        "aim_deg": 3.0,
        "place_mm": 1.5,
        "touch_mm": 1.5,
        "tap_hz": 4.0,
        "force_sense": 0.1,
        "finger_mm": 14.0,
    },
    "flick": {
        "reflex_s": 0.0,
        "reaction_s": 0.0,
        "aim_deg": 0.0,
        "place_mm": 0.0,
        "touch_mm": 0.0,
        "force_sense": 0.0,
        "tap_hz": 12.0,
    },
}


class HandSettings(Section):
    """A person's limits, which no agent can exceed. docs/reference/hands.md has the sources."""

    model: Literal["human", "child", "flick"] = "human"
    max_force_n: float = Field(4.0, ge=0.01, le=100)  # assumed
    max_speed_mm_s: float = Field(600.0, ge=10, le=2000)  # assumed
    tremor_mm: float = Field(0.1, ge=0, le=3)  # rms; within the published range
    reflex_s: float = Field(0.075, ge=0, le=0.5)  # the delay in answering what is felt
    reaction_s: float = Field(0.21, ge=0, le=1)  # the delay in answering what is seen
    aim_deg: float = Field(2.0, ge=0, le=10)  # assumed: sd of a stroke's direction
    place_mm: float = Field(1.0, ge=0, le=5)  # assumed: sd of where a block is put down
    tap_hz: float = Field(5.0, ge=1, le=12)  # assumed: the fastest tapping
    force_sense: float = Field(0.07, ge=0, le=0.5)  # the error in a felt force, as a share of it
    touch_mm: float = Field(1.0, ge=0, le=5)  # assumed: sd of where a fingertip lands
    finger_mm: float = Field(18.0, ge=8, le=25)  # assumed: a fingertip's breadth
    skin_friction: float = Field(0.8, ge=0.02, le=2)  # assumed: of a fingertip on a block
    finger_n_m: float = Field(92.5, ge=40, le=400)  # assumed: a slack finger's stiffness
    # A stiffer pad or a lighter finger would not be stable at the coarsest step.
    pad_n_m: float = Field(900.0, ge=300, le=1000)  # assumed: the stiffness of its pad
    finger_g: float = Field(12.0, ge=10, le=30)  # assumed: the mass that moves with its tip
    pinch_n: float = Field(0.9, ge=0.2, le=3)  # assumed: the lightest pinch
    pinch_margin: float = Field(1.4, ge=1, le=4)  # assumed: a pinch, over the least that would hold
    brace_mm: float = Field(0.3, ge=0.1, le=1)  # assumed: how far off a steadying finger rests
    sight_mm: float = Field(0.1, ge=0, le=0.5)  # assumed: sd in seeing one edge slip past another
    unhurried_mm_s: float = Field(150.0, ge=20, le=2000)  # assumed: faster strokes err more

    @model_validator(mode="after")
    def _the_model_gives_the_defaults(self) -> Self:
        defaults = HAND_MODELS[self.model]
        vars(self).update({key: defaults[key] for key in defaults.keys() - self.model_fields_set})
        return self


class TableSettings(Section):
    """The table under the tower. Poses are given along its top, so it is gravity that leans."""

    tilt_deg: float = Field(0.0, ge=0, le=10)
    tilt_direction_deg: float = Field(0.0, ge=-360, le=360)  # downhill, from +x towards +y
    friction: float | None = Field(None, ge=0.05, le=1.5)  # None: the same as between two blocks

    @property
    def slope(self) -> complex:
        """How far a plumb line strays for each unit that it drops, as x + iy."""
        return rect(tan(radians(self.tilt_deg)), radians(self.tilt_direction_deg))


LEVEL = TableSettings()


class PhysicsSettings(Section):
    """What decides whether a tower falls, and how finely it is worked out."""

    engine: Literal["pybullet", "rapier", "ideal"] = "pybullet"
    fidelity: Literal["standard", "reference"] = "standard"
    shortcuts: bool = True
