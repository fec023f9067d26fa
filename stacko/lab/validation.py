"""The simulator beside closed forms, each with a tolerance that is fixed here."""

from collections.abc import Callable, Iterator
from functools import partial
from math import atan, degrees, inf
from typing import Any, NamedTuple

import numpy as np

from stacko.inputs.arguments import checked
from stacko.lab import closed_forms
from stacko.lab.bench import require_simulator
from stacko.lab.closed_forms import EQUAL_BLOCKS, FULL
from stacko.lab.measurements import rest, tilt
from stacko.lab.towers import late_tower, tower_of
from stacko.rules import Position, Tower
from stacko.settings import PhysicsSettings
from stacko.stability import analyse

_FRICTION = EQUAL_BLOCKS.friction


class Check(NamedTuple):
    """A simulated value beside its closed form."""

    name: str
    unit: str
    expected: float
    simulated: float
    tolerance: float  # in the same unit

    @property
    def passed(self) -> bool:
        return abs(self.simulated - self.expected) <= self.tolerance


_Measure = Callable[[PhysicsSettings], float]


class _Case(NamedTuple):
    name: str
    unit: str
    expected: float
    tolerance: float
    measure: _Measure
    quick: bool


@checked
def validate(*, quick: bool = False, physics: PhysicsSettings | None = None) -> list[Check]:
    """Run every check, in about a minute and a half. `quick` runs one or two of each kind.

    `physics` chooses the engine and its fidelity. Raises InputError if that is not a simulator.
    """
    physics = physics or PhysicsSettings()
    require_simulator(physics)
    return list(run_checks(quick=quick, physics=physics))


def run_checks(*, quick: bool, physics: PhysicsSettings) -> Iterator[Check]:
    for kind in (_resting, _sliding, _tipping, _overhanging, _pulling, _rocking, _swaying):
        for case in kind():
            if case.quick or not quick:
                simulated = case.measure(physics)
                yield Check(case.name, case.unit, case.expected, simulated, case.tolerance)


def _within_share(
    name: str, unit: str, expected: float, share: float, measure: _Measure, quick: bool
) -> _Case:
    return _Case(name, unit, expected, share * expected, measure, quick)


def _late(moves: int) -> Tower:
    return late_tower(np.random.default_rng(moves), moves)


def _drift_mm(tower: Tower, seconds: float, physics: PhysicsSettings) -> float:
    """A tower that needed a second try fails, since a game would get none."""
    result = rest(tower, seconds, physics=physics, progress=False)
    return inf if result.fell or result.tries > 1 else result.drift_mm


def _tilt_deg(tower: Tower, direction_deg: float, physics: PhysicsSettings) -> float:
    options: dict[str, Any] = {"blocks": EQUAL_BLOCKS, "physics": physics, "progress": False}
    return tilt(tower, direction_deg=direction_deg, rigid=True, **options).angle_deg


def _resting() -> Iterator[_Case]:
    for name, tower, quick in (("full tower", FULL, False), ("after 30 moves", _late(30), True)):
        seconds = 2 if quick else 10
        drift = partial(_drift_mm, tower, seconds)
        yield _Case(f"drift in {seconds} s, {name}", "mm", 0, 0.1, drift, quick)
        support = partial(closed_forms.worst_support_share, tower)
        yield _Case(f"support over weight, worst layer, {name}", "", 1, 0.01, support, quick)
        gain = partial(closed_forms.energy_gain_mm, tower)
        yield _Case(f"energy gained, as lift, {name}", "mm", 0, 0.0005, gain, quick)
    yield _Case(
        "drift in 10 s, after 40 moves", "mm", 0, 0.1, partial(_drift_mm, _late(40), 10), False
    )


def _sliding() -> Iterator[_Case]:
    expected = degrees(atan(_FRICTION))
    for way, direction_deg in (("along", 0), ("across", 90), ("at 45 degrees to", 45)):
        measure = partial(_tilt_deg, tower_of("b"), direction_deg)
        yield _within_share(f"sliding angle, {way} a block", "deg", expected, 0.02, measure, True)
    measure = partial(_tilt_deg, tower_of(*["abc"] * 3), 30)
    yield _within_share("sliding angle, 3 full layers", "deg", expected, 0.02, measure, False)
    for way, direction_deg in (("lengthwise", 0), ("sideways", 90)):
        name, measure = f"sliding distance, {way}", partial(closed_forms.skidded_mm, direction_deg)
        yield _within_share(name, "mm", closed_forms.SKID_MM, 0.03, measure, True)


def _column_tips_deg(blocks: int) -> float:
    return degrees(atan(EQUAL_BLOCKS.width_mm / (blocks * EQUAL_BLOCKS.height_mm)))


def _tipping() -> Iterator[_Case]:
    for blocks in (7, 9, 15):
        name, expected = f"tipping angle, column of {blocks}", _column_tips_deg(blocks)
        measure = partial(_tilt_deg, tower_of(*"b" * blocks), 90)
        yield _within_share(name, "deg", expected, 0.02, measure, blocks == 9)
    name = "tipping angle, column of 9, at a game's step"
    measure = partial(closed_forms.tilt_at_game_step_deg, tower_of(*"b" * 9), 90)
    yield _within_share(name, "deg", _column_tips_deg(9), 0.05, measure, True)
    statics = analyse(_late(20))
    measure = partial(_tilt_deg, _late(20), statics.tip_direction_deg)
    name = "tipping angle, after 20 moves, against statics"
    yield _within_share(name, "deg", statics.tip_angle_deg, 0.02, measure, False)


def _overhanging() -> Iterator[_Case]:
    for blocks in (2, 4, 6):
        expected = sum(1 / (2 * index) for index in range(1, blocks + 1))
        measure = partial(closed_forms.greatest_overhang_lengths, blocks)
        name = f"harmonic overhang, {blocks} blocks"
        yield _within_share(name, "lengths", expected, 0.03, measure, blocks == 4)


def _pulling() -> Iterator[_Case]:
    """Friction acts on each face that slides, with the load that statics alone puts on it.

    Two blocks side by side share their load in no determinate way, so each case has just one.
    """
    above = ("abc", "abc")
    cases = (
        ("an unloaded block", tower_of("abc", "b"), False, 1),
        ("a block with 6 riding on it", tower_of("abc", "b", *above), False, 6 + 1),
        ("a block under 6 that are held", tower_of("abc", "b", *above), True, 2 * 6 + 1),
    )
    for name, tower, braced, loads in cases:
        measure = partial(closed_forms.pull_force_weights, tower, Position(2, 1), braced=braced)
        yield _within_share(
            f"pull force, {name}", "weights", _FRICTION * loads, 0.03, measure, True
        )


def _rocking() -> Iterator[_Case]:
    """The second also tests what an impact takes, for which the closed form is an idealisation."""
    for impacts, name, share in ((0, "a block on end", 0.02), (1, "after one impact", 0.05)):
        expected = closed_forms.rocking_period_s(impacts)
        measure = partial(closed_forms.rocked_period_s, impacts)
        yield _within_share(f"rocking period, {name}", "s", expected, share, measure, True)


def _swaying() -> Iterator[_Case]:
    """Statics against a beam's closed form, and the simulator against each of them."""
    column, expected = tower_of(*"b" * 20), closed_forms.column_hz(20)
    by_statics = analyse(column, blocks=EQUAL_BLOCKS).frequency_hz
    name = "frequency, column of 20, by statics"
    yield _within_share(name, "Hz", expected, 0.02, lambda _: by_statics, True)
    measure = partial(closed_forms.ring_down_hz, column, EQUAL_BLOCKS)
    yield _within_share("frequency, column of 20, rung down", "Hz", expected, 0.1, measure, True)
    for stage, tower in (
        ("full tower", FULL),
        *((f"after {n} moves", _late(n)) for n in (10, 30)),
    ):
        name, expected = f"frequency, {stage}, against statics", analyse(tower).frequency_hz
        measure = partial(closed_forms.ring_down_hz, tower, None)
        yield _within_share(name, "Hz", expected, 0.1, measure, False)
