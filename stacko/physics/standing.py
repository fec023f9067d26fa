"""The exact state of a simulated tower between two moves."""

from pydantic import BaseModel, ConfigDict, Field

Pose = tuple[float, float, float, float, float, float, float]


class Standing(BaseModel):
    """Rows follow the starting tower's `items()`. Lengths are in the simulation's centimetres.

    With the scenario and the seed, which give the blocks, it decides the next move to the last bit.
    """

    model_config = ConfigDict(frozen=True, extra="ignore", allow_inf_nan=False)

    slots: tuple[tuple[int, int] | None, ...]  # layer and slot; None for the block in hand
    poses: tuple[Pose, ...]  # centre, then quaternion
    velocities: dict[int, tuple[float, float, float, float, float, float]]  # of rows that move
    home_heights: tuple[float, ...]  # from which a block's drop is measured
    settled_loads: tuple[tuple[float, float], ...]  # on each layer, when it was last free to move
    time_s: float = Field(ge=0)
    carried_s: float = Field(ge=0)
    error_key: tuple[int, ...] = Field(min_length=1)  # the entropy and the spawn key of the errors
    moves: int = Field(ge=0)  # made since that key was set
