"""Several blocks as one rigid body."""

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.boxes import frames_of, left_product
from stacko.physics.sim.rotations import axes, quaternion_of
from stacko.physics.sim.world import Body, Box, Quaternion, Vector

MOST_MERGED = 16  # PyBullet drops the shapes of a body beyond this many, without a word


class Merged:
    """Blocks of neighbouring layers, which keep their places relative to each other."""

    def __init__(self, poses: Floats, sizes: Floats, masses: Floats, velocities: Floats) -> None:
        assert len(masses) <= MOST_MERGED
        mass = float(masses.sum())
        centre = masses @ poses[:, :3] / mass
        arms, frames = poses[:, :3] - centre, frames_of(poses)
        own = masses[:, None] * ((sizes**2).sum(axis=1, keepdims=True) - sizes**2) / 12
        spinning = np.einsum("nk,nki,nkj->nij", own, frames, frames)
        spread = (masses[:, None] * arms).T @ arms
        inertia = spinning.sum(axis=0) + np.trace(spread) * np.eye(3) - spread
        moments, principal = np.linalg.eigh(inertia)
        principal[:, 2] *= np.sign(np.linalg.det(principal))
        turn = quaternion_of(principal)
        self._arms = arms @ principal
        self._turns = poses[:, 3:] @ left_product(turn * (-1, -1, -1, 1))

        velocity, spin = np.zeros((2, 3))
        if velocities.any():  # both momenta are kept
            velocity = masses @ velocities[:, :3] / mass
            orbits = masses @ np.cross(arms, velocities[:, :3])
            spins = np.einsum("nij,nj->i", spinning, velocities[:, 3:])
            spin = np.linalg.solve(inertia, orbits + spins)

        shapes = (sizes / 2, self._arms, self._turns)
        boxes = [Box(*box) for box in zip(*(rows.tolist() for rows in shapes), strict=True)]
        self.body = Body(
            mass,
            centre.tolist(),
            turn.tolist(),
            boxes,
            moments.tolist(),
            velocity.tolist(),
            spin.tolist(),
        )

    def poses(self, centre: Vector, turn: Quaternion) -> Floats:
        """Its blocks' poses, when the body has this one."""
        centres = self._arms @ np.array(axes(turn)) + centre
        return np.concatenate([centres, self._turns @ left_product(np.array(turn))], axis=1)

    def velocities(self, turn: Quaternion, velocity: Vector, spin: Vector) -> Floats:
        linear = np.cross(spin, self._arms @ np.array(axes(turn))) + velocity
        return np.concatenate([linear, np.broadcast_to(spin, linear.shape)], axis=1)
