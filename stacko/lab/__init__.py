"""Measurements of a tower with no players: leave it, tilt it, shake it, bump it or push it.

Each takes a `Tower`, which is built square, or the true poses from `game.arrangement()`.
"""

from stacko.lab.bumping import BumpResult, bump
from stacko.lab.measurements import (
    PushResult,
    RestResult,
    ShakeResult,
    TiltResult,
    push,
    rest,
    shake,
    tilt,
)
from stacko.lab.validation import Check, validate

__all__ = [
    "BumpResult",
    "Check",
    "PushResult",
    "RestResult",
    "ShakeResult",
    "TiltResult",
    "bump",
    "push",
    "rest",
    "shake",
    "tilt",
    "validate",
]
