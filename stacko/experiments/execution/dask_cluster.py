"""Playing on a Dask cluster.

A Dask thread hands its games to a worker process of ours, as the local pool does. So a game that
hangs or crashes is dealt with in the same way, and takes no Dask worker down with it.
"""

import logging
import secrets
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

from stacko.errors import InputError, StackoError
from stacko.experiments.execution.job import Batches, Job
from stacko.experiments.execution.workers import PackedJob, WorkerProcess, pack
from stacko.experiments.kinds.protocol import Played
from stacko.inputs.plugins import require_extra
from stacko.inputs.spelling import quoted
from stacko.physics.abilities import PACKAGES

_BATCH_S = 1.0
_CONNECT_S = 10
_IDLE_S = 3.0
_POLL_S = 0.5
_MUST_MATCH = ("stacko", *PACKAGES)

# On a Dask worker: the process that each thread used last, and the timer that will close it.
_idle: dict[tuple[str, int], tuple[WorkerProcess, threading.Timer]] = {}


@contextmanager
def connected(address: str) -> Iterator[Any]:
    distributed = require_extra("distributed", "dask")
    _check_address(address)
    with _no_tracebacks():
        try:
            client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"no Dask scheduler answers at {quoted(address)}: {error}") from None
        with client:
            yield client


def _check_address(address: str) -> None:
    """Given no address, a Client starts a cluster of its own; given a bad one, it hangs at exit."""
    from distributed.comm.addressing import get_address_host_port

    try:
        get_address_host_port(address)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"a scheduler's address is like tcp://HOST:8786, not {quoted(address)} ({error})"
        ) from None


@contextmanager
def _no_tracebacks() -> Iterator[None]:
    """A client logs pages about a lost scheduler, which we report in a line."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


def play_on_cluster(job: Job, games: Iterator[int], client: Any) -> Generator[Played, None, None]:
    distributed = require_extra("distributed", "dask")
    packed, batches, run = pack(job), Batches(games, _BATCH_S), secrets.token_hex(8)
    versions, out, finished = job.plan.versions, {}, distributed.as_completed(loop=client.loop)

    def submit(batch: list[int]) -> None:
        future = client.submit(_Task(run, packed, versions, batch), pure=False)
        out[future] = batch
        finished.add(future)

    if not sum(client.nthreads().values()):
        print("The scheduler has no workers yet; waiting for one.", file=sys.stderr)
    try:
        while True:
            room = 2 * sum(client.nthreads().values()) + 2  # workers may join at any time
            while len(out) < room and (batch := batches.take()):
                submit(batch)
            if not out:
                return
            for future in finished.next_batch():
                batch = out.pop(future)
                try:
                    played = future.result()
                except distributed.KilledWorker:  # not the game's doing: it has its own process
                    played = []
                if not played:
                    submit(batch)
                yield from map(batches.note, played)
    except StackoError:
        raise
    except Exception as error:
        raise StackoError(
            f"the cluster failed ({type(error).__name__}: {error}); the same command resumes"
        ) from error


class _Task:
    """A batch. As one object, its arguments are not picked apart by Dask."""

    def __init__(self, run: str, packed: PackedJob, versions: dict[str, str], games: list[int]):
        self._run, self._packed, self._versions, self._games = run, packed, versions, games

    def __call__(self) -> list[Played]:
        """The games, or none of them if Dask cancelled the task."""
        self._check_versions()
        key = (self._run, threading.get_ident())
        process, timer = _idle.pop(key, None) or (WorkerProcess(self._packed), None)
        if timer:
            timer.cancel()
        try:
            with _cancelled_with_task(process):
                played = list(process.play(self._games))
        except BaseException:
            if not process.cancelled:
                process.close()
                raise
        if process.cancelled:
            process.close()
            return []
        timer = threading.Timer(_IDLE_S, _close_idle, [key])
        timer.daemon = True
        _idle[key] = (process, timer)
        timer.start()
        return played

    def _check_versions(self) -> None:
        here = self._packed.without_agents.plan.versions
        for name in _MUST_MATCH:
            if here.get(name) != self._versions.get(name):
                raise InputError(
                    f"a Dask worker has {name} {here.get(name)}, and this machine has "
                    f"{self._versions.get(name)}; install the same version on all of them"
                )


@contextmanager
def _cancelled_with_task(process: WorkerProcess) -> Iterator[None]:
    """When a run ends, Dask marks its tasks as cancelled, but lets those under way go on."""
    worker = require_extra("distributed", "dask").get_worker()
    task, done = worker.state.tasks[worker.get_current_task()], threading.Event()

    def watch() -> None:
        while not done.wait(_POLL_S):
            if task.state == "cancelled":
                process.cancel()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _close_idle(key: tuple[str, int]) -> None:
    if idle := _idle.pop(key, None):
        idle[0].close()
