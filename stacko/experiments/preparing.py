"""Before a run plays: checking it, and seeing whether and where it goes on in its file."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex

from stacko.errors import InputError
from stacko.experiments.execution.job import Job
from stacko.experiments.execution.workers import available_cores
from stacko.experiments.kinds.protocol import FAILURES
from stacko.experiments.planning.agent_code import AgentCode, differ
from stacko.experiments.planning.plan import Plan
from stacko.experiments.planning.request import Request
from stacko.experiments.planning.varied_keys import as_shown
from stacko.experiments.storage.database import (
    FORMAT_VERSION,
    Header,
    StoredPoint,
    format_of,
    read_header,
    reading,
    uses_log,
    without_labels,
)
from stacko.experiments.storage.stopping import Means
from stacko.inputs.arguments import seed_or_random
from stacko.inputs.files import PathLike
from stacko.inputs.saving import FileKind, check_output_path
from stacko.inputs.spelling import counted, quoted
from stacko.physics.abilities import PACKAGES

MAX_WORKERS = 1024
_MOST_LISTED = 8
# Whatever its name ends in, opening it tells whether it is ours.
_ANY_FILE = FileKind("an experiment file", lambda path: True)


class Options(NamedTuple):
    """The arguments of `run` that are no part of the plan."""

    seed: int | None
    workers: int | None
    scheduler: str | None
    progress: bool
    retry_failed: bool
    allow_changed_agents: bool


class Work(NamedTuple):
    job: Job
    header: Header
    code: AgentCode
    done: int
    up_to_date: bool  # the file needs no change

    @property
    def left(self) -> int:
        return self.header.planned - self.done


def output_path(out: PathLike) -> Path:
    return check_output_path(out, kind=_ANY_FILE).absolute()


def count_workers(workers: int | None, scheduler: str | None) -> int:
    if workers is None:
        return available_cores()
    if scheduler is not None:
        raise InputError("give --workers or --scheduler, not both: a cluster has its own workers")
    is_count = isinstance(workers, SupportsIndex) and not isinstance(workers, bool)
    if not is_count or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {quoted(workers)}")
    return int(workers)


def find_work(request: Request, plan: Plan, path: Path | None, options: Options) -> Work:
    """Check everything that can be checked, and see what the file holds already."""
    header = _header(request, plan, seed_or_random(options.seed))
    code, done, up_to_date = AgentCode(plan.players + plan.house_rules, plan.agents), 0, False
    header.fingerprints = code.fingerprints
    if path is not None and path.exists() and path.stat().st_size:
        with reading(path) as connection:
            # A run that was killed while it made the file has left nothing in it.
            if connection.execute("PRAGMA page_count").fetchone()[0]:
                done, up_to_date = _resume(connection, path, header, request, options)
    plan.check_players()
    if not done:
        plan.check_starts(header.seed)
    limit_s = request.experiment.time_limit_s
    if limit_s is None:
        limit_s = max(plan.kind.time_limit_s(scenario) for _, scenario in plan.extremes())
    job = Job(plan, header.seed, limit_s, code.imported, code.sent)
    return Work(job, header, code, done, up_to_date)


def _header(request: Request, plan: Plan, seed: int) -> Header:
    first = plan.points[0].scenario
    points = [
        StoredPoint(
            condition=point.condition,
            swept=point.values,
            lineup=list(point.lineup),
            settings=point.scenario.model_dump(mode="json"),
        )
        for point in plan.points
    ]
    return Header(
        game=plan.kind.name,
        name=first.name,
        description=first.description,
        seed=seed,
        trials=request.experiment.games,
        precision=request.experiment.precision,
        versions=plan.versions,
        cautions=plan.cautions,
        arguments=request.arguments,
        source=request.source,
        python_agents=list(plan.agents.own),
        sample=plan.sample.ranges,
        points=points,
    )


def _resume(
    connection: sqlite3.Connection, path: Path, header: Header, request: Request, options: Options
) -> tuple[int, bool]:
    """Make `header` carry on the stored run. Returns the `done` and `up_to_date` of its work."""
    stored = read_header(connection, path)
    _require_this_version(stored, header, format_of(connection), path)
    again = list(FAILURES) if options.retry_failed else []
    done, last = connection.execute(
        f"SELECT count(*) FILTER (WHERE ending NOT IN ({','.join('?' * len(again))})), "
        "max(trial) FROM games",
        again,
    ).fetchone()
    header.seed = stored.seed if options.seed is None else header.seed
    _require_same(stored, header, path)
    mixed = _check_agents(stored, header, path, done, options.allow_changed_agents)
    header.trials = max(_trials_wanted(request, stored), (last or 0) + 1)
    if not (header.precision or request.games_given):
        header.precision = stored.precision
    if header.precision and done == stored.planned:
        means = Means(connection, stored, request.kind)
        if means.known_to(header.precision, stored.trials):
            header.trials = stored.trials
    header.cautions = stored.cautions
    if done < header.planned:
        header.cautions += mixed
    else:  # the stored games are all still the earlier agents'
        header.fingerprints = stored.fingerprints
    return done, done == header.planned == stored.planned and not uses_log(connection)


def _trials_wanted(request: Request, stored: Header) -> int:
    """A scenario's own count can extend a run, but only the caller's can cut one short."""
    experiment = request.experiment
    if request.games_given:
        return experiment.games
    return max(stored.trials, experiment.games if "games" in experiment.model_fields_set else 0)


def _require_this_version(stored: Header, asked: Header, file_format: int, path: Path) -> None:
    """A seed gives another game in another version, so its runs cannot go on."""
    old, new = (header.versions.get("stacko") for header in (stored, asked))
    if old != new or file_format != FORMAT_VERSION:
        raise InputError(
            f"{path} holds a run of another version of stacko ({old} in the file, {new} now), "
            "whose games would not be the same, so it is not extended. It still opens, exports "
            "and reports. Choose another file."
        )


def _require_same(stored: Header, asked: Header, path: Path) -> None:
    """Refuse to mix games that would not have been the same, naming each difference."""
    if differences := list(_differences(stored, asked))[:_MOST_LISTED]:
        listed = "".join(f"\n  {difference}" for difference in differences)
        raise InputError(
            f"{path} holds a run with other settings:{listed}\n"
            "Repeat its settings to resume it, or choose another file."
        )


def _check_agents(stored: Header, asked: Header, path: Path, kept: int, allowed: bool) -> list[str]:
    """Refuse to add a changed agent's games to the `kept` ones. If that is allowed, warn."""
    old = stored.fingerprints if kept else {}
    players = {name for point in asked.points for name in point.lineup}
    changed = [
        f"agent {name}" if name in players else f"the house rules {name}"
        for name, new in asked.fingerprints.items()
        if name in old and differ(old[name], new)
    ]
    if changed and not allowed:
        raise InputError(
            f"{path}: the code or values of {' and '.join(changed)} changed after its "
            "games were played. Choose another file, or mix the old games with the new by "
            "--allow-changed-agents (in Python, allow_changed_agents=True)."
        )
    played = counted(kept, "game")
    return [f"{name} changed after {played}, so the results mix both" for name in changed]


def _differences(stored: Header, asked: Header) -> Iterator[str]:
    old, new = _facts(stored), _facts(asked)
    names = ["game"] if stored.game != asked.game else [*(old | new)]
    differing = [name for name in names if old.get(name) != new.get(name)]
    if len(differing) > 1:  # the other differences explain these
        differing = [name for name in differing if name not in ("the seatings", "the sweep")]
    for name in differing:
        yield f"{name}: {old.get(name, 'none')} in the file, {new.get(name, 'none')} now"
    if not differing and _games(stored) != _games(asked):
        yield "the points of the sweep differ"


def _facts(header: Header) -> dict[str, str]:
    values: dict[str, dict[str, None]] = {}
    for point in header.points:
        for key, value in without_labels(point.settings | {"players": point.lineup}).items():
            if key not in header.sample:
                values.setdefault(key, {})[as_shown(value)] = None
    seatings = dict.fromkeys(as_shown(point.players) for point in header.points)
    return {
        "seed": str(header.seed),
        **{key: "; ".join(shown) for key, shown in values.items()},
        **{key: f"sampled from {low} to {high}" for key, (low, high) in header.sample.items()},
        "the sweep": ", ".join(header.points[0].swept) or "none",
        "the seatings": "; ".join(seatings),
        **{f"{p}'s version": v for p, v in header.versions.items() if p in (*PACKAGES, "scipy")},
    }


def _games(header: Header) -> list[Any]:
    return [(one.condition, one.swept, without_labels(one.settings)) for one in header.points]
