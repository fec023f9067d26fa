"""Running a plan into a file."""

import sys
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex

from pydantic import BaseModel

from stacko.errors import InputError
from stacko.experiments.execution.dask_cluster import connected, play_on_cluster
from stacko.experiments.execution.in_process import play_in_process
from stacko.experiments.execution.job import Job
from stacko.experiments.execution.pool import available_cores, play_in_pool
from stacko.experiments.execution.progress import progress_bar
from stacko.experiments.kinds.protocol import FAILURES, Played
from stacko.experiments.planning.fingerprints import AgentCode
from stacko.experiments.planning.plan import Plan, make_plan
from stacko.experiments.planning.request import Request, read_request
from stacko.experiments.planning.working_folder import same_folder
from stacko.experiments.storage.database import (
    Header,
    StoredPoint,
    format_of,
    read_header,
    reading,
    uses_log,
)
from stacko.experiments.storage.lock import write_lock
from stacko.experiments.storage.results import Results, TemporaryFile
from stacko.experiments.storage.resuming import check_agents, require_same, require_this_version
from stacko.experiments.storage.stopping import Means, UntilPrecise, fewest_trials
from stacko.experiments.storage.writer import writing
from stacko.inputs.arguments import checked
from stacko.inputs.file_kinds import FileKind
from stacko.inputs.files import PathLike, check_output_path
from stacko.inputs.seeds import seed_or_random
from stacko.inputs.spelling import counted, printable, quoted
from stacko.rules.loaded_rules import HOUSE_KEY, RulesLike

MAX_WORKERS = 1024
# Whatever its name ends in, opening it tells whether it is ours.
_ANY_FILE = FileKind("an experiment file", lambda path: True)
_SAMPLE_S = 3.0
_SAMPLE_GAMES = 200
_SAMPLE_LIMIT_S = 30.0


@checked
def run(
    scenario: BaseModel | PathLike = "classic",
    *,
    out: PathLike | None = None,
    games: int | None = None,
    seed: int | None = None,
    players: Sequence[Any] | None = None,
    lineups: Sequence[Sequence[Any]] | None = None,
    rotate: bool | None = None,
    settings: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    agents: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    time_limit_s: float | None = None,
    progress: bool = True,
    retry_failed: bool = False,
    allow_changed_agents: bool = False,
    rules: RulesLike | None = None,
    precision: float | None = None,
    sample: Mapping[str, Any] | None = None,
) -> Results:
    """Play many games into a file, or resume doing so.

    Args:
        scenario: A bundled scenario's name, a TOML file, a `Scenario` or a `CardScenario`.
        out: The SQLite file. Without it, a temporary one lasts as long as the results do.
        games: Games at each point. By default the scenario's or the resumed run's count, or 100.
        seed: From 0 to 2**63 - 1. By default the resumed run's, or else a random one.
        players: For each seat a name, a class, or an object, which is copied for each game.
        lineups: Several lists of players to compare, in place of `players`.
        rotate: Whether to turn the seats every distinct way. By default, only for line-ups.
        settings: Changes by dotted key, such as `{"blocks.friction": 0.4}`.
        sweep: A list of values for each dotted key. Several keys make a grid.
        agents: Names for your own classes or objects, to use among the players.
        workers: How many processes play. By default one for each core; 1 is this process.
        scheduler: A Dask scheduler's address, in place of `workers`.
        time_limit_s: Real seconds for one game, or 0 for no limit. By default, far more than
            these settings need.
        progress: Whether to show progress on stderr.
        retry_failed: Whether to play the file's failed games again.
        allow_changed_agents: Whether to resume even though one of your agents, or your house
            rules, has changed.
        rules: A HouseRules class, or its `module:Class`. To compare it with the standard rules on
            the same towers, give `sweep={"rules.house": ["standard", YourRules]}` instead.
        precision: Stop once every point's mean is known to within this, at 95%: its length, or
            for single pulls the share that fell. `games` is then the most, by default 10,000.
        sample: A low and a high end for each dotted key. Each trial gets its own values.

    Returns:
        The stored games. A game that fails is among them, with an `error`, and raises nothing.

    Raises:
        InputError: An argument is bad, or `out` is in use, holds another run or is not ours.
        MissingExtraError: `scheduler` is given, and Dask is not installed.
        StackoError: The disk is full, or the workers or the cluster failed. The run can resume.
    """
    given = {
        "players": players,
        HOUSE_KEY: rules,
        "experiment.games": games,
        "experiment.precision": precision,
        "experiment.lineups": lineups,
        "experiment.rotate": rotate,
        "experiment.time_limit_s": time_limit_s,
    }
    overrides = {**(settings or {}), **{k: v for k, v in given.items() if v is not None}}
    request = read_request(scenario, overrides, sweep, agents, sample)
    options = Options(seed, workers, scheduler, progress, retry_failed, allow_changed_agents)
    if out is not None:
        return run_request(request, out, options)
    temporary = TemporaryFile()
    try:
        results = run_request(request, temporary.path, options)
    except BaseException:
        temporary.remove()
        raise
    results._temporary = temporary
    return results


class Options(NamedTuple):
    """The arguments of `run` that are no part of the plan."""

    seed: int | None
    workers: int | None
    scheduler: str | None
    progress: bool
    retry_failed: bool
    allow_changed_agents: bool


class _Work(NamedTuple):
    job: Job
    header: Header
    code: AgentCode
    done: int
    up_to_date: bool  # the file needs no change

    @property
    def left(self) -> int:
        return self.header.planned - self.done


def run_request(request: Request, out: PathLike, options: Options) -> Results:
    count = _count_workers(options.workers, options.scheduler)
    plan, path = make_plan(request), check_output_path(out, kind=_ANY_FILE).absolute()
    with same_folder(), write_lock(path), ExitStack() as stack:
        work = _find_work(request, plan, path, options)
        stack.enter_context(work.code.playing())
        _announce(work, seed_was_given=options.seed is not None, progress=options.progress)
        if not work.up_to_date:
            _play_into(path, work, count, options)
    results = Results(path)
    for caution in results.warnings:
        if caution not in work.header.cautions:  # it took the moves to show this
            print(printable(f"Warning: {caution}"), file=sys.stderr)
    if work.header.precision:
        _say_how_precise(results, work.header.precision, options.progress)
    return results


def _play_into(path: Path, work: _Work, workers: int, options: Options) -> None:
    header, kind, client = work.header, work.job.plan.kind, None
    with ExitStack() as stack:
        if options.scheduler is not None and work.left:
            client = stack.enter_context(connected(options.scheduler))
        writer = stack.enter_context(writing(path, header, kind))
        advance = stack.enter_context(progress_bar(work.done, header.planned, options.progress))
        games = writer.missing(header.planned, options.retry_failed)
        rule = UntilPrecise(writer, games, header, kind) if header.precision else None
        for played in stack.enter_context(closing(_play(work, rule or games, workers, client))):
            (rule or writer).add(played)
            advance(played)
            if rule and rule.reached:
                return


def _say_how_precise(results: Results, precision: float, progress: bool) -> None:
    header = results._header
    with reading(results.path) as connection:
        means = Means(connection, header, results._kind)
        reached, widest = means.known_to(precision, header.trials), means.widest()
    after = f"{counted(header.trials, 'game')} at each point"
    if reached and progress:
        print(f"Every mean is known to ±{precision:g} after {after}.", file=sys.stderr)
    elif not reached:
        why = f"the least certain mean is known to ±{widest:.3g}"
        if header.trials < (fewest := fewest_trials(results._kind)):
            why = f"it takes at least {fewest} to judge"
        elif widest == inf:
            why = "too many games failed"
        print(
            f"Warning: the precision of ±{precision:g} was not reached in {after}: {why}. "
            "A larger --games goes on.",
            file=sys.stderr,
        )


def _play(
    work: _Work, games: Iterator[int], workers: int, client: Any
) -> Generator[Played, None, None]:
    if client is not None:
        return play_on_cluster(work.job, games, client)
    if workers == 1:
        return play_in_process(work.job, games)
    return play_in_pool(work.job, games, min(workers, work.left))


def _count_workers(workers: int | None, scheduler: str | None) -> int:
    if workers is None:
        return available_cores()
    if scheduler is not None:
        raise InputError("give --workers or --scheduler, not both: a cluster has its own workers")
    is_count = isinstance(workers, SupportsIndex) and not isinstance(workers, bool)
    if not is_count or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {quoted(workers)}")
    return int(workers)


def _find_work(request: Request, plan: Plan, path: Path | None, options: Options) -> _Work:
    """Check everything that can be checked, and see what the file holds already."""
    header = _header(request, plan, seed_or_random(options.seed))
    code, done, up_to_date = AgentCode(plan.players + plan.house_rules, plan.agents.own), 0, False
    header.fingerprints = code.fingerprints
    if path is not None and path.exists() and path.stat().st_size:
        with reading(path) as connection:
            # A run that was killed while it made the file has left nothing in it.
            if connection.execute("PRAGMA page_count").fetchone()[0]:
                stored = read_header(connection, path)
                require_this_version(stored, header, format_of(connection), path)
                again = list(FAILURES) if options.retry_failed else []
                done, last = connection.execute(
                    f"SELECT count(*) FILTER (WHERE ending NOT IN ({','.join('?' * len(again))})), "
                    "max(trial) FROM games",
                    again,
                ).fetchone()
                header.seed = stored.seed if options.seed is None else header.seed
                require_same(stored, header, path)
                mixed = check_agents(stored, header, path, done, options.allow_changed_agents)
                header.trials = max(_trials_wanted(request, stored), (last or 0) + 1)
                if not (header.precision or request.games_given):
                    header.precision = stored.precision
                if header.precision and done == stored.planned:
                    means = Means(connection, stored, plan.kind)
                    if means.known_to(header.precision, stored.trials):
                        header.trials = stored.trials
                header.cautions = stored.cautions
                if done < header.planned:
                    header.cautions += mixed
                else:  # the stored games are all still the earlier agents'
                    header.fingerprints = stored.fingerprints
                up_to_date = done == header.planned == stored.planned and not uses_log(connection)
    plan.check_players()
    if not done:
        plan.check_starts(header.seed)
    limit_s = request.experiment.time_limit_s
    if limit_s is None:
        limit_s = max(plan.kind.time_limit_s(scenario) for _, scenario in plan.extremes())
    return _Work(
        Job(plan, header.seed, limit_s, code.imported, code.sent), header, code, done, up_to_date
    )


def _trials_wanted(request: Request, stored: Header) -> int:
    """A scenario's own count can extend a run, but only the caller's can cut one short."""
    experiment = request.experiment
    if request.games_given:
        return experiment.games
    return max(stored.trials, experiment.games if "games" in experiment.model_fields_set else 0)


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


def _announce(work: _Work, *, seed_was_given: bool, progress: bool) -> None:
    header = work.header
    lines = [f"Warning: {caution}" for caution in header.cautions]
    if progress and not seed_was_given:
        lines.append(f"Seed {header.seed} (repeat this with --seed {header.seed})")
    if progress and header.precision and work.left:
        most = f"{counted(header.trials, 'game')} at each point"
        lines.append(
            f"The run stops once every mean is known to ±{header.precision:g}, or at {most}."
        )
    if progress and work.done:
        lines.append(f"The file has {work.done:,} of its {header.planned:,} games already.")
    for key, value in work.job.plan.held.items() if progress else ():
        lines.append(f"{key} is held at {value:g} in every game, as its default would vary.")
    for line in lines:
        print(printable(line), file=sys.stderr)


class Estimate(NamedTuple):
    points: int
    games: int  # in the whole plan
    games_left: int
    workers: int
    games_timed: int
    games_failed: int  # of those timed
    seconds: float  # to play those that are left
    at_least: bool  # a timed game was cut short


def estimate(request: Request, out: PathLike | None, options: Options) -> Estimate:
    """Time a few games from across the plan. Nothing is written."""
    count, plan = _count_workers(options.workers, None), make_plan(request)
    path = None if out is None else check_output_path(out, kind=_ANY_FILE).absolute()
    work = _find_work(request, plan, path, options)
    _announce(work, seed_was_given=True, progress=False)
    job = replace(work.job, time_limit_s=min(work.job.time_limit_s or 1e9, _SAMPLE_LIMIT_S))
    points, sample, started = len(plan.points), [], time.perf_counter()
    # Steps of the golden ratio spread even the first few games over the grid.
    spread = (n * points + int((0.5 + n * 0.618) % 1 * points) for n in range(_SAMPLE_GAMES))
    with closing(play_in_process(job, spread if work.left else ())) as games:
        for played in games:
            sample.append(played)
            if time.perf_counter() - started > _SAMPLE_S or len(sample) >= work.left:
                break
    each_s = sum(played.seconds for played in sample) / max(len(sample), 1)
    busy = max(1, min(count, available_cores(), work.left))
    # A game that the run itself would have let go on has not failed.
    excused = {"timeout"} if job.time_limit_s != work.job.time_limit_s else set()
    cut_short = any(played.row["ending"] in excused for played in sample)
    failed = [p.row["error"] for p in sample if p.row["ending"] in FAILURES.keys() - excused]
    if work.header.precision and work.left:
        print("These are the most: a run with a precision may stop far sooner.", file=sys.stderr)
    if cut_short:
        print(f"A dry run stops timing a game after {_SAMPLE_LIMIT_S:g} s.", file=sys.stderr)
    if failed:
        counted = f"{len(failed)} of the {len(sample)} games timed"
        print(f"Warning: {counted} failed, the first because {failed[0]}", file=sys.stderr)
    counts = (points, work.header.planned, work.left, count, len(sample), len(failed))
    return Estimate(*counts, each_s * work.left / busy, cut_short)
