"""What a game asks of an engine, and what it gets back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Literal, NamedTuple, Protocol, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.physics.abilities import abilities
from stacko.rules import Block, Position, Tower
from stacko.settings import LEVEL, BlockSettings, HandSettings, PhysicsSettings, TableSettings
from stacko.stability.arrangement import Arrangement

Style = Literal["push", "tap", "slide", "swing"]
Reason = Literal["no_support", "dragged", "knocked", "off_balance", "swayed"]
Point = tuple[float, float, float]

SLOWEST_MM_S = 10.0
FARTHEST_OFFSET_MM = 10.0
_DRAGGED_MM = 3.0  # the layer above has plainly gone with the block

Pose = tuple[float, float, float, float, float, float, float]


@dataclass(frozen=True, slots=True)
class Technique:
    """How a move is made. The hand's limits apply whatever is asked for here.

    A pull with neither `give_up_mm` nor `give_up_n` is forced, whatever it does to the tower.

    `push` and `tap` move a block lengthwise, smoothly or in short knocks. `slide` draws a side
    block out sideways, and `swing` turns it out about one end; a centre block cannot go that way,
    and is tapped instead.
    """

    style: Style = "push"
    direction: Literal[1, -1] = 1  # towards +x or +y, or the other way; a swing's leading end
    speed_mm_s: float | None = None  # None: the hand's fastest to pull, and gently to place
    give_up_mm: float | None = None  # how far the layer above may follow; None for any distance
    offset_mm: float = 0.0  # placing: how far from centred, along the block's length
    give_up_n: float | None = None  # the resistance at which the pull is given up; None for any
    brace: bool = False  # rest a spare finger of the same hand on the layer above

    def __post_init__(self) -> None:
        if not isinstance(self.style, str) or self.style not in get_args(Style):
            raise InputError(f"style must be one of {', '.join(get_args(Style))}: {self.style!r}")
        if not isinstance(self.direction, Real) or self.direction not in (1, -1):
            raise InputError(f"direction must be 1 or -1: {self.direction!r}")
        if not isinstance(self.brace, bool | np.bool_):
            raise InputError(f"brace must be True or False: {self.brace!r}")
        if self.speed_mm_s is not None:
            _require_within("speed_mm_s", self.speed_mm_s, SLOWEST_MM_S, 1e6)
        if self.give_up_mm is not None:
            _require_within("give_up_mm", self.give_up_mm, 0.05, 1000)
        if self.give_up_n is not None:
            _require_within("give_up_n", self.give_up_n, 0.001, 1000)
        _require_within("offset_mm", self.offset_mm, -FARTHEST_OFFSET_MM, FARTHEST_OFFSET_MM)


def _require_within(name: str, value: object, low: float, high: float) -> None:
    if not (isinstance(value, Real) and isfinite(value) and low <= float(value) <= high):
        raise InputError(f"{name} must be a number from {low:g} to {high:g}: {value!r}")


def way_out(position: Position, technique: Technique) -> tuple[Style, int, int]:
    """The style that this block allows, and the axis and the sign of its own that it goes along."""
    style = "tap" if position.slot == 1 and technique.style != "push" else technique.style
    if style in ("slide", "swing"):
        # The width axis of an odd layer points to slot c, and of an even layer to slot a.
        return style, 1, (position.slot - 1) * (1 if position.layer % 2 else -1)
    return style, 0, technique.direction


class Feel(NamedTuple):
    """What the hand felt of one block."""

    loose: bool  # it moved freely, and the layer above stayed put
    resistance_n: float  # the force that it resisted with, up to the force that was used
    moved_mm: float
    followed_mm: float  # how far the layer above went with it


def reason_by_feel(feel: Feel) -> Reason:
    """Why a probe or a pull felled a tower that could have stood without the block."""
    if feel.followed_mm > _DRAGGED_MM:
        return "dragged"
    return "knocked" if feel.loose else "swayed"


class Effect(NamedTuple):
    """What one move did to the tower, once the tower has come to rest or fallen."""

    fell: bool = False
    gave_up: bool = False  # a pull that was abandoned, and pushed back
    feel: Feel | None = None  # of a probe or a pull
    force_n: float = 0.0  # the greatest force that the hand put on the tower
    sway_mm: float = 0.0  # the farthest that the top of the tower moved
    failed_layer: int | None = None  # after a fall: the layer that stopped carrying
    disturbed_mm: float = 0.0  # the farthest that any other block ended from where it began
    sway_estimated: bool = False  # worked out from the forces, as a shortcut held the tower still
    reason: Reason | None = None  # for a fall, if the engine can tell


class _Poses(NamedTuple):
    time_s: float
    centres_mm: Floats  # (n, 3)
    quaternions: Floats  # (n, 4), as x, y, z, w
    hands_mm: tuple[Point, ...]  # the middle of the fingertips of each hand that is at the tower


class Frame(_Poses):
    """One picture of a move. Rows follow the starting tower's `items()` for the whole game.

    A game also names each row, outside the tuple. The block in hand has no position, but keeps
    its old one while it is pulled, and has its new one while it is placed.
    """

    blocks: tuple[Block, ...] = ()
    positions: tuple[Position | None, ...] = ()
    felt_n: float = 0.0  # the resistance to a probe or a pull, with the hand's error in feeling it
    fingers_mm: Floats = np.empty((0, 3))  # the centre of each fingertip that is in the world
    finger_quaternions: Floats = np.empty((0, 4))
    finger_size_mm: Point = (0.0, 0.0, 0.0)  # each is a box, so deep, broad and thick


class ContactForce(NamedTuple):
    upper: Position
    lower: Position | None  # None for the table
    normal_n: float


class Reading(NamedTuple):
    """One moment of a move. `Game.trace` says what each field means."""

    time_s: float
    force_n: float
    travel_mm: float
    sway_mm: float
    com_x_mm: float
    com_y_mm: float
    com_z_mm: float
    sway_estimated: bool = False


OnFrame = Callable[[Frame], None]
FRAMES_PER_S = 100


class Standing(BaseModel):
    """The exact state of a simulated tower between two moves.

    Rows follow the starting tower's `items()`. Lengths are in the simulation's centimetres.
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


class Engine(Protocol):
    """A tower and the hands that touch it. It knows no rules, and trusts its caller's moves.

    Watching through `on_frame` never changes what happens, and a move's frames come once it is
    over. Between moves, a deep copy or a pickle is exact and independent, and has no watcher.
    """

    on_frame: OnFrame | None

    @property
    def sim_seconds(self) -> float: ...

    @property
    def rate_hz(self) -> int | None:
        """The steps in a simulated second, when every block is integrated."""

    @property
    def work(self) -> int:
        """The computing done so far, in steps of one block. It is the same on any machine."""

    def redraw_errors(self, seed: np.random.SeedSequence) -> None:
        """Take the hands' errors from this seed from now on."""

    def use_hand(self, hand: HandSettings) -> None:
        """Make the next moves with this hand. Raises InputError if it is too weak."""

    def probe(self, position: Position, technique: Technique, two_handed: bool) -> Effect: ...

    def pull(self, position: Position, technique: Technique, two_handed: bool) -> Effect: ...

    def place(
        self, position: Position, technique: Technique, two_handed: bool = False
    ) -> Effect: ...

    def straighten(self, two_handed: bool) -> Effect: ...

    def standing(self) -> Standing | None:
        """The exact state, or None if the moves alone give it."""

    def restore(self, standing: Standing) -> None:
        """Go to a state of a game with this scenario and seed. Raises InputError if it is not."""

    def arrange(
        self,
        positions: Sequence[Position | None],
        poses: Floats | None = None,
        sizes_mm: Floats | None = None,
    ) -> None:
        """Build a position and let it bed down. Raises InputError if it does not stand.

        Rows are as in a Frame, and the block in hand has no position. `poses` are centres in
        millimetres with quaternions, and need not be exact. Without them it is built square.
        """

    def arrangement(self) -> Arrangement:
        """The blocks in the tower as they really lie, without the one in hand."""

    def margin_mm(self) -> float:
        """The least distance from a centre of mass to the edge of the layer that carries it."""

    def contacts(self) -> list[ContactForce]:
        """Each pair of which one presses down on the other, from the bottom up."""

    def load_n(self, position: Position) -> float | None:
        """The weight on top of a block, if the engine knows it without further work."""

    def trace(self) -> list[Reading]:
        """A list that the next move fills. Raises InputError if moves take no time."""

    def frame(self) -> Frame: ...

    def blocks_fallen(self) -> int | None:
        """How many, other than the one being moved, end over half a height lower, if it is known.

        After a fall this simulates the rest of it, once, and changes nothing.
        """

    def play_out(self) -> None:
        """After a fall, let the blocks tumble until they lie still, for `on_frame` to watch."""

    def close(self) -> None: ...


def create_engine(
    tower: Tower,
    blocks: BlockSettings,
    hand: HandSettings,
    physics: PhysicsSettings,
    tolerance_seed: np.random.SeedSequence,
    error_seed: np.random.SeedSequence,
    table: TableSettings = LEVEL,
    *,
    settle: bool = True,
) -> Engine:
    """Build a tower. It need not be settled if it is about to be restored to a later state.

    Raises InputError if it does not stand by itself.
    """
    if not abilities(physics).simulates:
        from stacko.physics.ideal import IdealEngine

        return IdealEngine(tower, blocks, table)
    from stacko.physics.rigid import RigidEngine

    return RigidEngine(
        tower, blocks, hand, physics, tolerance_seed, error_seed, table, settle=settle
    )
