"""How a tower would bend on its contact springs while a shortcut holds it rigid.

Each joint is a hinge on four springs, and the tower has one mode along x and one along y. No block
is moved by this. The fingers feel it as a tower that gives, and it fills in the reported sway.
"""

from cmath import exp, sqrt

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.joints import Joints, joints_of
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.physics.sim.world import Vector

_LEVEL_MM = 0.02  # a block this near to the tallest of its layer bears a load too
_LEAST_STIFFNESS = 0.3  # of the springs' own, however near the weight comes to buckling them
_RINGING_S = 0.25


class Bending:
    """Under a hand that works at one block, a beat at a time."""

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
            joints, height = joints_of(stack) if held_rigid else None, scene.pose(block)[0][2]
            spans = _bearing_spans(stack).T if joints else []
            self._modes = [_Mode(stack, joints, s, height, self._beat_s) for s in spans if joints]
        if self._modes:
            self._advance(force if held_rigid else (0.0, 0.0, 0.0))

    def _advance(self, force: Vector) -> None:
        along_x, along_y = self._modes or ()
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
