"""What a hand's force would do to a tower that a shortcut holds still.

`Joints` and `Strain` say how near each joint between two layers is to opening or slipping, taking
the layers as square. `Bending` says how far the tower would give on its contact springs. No block
is moved by that: the fingers feel it, and it fills in the reported sway.
"""

from cmath import exp, sqrt
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.physics.sim.world import Vector

# A force under half of what opens a joint does not count, since even a sudden one at most doubles.
STEADY_SHARE = 0.5
# Of the impulse that would tip a part. That is a hundredth of the energy.
IMPULSE_SHARE = 0.1

_WAYS = np.array([(-1.0, 0.0), (0.0, -1.0), (1.0, 0.0), (0.0, 1.0)])  # as in `Joints.margins`

_LEVEL_MM = 0.02  # a block this near to the tallest of its layer bears a load too
_LEAST_STIFFNESS = 0.3  # of the springs' own, however near the weight comes to buckling them
_RINGING_S = 0.25


class Joints(NamedTuple):
    """Row i is the joint under layer i + 1, and the part of the tower that stands on it.

    On a tilted table, margins are those of the point where a plumb line meets the joint.
    """

    masses: Floats
    centres: Floats  # (n, 3), of mass
    floors: Floats  # the height of the joint
    margins: Floats  # (n, 4): from the centre of mass to the support's edge, to -x, -y, +x and +y
    slopes: Floats  # (4,): how steeply the table falls, each of those ways
    gravity: float  # the part that presses on the table

    @property
    def rises(self) -> Floats:
        return self.centres[:, 2] - self.floors

    def tipping_energy(self) -> float:
        """The least work that lifts any part over its edge: M g (sqrt(h^2 + m^2) - h).

        There h and m are from the edge to the centre of mass, along gravity and across it.
        """
        rises, slopes = self.rises[:, None], self.slopes
        insets = np.maximum(self.margins, 0) + rises * slopes
        lifts = np.hypot(rises, insets) * np.hypot(1, slopes) - (rises + insets * slopes)
        return self.gravity * float((self.masses * np.maximum(lifts.min(axis=1), 0)).min())


def joints_of(stack: Stack) -> Joints | None:
    """None if a layer is empty: the tower is then falling."""
    scene, numbers = stack.scene, np.arange(1, stack.height + 1)[:, None]
    own = stack.layers == numbers
    if not (len(own) and own.any(axis=1).all()):
        return None
    centres, weights = stack.centres(), (stack.layers >= numbers) * scene.masses
    masses = weights.sum(axis=1)
    carried = weights @ centres / masses[:, None]
    halves = np.where((stack.layers % 2 == 1)[:, None], scene.sizes[:, :2], scene.sizes[:, 1::-1])
    reaches = np.hstack([halves / 2 - centres[:, :2], halves / 2 + centres[:, :2]])
    edges = np.where(own[..., None], reaches, -np.inf).max(axis=1)
    edges[1:] = np.minimum(edges[1:], edges[:-1])
    floors = own @ (centres[:, 2] - scene.sizes[:, 2] / 2) / own.sum(axis=1)
    downhill = np.array([stack.slope.real, stack.slope.imag])
    plumb = carried[:, :2] + (carried[:, 2] - floors)[:, None] * downhill
    margins, slopes = edges + np.hstack([plumb, -plumb]), np.hstack([-downhill, downhill])
    return Joints(masses, carried, floors, margins, slopes, -stack.gravity[2])


class Strain:
    """For a force at one point of one layer. `frictions` has the table's, then the blocks'."""

    def __init__(
        self, joints: Joints, layer: int, point: Vector, frictions: tuple[float, float]
    ) -> None:
        count = min(layer, len(joints.masses))
        weights = joints.gravity * joints.masses[:count, None]
        margins = np.maximum(joints.margins[:count], 1e-9)
        overhangs = (np.array(point[:2]) - joints.centres[:count, :2]) @ _WAYS.T - margins
        overhangs -= joints.rises[:count, None] * joints.slopes
        levers = (point[2] - joints.floors[:count])[:, None, None]
        tipping = np.concatenate([levers * _WAYS, -overhangs[..., None]], axis=2)
        spare = np.where(np.arange(count) == 0, *frictions)[:, None] - joints.slopes
        slipping = np.pad(_WAYS, ((0, 0), (0, 1))) / (weights * np.maximum(spare, 1e-9))[..., None]
        # For each joint and each way of giving: the share of its limit that a unit force takes.
        self._shares = np.concatenate([tipping / (weights * margins)[..., None], slipping], axis=1)
        self.harmless = STEADY_SHARE / float(np.linalg.norm(self._shares, axis=2).max())
        self._allowed = IMPULSE_SHARE * np.sqrt(joints.rises[:count] / joints.gravity)
        self._excess: Floats | None = None

    def lowest_giving(self, force: Vector, seconds: float) -> int | None:
        """Bear a force for a time. Returns the lowest layer that can no longer be held still."""
        x, y, z = force
        if self._excess is None and x * x + y * y + z * z < self.harmless**2:
            return None
        gained = ((self._shares @ force).max(axis=1) - STEADY_SHARE) * seconds
        excess = np.maximum(gained if self._excess is None else self._excess + gained, 0.0)
        self._excess = excess if excess.any() else None
        giving = excess > self._allowed
        return int(giving.argmax()) + 1 if giving.any() else None


class Bending:
    """Each joint is a hinge on four springs, and the tower has one mode along x and one along y."""

    def __init__(self, stack: Stack, beat_s: float) -> None:
        self.at_hand = (0.0, 0.0)  # how far the tower has given there, along x and y
        self._stack, self._beat_s = stack, beat_s
        self._modes: list[_Mode] | None = None
        self._top: list[float] = []
        self._held_rigid = False

    def bear(self, force: Vector, block: int) -> None:
        """Take one beat's force. Once the tower is freed it takes that, and this dies away."""
        stack, scene = self._stack, self._stack.scene
        self._held_rigid = held_rigid = len(scene.frozen) > 1
        if self._modes is None:
            self._modes, height = [], scene.pose(block)[0][2]
            if held_rigid and (joints := joints_of(stack)):
                spans = _bearing_spans(stack).T
                self._modes = [_Mode(stack, joints, each, height, self._beat_s) for each in spans]
        if self._modes:
            self._advance(force if held_rigid else (0.0, 0.0, 0.0))

    def _advance(self, force: Vector) -> None:
        along_x, along_y = self._modes or []
        x, y = along_x.bear(force[0]), along_y.bear(force[1])
        self.at_hand = x * along_x.at_hand, y * along_y.at_hand
        self._top.append(abs(complex(x * along_x.at_top, y * along_y.at_top)))

    def ring_out(self) -> Floats:
        """How far the top would have gone at each beat. Empty if every block was integrated."""
        if not (self._modes and self._held_rigid):
            return np.empty(0)
        for _ in range(round(_RINGING_S / self._beat_s)):
            self._advance((0.0, 0.0, 0.0))
        return np.array(self._top)


class _Mode:
    """Rayleigh's method, with the shape that a sideways gravity would give."""

    def __init__(
        self, stack: Stack, joints: Joints, spans: Floats, hand_height: float, beat_s: float
    ) -> None:
        solver, floors = stack.scene.solver, joints.floors
        springs = solver.contact_stiffness * spans**2
        turns = joints.masses * joints.rises / springs
        layer_height = stack.settings.height_mm * MM
        heights = np.append(floors + layer_height / 2, hand_height)
        *at_layers, self.at_hand = (np.maximum(heights[:, None] - floors, 0) @ turns).tolist()
        self.at_top = at_layers[-1]
        mass = float(-np.diff(joints.masses, append=0) @ np.square(at_layers))
        elastic = float(springs @ turns**2)
        weight = GRAVITY * layer_height * float(joints.masses @ turns.cumsum() ** 2)
        stiffness = max(elastic - weight, _LEAST_STIFFNESS * elastic)
        decay = elastic / solver.relaxation_per_s / mass / 2
        rate = sqrt(decay**2 - stiffness / mass) or 1e-6
        self._gain = self.at_hand * beat_s / mass / (2 * rate)
        self._fast, self._slow = (exp((root - decay) * beat_s) for root in (-rate, rate))
        self._first = self._second = 0j

    def bear(self, force: float) -> float:
        """The mode's size after one more beat."""
        self._first = (self._first + force) * self._fast
        self._second = (self._second + force) * self._slow
        return float((self._gain * (self._second - self._first)).real)


def _bearing_spans(stack: Stack) -> Floats:
    """For each joint, how wide along x and along y the blocks that bear its load are."""
    settings, sizes = stack.settings, stack.scene.sizes
    heights = np.zeros((stack.height, 3))
    for position, block in stack.block_at.items():
        heights[position.layer - 1, position.slot] = sizes[block, 2]
    level = heights > heights.max(axis=1, keepdims=True) - _LEVEL_MM * MM
    widths = level.sum(axis=1) * settings.width_mm
    # A taller side block props the layer above on its inner edge, and so do two.
    widths = np.where(level[:, 0] & level[:, 2], settings.length_mm, widths)
    across = np.maximum(widths, settings.width_mm) * MM
    along = np.concatenate([[settings.length_mm * MM], across[:-1]])
    odd = np.arange(stack.height) % 2 == 0
    return np.column_stack([np.where(odd, along, across), np.where(odd, across, along)])
