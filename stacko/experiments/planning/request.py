"""What a user asks for: a scenario file, and the changes to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, cycle, islice
from typing import Any

from pydantic import BaseModel, Field

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Kind
from stacko.experiments.kinds.registry import kind_named
from stacko.experiments.planning.lineups import LineupAgents
from stacko.experiments.planning.varied_keys import (
    NULL,
    Ranges,
    Sweep,
    as_shown,
    as_typed,
    read_ranges,
    read_sweep,
)
from stacko.inputs.cases import at
from stacko.inputs.files import PathLike, read_text
from stacko.inputs.measured_blocks import MEASURED_KEY, located
from stacko.inputs.overrides import apply_overrides, flattened
from stacko.inputs.scenario_files import (
    EXPERIMENT_TABLES,
    RawScenario,
    bundled_scenarios,
    read_scenario,
)
from stacko.inputs.spelling import british, nearest, quoted
from stacko.inputs.validation import plain, validate
from stacko.measured import MEASURED_COLUMNS
from stacko.rules.house import HOUSE_KEY, STANDARD
from stacko.rules.seats import check_player_count
from stacko.settings import Section

MAX_GAMES = 10**9
_MOST_FOR_A_PRECISION = 10_000  # unless a number of games is given too


class ExperimentSettings(Section):
    games: int = Field(100, ge=1, le=MAX_GAMES)  # at each point
    precision: float | None = Field(None, gt=0)  # stop once every mean is known to within this
    lineups: list[Any] | None = None
    rotate: bool | None = None  # by default, line-ups rotate and plain `players` do not
    time_limit_s: float | None = Field(None, ge=0, le=10**7)  # 0 is no limit


class _Tables(Section):
    experiment: ExperimentSettings = ExperimentSettings()


@dataclass(frozen=True, kw_only=True)
class Request:
    kind: Kind
    where: str  # what to call the scenario in a message
    settings: dict[str, Any]  # of one game, not yet checked
    sweep: Sweep
    sample: Ranges
    lineups: list[Any]
    rotate: bool
    agents: LineupAgents
    experiment: ExperimentSettings
    games_given: bool  # by the caller, rather than by the file
    arguments: list[str]  # of `stacko run`, but for --games, --precision, --seed and --out
    source: str | None  # the text of a scenario file that is not bundled


def read_request(
    scenario: BaseModel | PathLike,
    overrides: Mapping[str, Any],
    sweep: Mapping[str, Any] | None = None,
    own_agents: Mapping[str, Any] | None = None,
    sample: Mapping[str, Any] | None = None,
) -> Request:
    """`overrides` has dotted keys of the game and of `[experiment]`. They win over the file."""
    changes = {british(key): plain(value) for key, value in flattened(overrides)}
    texts = ("name", "description")
    changes |= {k: None for k, v in changes.items() if k not in texts and str(v) == NULL}
    added, ranges = read_sweep(sweep or {}), read_ranges(sample or {})
    if isinstance(scenario, BaseModel):
        changes = _own_values(scenario, [*added, *ranges, *changes]) | changes
        scenario = kind_named(str(getattr(scenario, "game", None))).default_scenario
    raw = read_scenario(scenario)
    kind = kind_named(raw.game)
    _check_tables(raw, kind)
    agents = LineupAgents(kind.built_in, own_agents)
    _name_players(changes, agents)
    ours = {key: changes.pop(key) for key in list(changes) if key.startswith("experiment.")}
    tables = apply_overrides({"experiment": raw.data.get("experiment", {})}, ours)
    experiment = validate(_Tables, tables, raw.where).experiment
    if experiment.precision and "games" not in experiment.model_fields_set:
        experiment = experiment.model_copy(update={"games": _MOST_FOR_A_PRECISION})
    if kind.is_share and (experiment.precision or 0) >= 1:
        raise InputError(
            f"{raw.where}: the precision of a chance is a share, such as 0.05 for 5 points, "
            f"not {experiment.precision:g}"
        )
    _name_rules(changes, added, agents, raw)
    if "players" in added:
        added["players"] = [agents.names(players) for players in added["players"]]
    with at(raw.where):
        in_file = read_sweep(raw.data.get("sweep", {}))
        sampled = read_ranges(raw.data.get("sample", {}))
    if MEASURED_KEY in in_file:
        in_file[MEASURED_KEY] = [located(path, raw.path.parent) for path in in_file[MEASURED_KEY]]
    given = {"set": changes, "swept": added, "sampled": ranges}
    _require_one_use(given, "")
    _require_one_use({"swept": in_file, "sampled": sampled}, f"{raw.where}: ")
    swept = _unless_given(in_file, given) | added
    if "players" in in_file and "players" in changes:  # held at a count, it is as it was swept
        changes["players"] = seated(changes["players"], agents.names(raw.data.get("players")))
    replaced = "players" in changes and "experiment.lineups" not in ours
    lineups = [] if replaced else _check_lineups(experiment.lineups, swept, changes, raw.where)
    settings = raw.settings(changes)
    held = given | {"measured": _measured_keys(settings)} if MEASURED_KEY in changes else given
    is_bundled = raw.path in bundled_scenarios().values()
    return Request(
        kind=kind,
        where=f"{raw.where} (with the settings given)" if any(given.values()) else raw.where,
        settings=settings,
        sweep=swept,
        sample=_unless_given(sampled, held) | ranges,
        lineups=lineups,
        rotate=bool(experiment.lineups) if experiment.rotate is None else experiment.rotate,
        agents=agents,
        experiment=experiment,
        games_given="experiment.games" in ours,
        arguments=[raw.where, *_flags(changes | ours, added, ranges)],
        source=read_text(raw.path) if raw.path.is_file() and not is_bundled else None,
    )


def _check_tables(raw: RawScenario, kind: Kind) -> None:
    """The game's own model would refuse these too, but knows nothing of experiments."""
    for key in raw.data:
        if key in kind.model.model_fields or key in EXPERIMENT_TABLES:
            continue
        if key in ExperimentSettings.model_fields:
            raise InputError(f"{raw.where}: {key} belongs in the [experiment] table")
        if table := nearest(key, EXPERIMENT_TABLES):
            raise InputError(f"{raw.where}: unknown key {quoted(key)}; did you mean {table}?")


def _own_values(scenario: BaseModel, given: Sequence[str]) -> dict[str, Any]:
    """A scenario object as changes to the default one, less the keys that are given anew."""
    dumped = scenario.model_dump(mode="json", exclude_unset=True, exclude={"game"})
    if dumped.get("version") == type(scenario).model_fields["version"].default:
        del dumped["version"]
    labels = scenario.model_dump(include={"name", "description"})
    replaced = {*given, "players"} if "experiment.lineups" in given else given
    values = dict(flattened(labels | dumped))
    if HOUSE_KEY in values:
        values[HOUSE_KEY] = house_named_in(scenario)  # with its class, which JSON has no place for
    return {key: value for key, value in values.items() if key not in replaced}


def house_named_in(scenario: Any) -> str:
    name: str = getattr(scenario.rules, "house", STANDARD)
    return name


def _name_rules(
    changes: dict[str, Any], sweep: Sweep, agents: LineupAgents, raw: RawScenario
) -> None:
    if raw.game == "cards" and (HOUSE_KEY in changes or HOUSE_KEY in sweep):
        raise InputError(f"{raw.where}: this is a card game, and house rules are for the tower")
    if HOUSE_KEY in changes:
        changes[HOUSE_KEY] = agents.rules_name(changes[HOUSE_KEY])
    if HOUSE_KEY in sweep:
        sweep[HOUSE_KEY] = list(map(agents.rules_name, sweep[HOUSE_KEY]))


def _name_players(changes: dict[str, Any], agents: LineupAgents) -> None:
    if "players" in changes:
        changes["players"] = agents.names(changes["players"])
    if isinstance(lineups := changes.get("experiment.lineups"), list | tuple):
        changes["experiment.lineups"] = [agents.names(lineup) for lineup in lineups]


def seated(players: Any, usual: Any) -> Any:
    """A count repeats the scenario's own players round the table."""
    if type(players) is int and isinstance(usual, list) and usual:
        return list(islice(cycle(usual), check_player_count(players)))
    return players


def _require_one_use(uses: Mapping[str, Mapping[str, Any]], where: str) -> None:
    for one, other in combinations(uses, 2):
        if both := [key for key in uses[one] if key in uses[other]]:
            raise InputError(f"{where}{both[0]} is both {one} and {other}; give one or the other")


def _unless_given(
    in_file: Mapping[str, Any], given: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """What the caller says of a key replaces what the file says."""
    return {k: v for k, v in in_file.items() if not any(k in keys for keys in given.values())}


def _measured_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that a file of measured blocks takes the place of."""
    given = dict(flattened(settings))
    return {
        f"blocks.{key}": values
        for column, spread in MEASURED_COLUMNS.items()
        if (values := given.get(f"{MEASURED_KEY}.{column}"))
        for key in (column, spread)
    }


def _check_lineups(
    lineups: Sequence[Any] | None, sweep: Sweep, changes: Mapping[str, Any], where: str
) -> list[Any]:
    if lineups and ("players" in sweep or "players" in changes):
        raise InputError(f"{where}: give the players as line-ups or as players, not as both")
    for lineup in lineups or ():
        if not isinstance(lineup, list) and "," not in str(lineup):
            raise InputError(
                f"{where}: experiment.lineups is a list of line-ups, such as "
                f'[["careful", "safe"]], and {quoted(lineup)} is not one'
            )
    return list(lineups or ())


def _flags(changes: Mapping[str, Any], sweep: Sweep, sample: Ranges) -> Iterator[str]:
    for key, value in changes.items():
        if key == "players" and isinstance(value, list):
            yield from ("--players", as_shown(value))
        elif key not in ("experiment.games", "experiment.precision"):
            yield from ("--set", f"{key}={_bare(value)}")
    for key, values in sweep.items():
        words = list(map(_bare, values))  # quotes mean other things to other shells
        listed = ",".join(words if words == values else map(_typed, values))
        yield from ("--sweep", f"{key}=[{listed}]" if listed.startswith("[") else f"{key}={listed}")
    for key, (low, high) in sample.items():
        yield from ("--sample", f"{key}={low}:{high}")


def _bare(value: Any) -> str:
    is_word = isinstance(value, str) and value.isidentifier()
    return (
        value if is_word and value not in ("true", "false", "inf", "nan", NULL) else _typed(value)
    )


def _typed(value: Any) -> str:
    try:
        return as_typed(value)
    except TypeError:
        return str(value)  # no setting takes it, so the scenario is about to refuse it
