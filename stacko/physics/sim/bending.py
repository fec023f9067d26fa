"""How far a tower would have swayed on its contact springs while a shortcut held it rigid.

Each joint is a hinge on four springs, and the tower has one mode along x and one along y. This only
fills in the reported sway. It never moves a block.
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
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._forces: list[tuple[float, float]] = []
        self._beat_s = self._height = 0.0
        self._held_rigid = False

    def bear(self, force: Vector, block: int, seconds: float) -> None:
        """Note one beat's force on the tower."""
        scene = self._stack.scene
        if not self._forces:
            self._beat_s, self._height = seconds, scene.pose(block)[0][2]
        self._forces.append(force[:2])
        self._held_rigid = len(scene.frozen) > 1

    def sways(self) -> Floats:
        """How far the top would have gone at each beat. Empty if every block was integrated."""
        joints = joints_of(self._stack) if self._held_rigid else None
        if joints is None:
            return np.empty(0)
        ringing = [(0.0, 0.0)] * round(_RINGING_S / self._beat_s)
        spans = _bearing_spans(self._stack)
        paths = [
            self._top_path(joints, spans[:, axis], forces)
            for axis, forces in enumerate(zip(*self._forces, *ringing, strict=True))
        ]
        return np.asarray(np.hypot(paths[0], paths[1]))

    def _top_path(self, joints: Joints, spans: Floats, forces: tuple[float, ...]) -> list[float]:
        """Rayleigh's method, with the shape that a sideways gravity would give."""
        solver, floors = self._stack.scene.solver, joints.floors
        springs = solver.contact_stiffness * spans**2
        turns = joints.masses * joints.rises / springs

        def shape(heights: Floats) -> Floats:
            return np.maximum(heights[:, None] - floors, 0) @ turns

        layer_height = self._stack.settings.height_mm * MM
        at_layers = shape(floors + layer_height / 2)
        mass = float(-np.diff(joints.masses, append=0) @ at_layers**2)
        elastic = float(springs @ turns**2)
        weight = GRAVITY * layer_height * float(joints.masses @ turns.cumsum() ** 2)
        stiffness = max(elastic - weight, _LEAST_STIFFNESS * elastic)
        decay = elastic / solver.relaxation_per_s / mass / 2
        rate = sqrt(decay**2 - stiffness / mass) or 1e-6
        gain = float(shape(np.array([self._height]))[0] * at_layers[-1]) / mass
        fast, slow = (exp((root - decay) * self._beat_s) for root in (-rate, rate))
        first, second, path = 0j, 0j, []
        for force in forces:
            first = (first + force * self._beat_s) * fast
            second = (second + force * self._beat_s) * slow
            path.append((gain * (second - first) / (2 * rate)).real)
        return path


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
