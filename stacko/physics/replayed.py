"""The engine of a version 1 game, which is copied by making its moves again.

Its PyBullet world lasts the whole game, and PyBullet cannot save or restore one exactly.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from stacko.physics.abilities import abilities
from stacko.physics.rigid import RigidEngine
from stacko.settings import PhysicsSettings


def is_replayed(physics: PhysicsSettings, version: int) -> bool:
    return version == 1 and abilities(physics).has_version_1


def _remembered(method: Callable[..., Any]) -> Any:
    @wraps(method)
    def call(self: "ReplayedEngine", *arguments: Any) -> Any:
        self.calls.append((method.__name__, arguments))
        return method(self, *arguments)

    return call


class ReplayedEngine(RigidEngine):
    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments
        self.calls: list[tuple[str, tuple[Any, ...]]] = []
        super().__init__(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments, {"calls": self.calls}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, arguments in state["calls"]:
            getattr(self, name)(*arguments)

    probe = _remembered(RigidEngine.probe)
    pull = _remembered(RigidEngine.pull)
    place = _remembered(RigidEngine.place)
    straighten = _remembered(RigidEngine.straighten)
    margin_mm = _remembered(RigidEngine.margin_mm)  # it is kept until the tower has moved
    redraw_errors = _remembered(RigidEngine.redraw_errors)
    play_out = _remembered(RigidEngine.play_out)
    close = _remembered(RigidEngine.close)
