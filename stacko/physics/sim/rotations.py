"""Quaternion arithmetic on plain tuples: the hand needs it at every step, where numpy is slow."""

from math import atan2, cos, pi, sin

from stacko.physics.sim.world import Quaternion, Vector


def axes(quaternion: Quaternion) -> tuple[Vector, Vector, Vector]:
    """The directions of a block's length, width and height."""
    x, y, z, w = quaternion
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )


def yaw(quaternion: Quaternion) -> float:
    x, y, z, w = quaternion
    return atan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z))


def turned(quaternion: Quaternion, angle: float) -> Quaternion:
    """The same block turned about its own vertical axis."""
    x, y, z, w = quaternion
    c, s = cos(angle / 2), sin(angle / 2)
    return (x * c + y * s, y * c - x * s, z * c + w * s, w * c - z * s)


def turn_between(start: Quaternion, end: Quaternion) -> Vector:
    """The small rotation from one to the other, as a vector in the world's frame."""
    (a, b, c, d), (x, y, z, w) = start, end
    twice = 2.0 if w * d + x * a + y * b + z * c >= 0 else -2.0
    return (
        twice * (x * d - w * a - y * c + z * b),
        twice * (y * d - w * b - z * a + x * c),
        twice * (z * d - w * c - x * b + y * a),
    )


def wrapped(angle: float) -> float:
    """The same angle, between -pi and pi."""
    return (angle + pi) % (2 * pi) - pi
