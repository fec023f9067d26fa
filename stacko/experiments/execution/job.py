"""What every way of playing shares: a game by its number, batches of them, and the time limit."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from stacko.experiments.kinds.protocol import FAILURES, Played, Row, failure
from stacko.experiments.planning.lineups import same_folder
from stacko.experiments.planning.plan import Plan, trial_seed
from stacko.inputs.overrides import flattened

_LARGEST_BATCH = 500

_LONGEST_TICK_S = 0.25


@dataclass(frozen=True)
class Job:
    plan: Plan
    seed: int
    time_limit_s: float  # 0 is no limit
    imported: dict[str, str]  # digests of the users' modules that a worker must find unchanged
    sent: list[str]  # those that travel with the job instead

    def play(self, game: int) -> Played:
        started, row = time.perf_counter(), self._identity(game)
        point, values = self.plan.points[row["point"]], self.plan.sample.at(self.seed, row["trial"])
        try:
            scenario = self.plan.sampled(point, values)
            if values:
                row["sampled"] = json.dumps(_changes(point.scenario, scenario) | values)
            with same_folder():
                players = self.plan.agents.seat(scenario.players)
                outcome, moves = self.plan.kind.play(
                    self.plan.ready(scenario), row["seed"], players
                )
        except Exception as error:
            outcome, moves = failure(error), []
        return Played(row | outcome, moves, time.perf_counter() - started)

    def lost(self, game: int, ending: str) -> Played:
        """A game that never returned. How far it got depends on timing, so none of it is kept."""
        row = self._identity(game) | {"ending": ending, "error": FAILURES[ending]}
        return Played(row, [], self.time_limit_s or 1.0)

    def _identity(self, game: int) -> Row:
        trial, point = divmod(game, len(self.plan.points))
        row = {"game": game, "trial": trial, "point": point, "seed": trial_seed(self.seed, trial)}
        values = self.plan.sample.at(self.seed, trial)
        return row | {"sampled": json.dumps(values) if values else None}


def _changes(before: Any, after: Any) -> Row:
    """The sampled keys, and any whose default follows one of them."""
    old, new = (dict(flattened(scenario.model_dump(mode="json"))) for scenario in (before, after))
    return {key: value for key, value in new.items() if value != old.get(key)}


class Batches:
    """Hands out games in batches that take about `target_s`, judging by those played so far."""

    def __init__(self, games: Iterator[int], target_s: float) -> None:
        self._games, self._target_s = games, target_s
        self._count, self._seconds = 0, 0.0

    def take(self) -> list[int]:
        fitting = int(self._target_s * self._count / max(self._seconds, 1e-6))
        return list(islice(self._games, max(1, min(fitting, self._count, _LARGEST_BATCH))))

    def note(self, played: Played) -> Played:
        self._count += 1
        self._seconds += played.seconds
        return played


class Watchdog:
    """Calls `on_expiry` from its own thread, at every tick, while a game is over its limit.

    It counts ticks rather than reading a clock, so that a laptop's sleep or a suspended
    process uses up no game's time.
    """

    def __init__(self, limit_s: float, on_expiry: Callable[[], None]) -> None:
        self.expired = False
        self._limit_s, self._on_expiry = limit_s, on_expiry
        self._tick_s = min(_LONGEST_TICK_S, limit_s / 4)
        self._used_s: float | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def start(self) -> None:
        with self._lock:
            # The first tick may come at once, so it does not count.
            self._used_s, self.expired = -self._tick_s, False

    def stop(self) -> None:
        with self._lock:
            self._used_s = None

    def __enter__(self) -> Self:
        if self._limit_s:
            threading.Thread(target=self._watch, name="stacko-watchdog", daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(self._tick_s):
            with self._lock:
                if self._used_s is None:
                    continue
                self._used_s += self._tick_s
                if self._used_s >= self._limit_s:
                    self.expired = True
                    self._on_expiry()
