"""What one player sees and has felt, and what an agent must do with it."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from stacko.game.scenario import Scenario
from stacko.physics.engine import Feel, Technique
from stacko.rules import Move, Position, State, Tower
from stacko.stability.arrangement import Arrangement, slot_centre_mm

EYE_MM = 0.5  # assumed: the least shift that a player sees
EYE_DEG = 1.0  # assumed: the least turn


class Offset(NamedTuple):
    """How far a block is seen to lie from its slot in a square tower."""

    x_mm: float = 0.0
    y_mm: float = 0.0
    turn_deg: float = 0.0  # anticlockwise, seen from above


class Felt(NamedTuple):
    """A player's memory of a block that they probed, or gave up pulling."""

    feel: Feel
    age: int  # blocks moved since; 0 means that the tower is as it was
    gave_up: bool


class Touch(NamedTuple):
    feel: Feel
    blocks_moved: int
    gave_up: bool


class Observation(NamedTuple):
    """A snapshot for one seat. It holds no seed, engine, block heights or contact forces."""

    seat: int
    state: State
    scenario: Scenario
    blocks_moved: int = 0
    free_moves_left: int = 0  # at 0, only moves that advance the turn are legal
    touches: tuple[tuple[Position, Touch], ...] = ()  # read these through `felt`
    shifted: tuple[tuple[Position, Offset], ...] = ()  # read these through `offsets`

    @property
    def tower(self) -> Tower:
        return self.state.tower

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        """All that this seat may do: its turn's moves, or else its UNO calls."""
        return self.state.legal_moves(self.seat, free=self.free_moves_left > 0)

    @property
    def felt(self) -> Mapping[Position, Felt]:
        """This seat's latest feel of each block that is still where it was."""
        return {
            position: Felt(touch.feel, self.blocks_moved - touch.blocks_moved, touch.gave_up)
            for position, touch in self.touches
            if self.tower[position] is not None
        }

    @property
    def offsets(self) -> Mapping[Position, Offset]:
        """How every block in the tower is seen to lie."""
        square = dict.fromkeys((position for position, _ in self.tower.items()), Offset())
        return square | dict(self.shifted)


Decision = Move | str | tuple[Move | str, Technique]


class Agent(Protocol):
    """A player. It may also have `react(observation)`, which is asked after another's foul, and
    returns one of `observation.legal_moves` to call UNO, or None to let it pass.
    """

    def reset(self, rng: np.random.Generator) -> None:
        """Start a game. An agent that takes all its chances from `rng` repeats with the seed."""

    def act(self, observation: Observation) -> Decision:
        """One of `observation.legal_moves` or its text, alone or with a technique."""


def visible_shifts(arrangement: Arrangement) -> tuple[tuple[Position, Offset], ...]:
    """The blocks that an eye sees to be out of square."""
    positions = arrangement.positions
    slots = np.array([slot_centre_mm(position, arrangement.settings) for position in positions])
    shifts = np.round((arrangement.centres_mm[:, :2] - slots) / EYE_MM) * EYE_MM
    x, y, z, w = arrangement.quaternions.T
    heading = np.degrees(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
    square = np.array([0 if position.layer % 2 else 90 for position in positions])
    turns = np.round(((heading - square + 90) % 180 - 90) / EYE_DEG) * EYE_DEG
    # Adding zero turns -0.0 into 0.0, whose sign would tell of a shift too small to see.
    rows = (np.column_stack([shifts, turns]) + 0.0).tolist()
    return tuple((at, Offset(*row)) for at, row in zip(positions, rows, strict=True) if any(row))
