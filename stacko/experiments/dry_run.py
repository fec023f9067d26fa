"""A dry run: how many games a plan has, and how long they would take."""

import sys
import time
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from stacko.experiments.execution.in_process import play_in_process
from stacko.experiments.execution.workers import available_cores
from stacko.experiments.kinds.protocol import FAILURES
from stacko.experiments.planning.plan import make_plan
from stacko.experiments.planning.request import Request
from stacko.experiments.preparing import Options, count_workers, find_work, output_path
from stacko.experiments.progress import announce, duration
from stacko.inputs.files import PathLike
from stacko.inputs.spelling import counted

_TIMING_S = 3.0
_MOST_TIMED = 200
_LONGEST_GAME_S = 30.0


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
    count, plan = count_workers(options.workers, None), make_plan(request)
    path = None if out is None else output_path(out)
    work = find_work(request, plan, path, options)
    announce(work, seed_was_given=True, progress=False)
    job = replace(work.job, time_limit_s=min(work.job.time_limit_s or 1e9, _LONGEST_GAME_S))
    points, timed, started = len(plan.points), [], time.perf_counter()
    # Steps of the golden ratio spread even the first few games over the grid.
    spread = (n * points + int((0.5 + n * 0.618) % 1 * points) for n in range(_MOST_TIMED))
    with closing(play_in_process(job, spread if work.left else ())) as games:
        for played in games:
            timed.append(played)
            if time.perf_counter() - started > _TIMING_S or len(timed) >= work.left:
                break
    each_s = sum(played.seconds for played in timed) / max(len(timed), 1)
    busy = max(1, min(count, available_cores(), work.left))
    # A game that the run itself would have let go on has not failed.
    excused = {"timeout"} if job.time_limit_s != work.job.time_limit_s else set()
    cut_short = any(played.row["ending"] in excused for played in timed)
    failed = [p.row["error"] for p in timed if p.row["ending"] in FAILURES.keys() - excused]
    if work.header.precision and work.left:
        print("These are the most: a run with a precision may stop far sooner.", file=sys.stderr)
    if cut_short:
        print(f"A dry run stops timing a game after {_LONGEST_GAME_S:g} s.", file=sys.stderr)
    if failed:
        how_many = f"{len(failed)} of the {len(timed)} games timed"
        print(f"Warning: {how_many} failed, the first because {failed[0]}", file=sys.stderr)
    counts = (points, work.header.planned, work.left, count, len(timed), len(failed))
    return Estimate(*counts, each_s * work.left / busy, cut_short)


def in_words(guess: Estimate) -> str:
    count = counted(guess.games, "game")
    each = f": {guess.games // guess.points} at each of {guess.points} points"
    lines = [count + each if guess.points > 1 else count]
    if guess.games_left < guess.games:
        lines.append(f"{guess.games_left} of them are still to be played")
    if guess.games_left:
        lines.append(
            f"Estimated time: {'over' if guess.at_least else 'about'} {duration(guess.seconds)} "
            f"with --workers {guess.workers} on this machine (games timed: {guess.games_timed})"
        )
    return "\n".join(lines)
