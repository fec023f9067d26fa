"""Playing one game of a plan by its number, wherever that is done."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from stacko.experiments.kinds.protocol import FAILURES, Played, Row, failure
from stacko.experiments.planning.plan import Plan, trial_seed
from stacko.experiments.planning.working_folder import same_folder
from stacko.inputs.overrides import flattened

_LARGEST_BATCH = 500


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
