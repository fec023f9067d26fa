"""A plan: the points of an experiment, and which game is played where."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Kind
from stacko.experiments.planning.lineups import LineupAgents
from stacko.experiments.planning.request import Request, house_named_in, seated
from stacko.experiments.planning.sweep import as_shown
from stacko.game.scenario import under_rules
from stacko.inputs.measured_blocks import MEASURED_KEY, with_measurements
from stacko.inputs.overrides import apply_overrides, flattened
from stacko.inputs.seeds import DRAWN_SEEDS
from stacko.inputs.spelling import quoted
from stacko.inputs.validation import validate
from stacko.measured import MEASURED_COLUMNS
from stacko.rules.loaded_rules import STANDARD

MAX_POINTS = 1000


class Point(NamedTuple):
    """One seating of one line-up at one set of swept values."""

    condition: int  # shared by the rotations of a line-up, which are neighbours
    values: dict[str, Any]
    lineup: tuple[str, ...]
    scenario: Any


@dataclass(frozen=True)
class Plan:
    """Game `trial * len(points) + point` keeps its number when more trials are added."""

    kind: Kind
    points: tuple[Point, ...]
    agents: LineupAgents

    @property
    def cautions(self) -> list[str]:
        found = (text for point in self.points for text in self.kind.cautions(point.scenario))
        return list(dict.fromkeys(found))

    @property
    def versions(self) -> dict[str, str]:
        return self.kind.versions([point.scenario for point in self.points])

    @property
    def players(self) -> list[str]:
        return list(dict.fromkeys(name for point in self.points for name in point.lineup))

    @property
    def house_rules(self) -> list[str]:
        names = dict.fromkeys(house_named_in(point.scenario) for point in self.points)
        return [name for name in names if name != STANDARD]

    def ready(self, scenario: Any) -> Any:
        """A point's scenario only names its house rules. This gives it their class."""
        name = house_named_in(scenario)
        return scenario if name == STANDARD else under_rules(scenario, self.agents.rules(name))

    def check_players(self) -> None:
        """Refuse agents and house rules that could play no game at all."""
        for name in self.house_rules:
            self.agents.rules(name)
        self.agents.check(self.players)

    def check_starts(self, seed: int) -> None:
        """Set up one game for each condition, so that a hopeless one is refused at once."""
        for point in {point.condition: point for point in self.points}.values():
            try:
                self.kind.check_start(self.ready(point.scenario), trial_seed(seed, 0))
            except InputError as error:
                raise InputError(f"{_at(point.values)}{error}") from None


def trial_seed(run_seed: int, trial: int) -> int:
    """The seed of a trial's games. Hashing keeps runs with neighbouring seeds from sharing any."""
    first = int.from_bytes(hashlib.sha256(str(run_seed).encode()).digest()[:8])
    return (first + trial) % DRAWN_SEEDS


def make_plan(request: Request) -> Plan:
    sweep, lineups = request.sweep, request.lineups or [None]
    _require_few(prod(map(len, sweep.values())) * len(lineups))
    points: list[Point] = []
    grid = product(product(*sweep.values()), lineups)
    for condition, (typed, lineup) in enumerate(grid):
        scenario, values = _scenario_at(request, dict(zip(sweep, typed, strict=True)), lineup)
        seatings = _rotations(scenario.players) if request.rotate else [scenario.players]
        points += [
            Point(condition, values, scenario.players, scenario.model_copy(update={"players": s}))
            for s in seatings
        ]
    _require_few(len(points))
    _require_distinct(points, request.where)
    for key in sweep:
        ignoring = [request.kind.ignored_by(point.scenario, key) for point in points]
        if all(ignoring):
            raise InputError(
                f"{request.where}: {ignoring[0]} ignores {key}, so a sweep of it would play the "
                "same games at every point"
            )
    return Plan(request.kind, tuple(points), request.agents)


def _scenario_at(
    request: Request, typed: dict[str, Any], lineup: Any
) -> tuple[Any, dict[str, Any]]:
    """One condition's scenario, and its swept values as the scenario understood them."""
    settings = with_measurements(apply_overrides(request.settings, typed))
    players = request.agents.names(settings.get("players") if lineup is None else lineup)
    is_count = type(typed.get("players")) is int
    if is_count:
        players = seated(players, request.agents.names(request.settings.get("players")))
    if players is not None:
        settings["players"] = players
    scenario = validate(request.kind.model, settings, request.where)
    understood = dict(flattened(scenario.model_dump(mode="json")))
    understood.setdefault(MEASURED_KEY, understood.get(f"{MEASURED_KEY}.file"))
    for column, spread in MEASURED_COLUMNS.items():
        replaced = typed.keys() & {f"blocks.{column}", f"blocks.{spread}"}
        if replaced and understood.get(f"{MEASURED_KEY}.{column}"):
            raise InputError(
                f"{request.where}: {min(replaced)} cannot be swept, because the column {column} "
                f"of {MEASURED_KEY} replaces it"
            )
    if unknown := [key for key in typed if key not in understood]:
        raise InputError(f"{request.where}: {quoted(unknown[0])} is not a key that can be swept")
    values = {key: understood[key] for key in typed}
    return scenario, values | ({"players": typed["players"]} if is_count else {})


def _rotations(players: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Each distinct way to turn the table: `a,b,a,b` has two."""
    return iter(dict.fromkeys(players[-k:] + players[:-k] for k in range(len(players))))


def _require_few(points: int) -> None:
    if points > MAX_POINTS:
        raise InputError(f"the plan has {points:,} points, and the limit is {MAX_POINTS:,}")


def _require_distinct(points: Sequence[Point], where: str) -> None:
    seen = set()
    for point in points:
        if point.scenario in seen:
            raise InputError(
                f"{where}: {_at(point.values)}the games of {as_shown(point.scenario.players)} "
                "would be played twice; a swept value or a line-up is repeated"
            )
        seen.add(point.scenario)


def _at(values: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{key} = {as_shown(value)}" for key, value in values.items())
    return f"at {listed}: " if listed else ""
