"""A static model of a full tower, for asking what makes blocks tight without simulating one.

Blocks are rigid, and may sink, pitch and roll by small amounts. Each crossing of two blocks is four
springs that push and never pull. Unlike the simulator's boxes, a block may be of uneven thickness.
"""

from itertools import product

import numpy as np

PITCH_MM, HALF_WIDTH_MM = 25.5, 12.5
# Where the springs are along a block: the two edges of each of the three blocks that cross it.
STATIONS_MM = np.array(
    [slot * PITCH_MM + side * HALF_WIDTH_MM for slot in (-1, 0, 1) for side in (-1, 1)]
)
_STEADYING = 1e-9  # keeps the equations solvable while a block touches nothing


def loads(thickness_mm: np.ndarray, weights_per_mm: float) -> np.ndarray:
    """The load on each block, in block weights, for thicknesses by layer, slot and station."""
    layers = len(thickness_mm)
    motion, overlap, carrier = _springs(thickness_mm)
    gravity = np.tile([1.0, 0, 0], 3 * layers)

    def energy(pose: np.ndarray, stiffness: float) -> float:
        return stiffness / 2 * (np.maximum(overlap - motion @ pose, 0) ** 2).sum() + gravity @ pose

    pose = np.zeros(len(gravity))
    # Newton's method finds which springs touch far sooner if they begin soft.
    for stiffness in np.geomspace(1, weights_per_mm, 8):
        for _ in range(500):
            pushes = stiffness * np.maximum(overlap - motion @ pose, 0)
            unbalanced = motion.T @ pushes - gravity
            if np.abs(unbalanced).max() < 1e-4:
                break
            touching = motion[pushes > 0]
            matrix = stiffness * (touching.T @ touching + _STEADYING * np.eye(len(pose)))
            step, before = np.linalg.solve(matrix, unbalanced), energy(pose, stiffness)
            while energy(pose + step, stiffness) > before and np.abs(step).max() > 1e-14:
                step /= 2
            pose += step
        else:
            raise RuntimeError("the springs found no balance")
    return np.bincount(carrier + 3, pushes, 3 * layers + 3)[3:].reshape(layers, 3)


def _springs(thickness_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How each spring opens as the blocks move, how pressed it starts, and what is under it."""
    layers = len(thickness_mm)
    excess = (thickness_mm - thickness_mm.mean()) / 2  # of each face
    springs = list(product(range(layers), range(6), range(6)))
    motion = np.zeros((len(springs), 3 * layers, 3))
    overlap, carrier = np.zeros(len(springs)), np.zeros(len(springs), dtype=int)
    for row, (layer, along, across) in enumerate(springs):
        upper, carrier[row] = 3 * layer + across // 2, 3 * (layer - 1) + along // 2
        motion[row, upper] = 1, STATIONS_MM[along] / PITCH_MM, 2 * (across % 2) - 1
        overlap[row] = excess[layer, across // 2, along]
        if layer:
            motion[row, carrier[row]] = -1, -STATIONS_MM[across] / PITCH_MM, 1 - 2 * (along % 2)
            overlap[row] += excess[layer - 1, along // 2, across]
    return motion.reshape(len(springs), -1), overlap, carrier
