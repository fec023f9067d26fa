"""Making moves again and again from one position, and sharing out the work among them."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from stacko.explaining.explanation import Tried
from stacko.game import Game
from stacko.inputs.seeds import DRAWN_SEEDS
from stacko.physics.abilities import abilities
from stacko.physics.engine import Reason, Technique
from stacko.rules import Move

# The default effort is counted in the engine's work rather than in seconds, so that a seed gives
# one answer on a fast machine and a slow one. docs/how-to/what-if.md says what it costs.
_WORK = 1.3e6
_USUAL_HZ = 2000
_LAST_SHARE, _FIRST_ROUND_SHARE = 0.5, 0.8
_GIVEN_UP_AT = 0.7  # which two falls in two trials exceed
_IF_HOPELESS, _MOST, _FINALISTS = 2, 8, 3


class Trials:
    """The nth trial of every move has the same seed. `tell` gets the share done, and the move."""

    def __init__(self, game: Game, seed: int, tell: Callable[[float, Tried], None]) -> None:
        self._game, self._seed, self._tell = game, seed, tell
        self._spent = 0.0  # as a share of the whole
        self._reasons: Counter[tuple[Move, Technique, Reason]] = Counter()

    def equally(self, ways: list[Tried], trials: int) -> list[Tried]:
        tried = list(ways)
        for done in range(trials * len(ways)):
            index = done // trials
            self._tell(done / (trials * len(ways)), tried[index])
            tried[index] = self._once_more(tried[index])
        return tried

    def within_effort(self, last: Tried, others: list[Tried], *, hopeless: bool) -> list[Tried]:
        """The last move first, then each other once, and then the best of the evident ones."""
        while last.trials < (_IF_HOPELESS if hopeless else _MOST) and self._spent < _LAST_SHARE:
            last = self._told(last)
        tried: list[Tried] = []
        for way in others:
            if self._spent < _FIRST_ROUND_SHARE or not tried:
                tried.append(self._told(way))
        while self._spent < 1:
            finalists = sorted(tried, key=_promise)[:_FINALISTS]
            if not (way_due := next((way for way in finalists if way.trials < _MOST), None)):
                break
            tried[tried.index(way_due)] = self._told(way_due)
        return [last, *tried]

    def usual_reason(self, way: Tried) -> Reason | None:
        """The commonest among this way's falls."""
        found = (key for key, _ in self._reasons.most_common())
        return next((why for *made, why in found if made == [way.move, way.technique]), None)

    def _told(self, way: Tried) -> Tried:
        self._tell(min(self._spent, 1.0), way)
        return self._once_more(way)

    def _once_more(self, way: Tried) -> Tried:
        scenario = self._game.scenario
        seed = int(np.random.default_rng([self._seed, way.trials]).integers(DRAWN_SEEDS))
        with self._game.copy(seed=seed) as game:
            before = game._work
            entry = game.step(way.move, way.technique)
            # An engine that takes longer steps divides them.
            dearness = _USUAL_HZ / (abilities(scenario.physics).base_hz or _USUAL_HZ)
            self._spent += (game._work - before) * dearness / _WORK
        if entry.reason:
            self._reasons[way.move, way.technique, entry.reason] += 1
        return way._replace(
            trials=way.trials + 1,
            falls=way.falls + entry.fell,
            gave_up=way.gave_up + (entry.gave_up and not entry.fell),
        )


def _promise(way: Tried) -> tuple[bool, float]:
    """An evident way decides the verdict, so it comes first for as long as it may be safe."""
    rate = likely_fall_rate(way)
    return not (way.evident and rate < _GIVEN_UP_AT), rate


def likely_fall_rate(way: Tried) -> float:
    """Laplace's rule, by which no fall in eight trials ranks before no fall in one."""
    return (way.falls + 1) / (way.trials + 2) if way.trials else 1.0
