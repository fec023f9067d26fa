"""Running a plan into a file."""

import shutil
import sys
import tempfile
import time
import weakref
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex

from pydantic import BaseModel

from stacko.errors import InputError
from stacko.experiments.cluster import connected, play_on_cluster
from stacko.experiments.database import Header, StoredPoint, read_header, reading
from stacko.experiments.here import play_here
from stacko.experiments.job import Job, Played
from stacko.experiments.kind import FAILURES
from stacko.experiments.lock import sole_writer
from stacko.experiments.plan import Plan, make_plan
from stacko.experiments.pool import available_cores, play_in_pool
from stacko.experiments.progress import progress_bar
from stacko.experiments.request import Request, read_request
from stacko.experiments.results import Results
from stacko.experiments.resuming import require_same
from stacko.experiments.writer import writing
from stacko.inputs.files import PathLike, check_output_path
from stacko.inputs.seeds import seed_or_random
from stacko.inputs.spelling import printable, quoted

MAX_WORKERS = 1024
_SAMPLE_S = 3.0
_SAMPLE_GAMES = 200
_SAMPLE_LIMIT_S = 30.0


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
) -> Results:
    """Play `games` games at each point of a plan into the file `out`, or resume doing so.

    Without `out`, the file is a temporary one that lasts as long as the results do. A player is
    a name, a class or an agent object, which is copied for each game. `agents` gives names to
    classes or objects of your own. `settings` and `sweep` have dotted scenario keys.
    """
    given = {
        "players": players,
        "experiment.games": games,
        "experiment.lineups": lineups,
        "experiment.rotate": rotate,
        "experiment.time_limit_s": time_limit_s,
    }
    overrides = {**(settings or {}), **{k: v for k, v in given.items() if v is not None}}
    request = read_request(scenario, overrides, sweep, agents)
    with ExitStack() as scratch:
        if out is None:
            folder = tempfile.mkdtemp(prefix="stacko-")
            scratch.callback(shutil.rmtree, folder, ignore_errors=True)
            out = Path(folder, "games.sqlite")
        results = carry_out(request, out, seed, workers, scheduler, progress)
        weakref.finalize(results, scratch.pop_all().close)
    return results


class _Work(NamedTuple):
    job: Job
    header: Header
    done: int

    @property
    def left(self) -> int:
        return self.header.planned - self.done


def carry_out(
    request: Request,
    out: PathLike,
    seed: int | None,
    workers: int | None,
    scheduler: str | None,
    progress: bool,
) -> Results:
    count = _count_workers(workers, scheduler)
    plan, path = make_plan(request), check_output_path(out)
    with sole_writer(path), ExitStack() as stack:
        work = _find_work(request, plan, path, seed)
        _announce(work, seed_was_given=seed is not None, progress=progress)
        client = None
        if scheduler is not None and work.left:
            client = stack.enter_context(connected(scheduler))
        writer = stack.enter_context(writing(path, work.header, plan.kind))
        advance = stack.enter_context(progress_bar(work.done, work.header.planned, progress))
        games = writer.missing(work.header.planned)
        for played in stack.enter_context(closing(_play(work, games, count, client))):
            writer.add(played)
            advance(played)
    return Results(path)


def _play(
    work: _Work, games: Iterator[int], workers: int, client: Any
) -> Generator[Played, None, None]:
    if client is not None:
        return play_on_cluster(work.job, games, client)
    if workers == 1:
        return play_here(work.job, games)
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


def _find_work(request: Request, plan: Plan, path: Path | None, seed: int | None) -> _Work:
    """Check everything that can be checked, and see what the file holds already."""
    header, done = _header(request, plan, seed_or_random(seed)), 0
    if path is not None and path.exists() and path.stat().st_size:
        with reading(path) as connection:
            # A run that was killed while it made the file has left nothing in it.
            if connection.execute("PRAGMA page_count").fetchone()[0]:
                stored = read_header(connection, path)
                done, last = connection.execute("SELECT count(*), max(trial) FROM games").fetchone()
                header.seed = stored.seed if seed is None else header.seed
                require_same(stored, header, path)
                header.trials = max(_trials_wanted(request, stored), (last or 0) + 1)
    plan.check_players()
    if not done:
        plan.check_starts(header.seed)
    limit_s = request.experiment.time_limit_s
    if limit_s is None:
        limit_s = max(plan.kind.time_limit_s(point.scenario) for point in plan.points)
    return _Work(Job(plan, header.seed, limit_s), header, done)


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
        versions=plan.versions,
        cautions=plan.cautions,
        arguments=request.arguments,
        source=request.source,
        python_agents=list(plan.roster.own),
        points=points,
    )


def _announce(work: _Work, *, seed_was_given: bool, progress: bool) -> None:
    header = work.header
    lines = [f"Warning: {caution}" for caution in header.cautions]
    if progress and not seed_was_given:
        lines.append(f"Seed {header.seed} (repeat this with --seed {header.seed})")
    if progress and work.done:
        lines.append(f"The file has {work.done:,} of its {header.planned:,} games already.")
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


def estimate(
    request: Request, out: PathLike | None, seed: int | None, workers: int | None
) -> Estimate:
    """Time a few games from across the plan. Nothing is written."""
    count, plan = _count_workers(workers, None), make_plan(request)
    work = _find_work(request, plan, None if out is None else check_output_path(out), seed)
    _announce(work, seed_was_given=True, progress=False)
    job = replace(work.job, time_limit_s=min(work.job.time_limit_s or 1e9, _SAMPLE_LIMIT_S))
    points, sample, started = len(plan.points), [], time.perf_counter()
    # Steps of the golden ratio spread even the first few games over the grid.
    spread = (n * points + int((0.5 + n * 0.618) % 1 * points) for n in range(_SAMPLE_GAMES))
    with closing(play_here(job, spread if work.left else ())) as games:
        for played in games:
            sample.append(played)
            if time.perf_counter() - started > _SAMPLE_S or len(sample) >= work.left:
                break
    each_s = sum(played.seconds for played in sample) / max(len(sample), 1)
    busy = max(1, min(count, available_cores(), work.left))
    cut_short = any(played.row["ending"] == "timeout" for played in sample)
    failed = [played.row["error"] for played in sample if played.row["ending"] in FAILURES]
    if failed:
        counted = f"{len(failed)} of the {len(sample)} games timed"
        print(f"Warning: {counted} failed, the first because {failed[0]}", file=sys.stderr)
    counts = (points, work.header.planned, work.left, count, len(sample), len(failed))
    return Estimate(*counts, each_s * work.left / busy, cut_short)
