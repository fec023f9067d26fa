"""Running a plan into a file."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from stacko.experiments.execution.dask_cluster import connected, play_on_cluster
from stacko.experiments.execution.in_process import play_in_process
from stacko.experiments.execution.workers import play_in_pool
from stacko.experiments.kinds.protocol import Played
from stacko.experiments.planning.lineups import same_folder
from stacko.experiments.planning.plan import make_plan
from stacko.experiments.planning.request import Request, read_request
from stacko.experiments.preparing import Options, Work, count_workers, find_work, output_path
from stacko.experiments.progress import announce, conclude, progress_bar
from stacko.experiments.storage.results import Results, TemporaryFile
from stacko.experiments.storage.stopping import UntilPrecise
from stacko.experiments.storage.writer import write_lock, writing
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.rules.house import HOUSE_KEY, RulesLike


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


def run_request(request: Request, out: PathLike, options: Options) -> Results:
    count = count_workers(options.workers, options.scheduler)
    plan, path = make_plan(request), output_path(out)
    with same_folder(), write_lock(path), ExitStack() as stack:
        work = find_work(request, plan, path, options)
        stack.enter_context(work.code.playing())
        announce(work, seed_was_given=options.seed is not None, progress=options.progress)
        if not work.up_to_date:
            _play_into(path, work, count, options)
    results = Results(path)
    conclude(results, work.header, options.progress)
    return results


def _play_into(path: Path, work: Work, workers: int, options: Options) -> None:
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


def _play(
    work: Work, games: Iterator[int], workers: int, client: Any
) -> Generator[Played, None, None]:
    if client is not None:
        return play_on_cluster(work.job, games, client)
    if workers == 1:
        return play_in_process(work.job, games)
    return play_in_pool(work.job, games, min(workers, work.left))
