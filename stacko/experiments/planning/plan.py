"""A plan: the points of an experiment, which game is played where, and whether they differ."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from itertools import product
from math import prod
from typing import Any, NamedTuple

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Kind, ignored_keys
from stacko.experiments.planning.lineups import LineupAgents
from stacko.experiments.planning.request import Request, house_named_in, seated
from stacko.experiments.planning.varied_keys import Ranges, Sample, Values, as_shown
from stacko.game.scenario import under_rules
from stacko.inputs.arguments import DRAWN_SEEDS
from stacko.inputs.cases import at
from stacko.inputs.measured_blocks import MEASURED_KEY, with_measurements
from stacko.inputs.overrides import apply_overrides, flattened
from stacko.inputs.validation import validate
from stacko.measured import MEASURED_COLUMNS
from stacko.rules.house import STANDARD

MAX_POINTS = 1000


class Point(NamedTuple):
    """One seating of one line-up at one set of swept values."""

    condition: int  # shared by the rotations of a line-up, which are neighbours
    values: dict[str, Any]
    lineup: tuple[str, ...]
    scenario: Any  # with any sampled keys in the middle of their ranges
    settings: dict[str, Any]  # as they were typed, since one key's default may follow another


Extremes = Sequence[tuple[Point, Any]]  # scenarios that span the plan, each with its point


@dataclass(frozen=True)
class Plan:
    """Game `trial * len(points) + point` keeps its number when more trials are added."""

    kind: Kind
    points: tuple[Point, ...]
    agents: LineupAgents
    sample: Sample
    held: dict[str, Any]  # keys whose default would have differed between the games

    @property
    def conditions(self) -> list[Point]:
        """One point of each."""
        return list({point.condition: point for point in self.points}.values())

    @property
    def cautions(self) -> list[str]:
        found = [text for _, scenario in self.extremes() for text in self.kind.cautions(scenario)]
        unused = _ignored_keys(self.kind, self.extremes(), self.sample.ranges)
        found += [f"{key} is sampled, but {who} ignores it" for key, who in unused.items()]
        return list(dict.fromkeys(found))

    def extremes(self) -> Extremes:
        """Each condition's scenario, at corners of the ranges if any key is sampled."""
        corners = [*self.sample.hardest, *self.sample.corners] if self.sample.ranges else [{}]
        return [(point, self.sampled(point, one)) for point in self.conditions for one in corners]

    def sampled(self, point: Point, values: Values) -> Any:
        """The point's scenario with these values of the sampled keys."""
        return self._naming_causes(self._at, point, values) if values else point.scenario

    @property
    def versions(self) -> dict[str, str]:
        drawn_by = {"scipy": metadata.version("scipy")} if self.sample.ranges else {}
        return self.kind.versions([point.scenario for point in self.points]) | drawn_by

    @property
    def players(self) -> list[str]:
        seated = (name for point in self.points for name in point.lineup)
        return list(dict.fromkeys(map(self.agents.agent_of, seated)))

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
        """Set up games for each condition, so that a hopeless one is refused at once."""

        def start(point: Point, values: Values) -> None:
            scenario = self._at(point, values) if values else point.scenario
            self.kind.check_start(self.ready(scenario), trial_seed(seed, 0))

        for point, values in product(self.conditions, self.sample.hardest):
            self._naming_causes(start, point, values)

    def _at(self, point: Point, values: Values) -> Any:
        return validate(self.kind.model, apply_overrides(point.settings, values))

    def _naming_causes(
        self, attempt: Callable[[Point, Values], Any], point: Point, values: Values
    ) -> Any:
        """An error names only the sampled keys that it needs, of what may be dozens."""
        try:
            return attempt(point, values)
        except InputError as first:
            error, needed = first, dict(values)
        for key in values:
            fewer = {other: value for other, value in needed.items() if other != key}
            try:
                attempt(point, self.sample.middle | fewer)
            except InputError as still:
                error, needed = still, fewer
        advice = f". Narrow the range of {' or '.join(needed)} with --sample" if needed else ""
        raise InputError(f"{_naming(point.values | needed)}{str(error).rstrip('.')}{advice}")


def trial_seed(run_seed: int, trial: int) -> int:
    """The seed of a trial's games. Hashing keeps runs with neighbouring seeds from sharing any."""
    first = int.from_bytes(hashlib.sha256(str(run_seed).encode()).digest()[:8])
    return (first + trial) % DRAWN_SEEDS


def make_plan(request: Request) -> Plan:
    plan = _laid_out(request)
    with at(request.where):
        extremes = plan.extremes()
        for values in plan.sample.whole_values():
            plan.sampled(plan.points[0], values)
        _require_effects(plan.kind, extremes, plan.sample.ranges)
    held = plan.kind.common_defaults([scenario for _, scenario in extremes])
    if not held or held.keys() & request.sweep.keys():
        return plan
    steady = replace(request, settings=apply_overrides(request.settings, held))
    return replace(_laid_out(steady), held=held)


def _laid_out(request: Request) -> Plan:
    sweep, lineups = request.sweep, request.lineups or [None]
    _require_few(prod(map(len, sweep.values())) * len(lineups))
    typings = [dict(zip(sweep, typed, strict=True)) for typed in product(*sweep.values())]
    sample = _sample(request, typings[0], lineups[0])
    points: list[Point] = []
    for condition, (typed, lineup) in enumerate(product(typings, lineups)):
        settings, scenario, values = _scenario_at(request, typed | sample.middle, lineup)
        swept = {key: values[key] for key in typed}
        for seating in _rotations(scenario.players) if request.rotate else [scenario.players]:
            seats = {"players": seating}
            turned = scenario.model_copy(update=seats)
            points.append(Point(condition, swept, scenario.players, turned, settings | seats))
    _require_few(len(points))
    _require_distinct(points, request.where)
    return Plan(request.kind, tuple(points), request.agents, sample, {})


def _sample(request: Request, typed: dict[str, Any], lineup: Any) -> Sample:
    """The scenario says which keys are whole numbers, whatever their ends look like."""
    if not request.sample:
        return Sample({})
    ends = ({key: pair[side] for key, pair in request.sample.items()} for side in (0, 1))
    (*_, lows), (*_, highs) = (_scenario_at(request, typed | end, lineup) for end in ends)
    for key in request.sample:
        if type(lows[key]) not in (int, float):
            raise InputError(f"{request.where}: {key} is not a number, so sweep it instead")
    return Sample({key: (lows[key], highs[key]) for key in request.sample})


def _scenario_at(
    request: Request, typed: dict[str, Any], lineup: Any
) -> tuple[dict[str, Any], Any, dict[str, Any]]:
    """One condition's settings, its scenario, and the `typed` values as that understood them."""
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

    def cannot_vary(key: str, why: str) -> InputError:
        how = "sampled" if key in request.sample else "swept"
        return InputError(f"{request.where}: {key} cannot be {how}, because {why}")

    for column, spread in MEASURED_COLUMNS.items():
        replaced = typed.keys() & {f"blocks.{column}", f"blocks.{spread}"}
        if replaced and understood.get(f"{MEASURED_KEY}.{column}"):
            raise cannot_vary(min(replaced), f"the column {column} of {MEASURED_KEY} replaces it")
    if unknown := [key for key in typed if key not in understood]:
        raise cannot_vary(unknown[0], "it is not one key")
    values = {key: understood[key] for key in typed}
    return settings, scenario, values | ({"players": typed["players"]} if is_count else {})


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
                f"{where}: {_naming(point.values)}the games of {as_shown(point.scenario.players)} "
                "would be played twice; a swept value or a line-up is repeated"
            )
        seen.add(point.scenario)


def _naming(values: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{key} = {as_shown(value)}" for key, value in values.items())
    return f"at {listed}: " if listed else ""


def _ignored_keys(kind: Kind, extremes: Extremes, keys: Iterable[str]) -> dict[str, str]:
    return ignored_keys(kind, [scenario for _, scenario in extremes], keys)


def _require_effects(kind: Kind, extremes: Extremes, ranges: Ranges) -> None:
    """A sweep or a sample that cannot change a game would read as "no effect"."""
    swept = extremes[0][0].values
    for key, who in _ignored_keys(kind, extremes, swept).items():
        raise InputError(
            f"{who} ignores {key}, so a sweep of it would play the same games at every point"
        )
    for key in swept:
        _require_unlike_values(kind, extremes, key)
    unused = _ignored_keys(kind, extremes, ranges)
    if ranges and len(unused) == len(ranges):
        key, who = next(iter(unused.items()))
        raise InputError(f"{who} ignores {key}, so the sample could change no game")
    for key in ranges.keys() - unused.keys():
        high = ranges[key][1]
        effects = [kind.in_effect(scenario, key, high) for _, scenario in extremes]
        if all(value != high for value, _ in effects):
            raise InputError(f"the range of {key} cannot reach {high:g}, because {effects[0][1]}")


def _require_unlike_values(kind: Kind, extremes: Extremes, key: str) -> None:
    """Two values may come to the same at some points of a grid, but not at all of them."""
    effects: dict[str, list[Any]] = {}
    reason = ""
    for point, scenario in extremes:
        value, why = kind.in_effect(scenario, key, point.values[key])
        if not kind.ignored_by(scenario, key):
            effects.setdefault(as_shown(point.values[key]), []).append(value)
            reason = why or reason
    firsts: dict[str, str] = {}
    for shown, values in effects.items():
        if (first := firsts.setdefault(repr(values), shown)) != shown:
            raise InputError(
                f"{key} = {first} and {shown} would play the same games, because {reason}"
            )
