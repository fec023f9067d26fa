"""Worker processes: one seen from outside, a pool of them, and the program that each runs."""

import ctypes
import io
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import _lru_cache_wrapper, cached_property, lru_cache
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, NamedTuple

import cloudpickle  # type: ignore[import-untyped, unused-ignore]

from stacko.errors import InputError, StackoError
from stacko.experiments.execution.job import Batches, Job, Watchdog
from stacko.experiments.kinds.protocol import Played
from stacko.experiments.planning.agent_code import require_unedited
from stacko.experiments.planning.lineups import LineupAgents, present_folder

_BATCH_S = 0.1

# None says that a batch is done.
_Answers = SimpleQueue[Played | BaseException | None]

# Unlike multiprocessing's, this start never runs the user's script again, so it needs no guard.
_BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from stacko.experiments.execution.workers import main; main()"
)
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_ATTEMPTS = 4
_DIED = (EOFError, OSError, pickle.UnpicklingError)

_PR_SET_PDEATHSIG = 1


class PackedJob(NamedTuple):
    """A job, ready to travel."""

    job: bytes
    without_agents: Job  # only the worker process should load the user's objects
    folder: str  # where the user's agent modules may be


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc, unused-ignore]
    """Also sends functools' caches, empty, where cloudpickle sends the code that has them."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is cached_property:  # it holds a lock
            return cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, _lru_cache_wrapper):
            by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
            cached: Any = value
            if cached.__module__ in by_value or "<locals>" in cached.__qualname__:
                return _with_cache, (cached.__wrapped__, cached.cache_parameters())
        return super().reducer_override(value)


def _with_cache(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def pack(job: Job) -> PackedJob:
    by_value = {*job.sent} & sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
    pickled = io.BytesIO()
    try:
        with ExitStack() as undo:
            for module in map(sys.modules.get, by_value):
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
            _Pickler(pickled).dump(job)
    except Exception as error:
        raise InputError(f"an agent cannot be sent to a worker ({error}); use workers=1") from None
    plan = replace(job.plan, agents=LineupAgents({}))
    return PackedJob(pickled.getvalue(), replace(job, plan=plan), present_folder())


class WorkerProcess:
    """`play` and `close` belong to one thread at a time. Any thread may `cancel`."""

    def __init__(self, packed: PackedJob) -> None:
        self._packed = packed
        self._process: subprocess.Popen[bytes] | None = None
        self.cancelled = False
        self._starting = threading.Lock()
        self._cleanup = ExitStack()
        self._watchdog = self._cleanup.enter_context(
            Watchdog(packed.without_agents.time_limit_s, self._kill)
        )

    def play(self, games: Iterable[int]) -> Iterator[Played]:
        """A game whose worker dies is played again, and is blamed only if that keeps happening."""
        waiting, deaths = deque(games), 0
        while waiting:
            self._ensure_started()
            try:
                self._send(list(waiting))
                while waiting:
                    played = self._timed_answer()
                    waiting.popleft()
                    deaths = 0
                    yield played
                    if self._watchdog.expired:  # it answered, just as it was killed
                        self._discard_process()
                        break
            except _DIED:
                timed_out, deaths = self._watchdog.expired, deaths + 1
                self._discard_process()
                if not self.cancelled and (timed_out or deaths == _ATTEMPTS):
                    deaths, ending = 0, "timeout" if timed_out else "crash"
                    yield self._packed.without_agents.lost(waiting.popleft(), ending)

    def cancel(self) -> None:
        with self._starting:
            self.cancelled = True
            self._kill()

    def close(self) -> None:
        self._cleanup.close()
        self._discard_process()

    def _ensure_started(self) -> None:
        for _ in range(_ATTEMPTS):
            if self._process:
                return
            self._start()
            try:
                self._send(self._packed.job)
                problem = self._receive()
            except _DIED:
                self._discard_process()
                continue
            if problem:
                raise InputError(f"a worker cannot play: {problem}")
            return
        raise StackoError("worker processes keep dying as they start; try --workers 1")

    def _start(self) -> None:
        path = json.dumps([*map(str, sys.path), self._packed.folder])
        with self._starting:
            if self.cancelled:
                raise StackoError("the run was stopped")
            try:
                # In a group of its own, so that Ctrl-C reaches the run alone.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _BOOT, path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | _ONE_THREAD,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            except OSError as error:
                raise StackoError(f"cannot start a worker ({error}); try fewer") from None

    def _timed_answer(self) -> Played:
        self._watchdog.start()
        try:
            played: Played = self._receive()
            return played
        finally:
            self._watchdog.stop()

    def _send(self, message: object) -> None:
        assert self._process and self._process.stdin
        self._process.stdin.write(pickle.dumps(message))
        self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process and self._process.stdout
        return pickle.load(self._process.stdout)

    def _kill(self) -> None:
        if not (process := self._process):
            return
        if sys.platform != "win32" and process.returncode is None:
            with suppress(OSError):  # its group has any processes that an agent started
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()

    def _discard_process(self) -> None:
        self._kill()
        process, self._process = self._process, None
        self._watchdog.expired = False
        if process:
            with suppress(OSError), process:  # closes the pipes, and waits
                pass
            process.wait()


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def play_in_pool(job: Job, games: Iterator[int], workers: int) -> Generator[Played, None, None]:
    """Yields games as they end. Only a few batches are ever out, so memory stays flat."""
    orders: SimpleQueue[list[int]] = SimpleQueue()
    answers: _Answers = SimpleQueue()
    packed, batches, out = pack(job), Batches(games, _BATCH_S), 0
    pool: list[tuple[WorkerProcess, threading.Thread]] = []
    try:
        for _ in range(workers):
            process = WorkerProcess(packed)
            thread = threading.Thread(target=_serve, args=(process, orders, answers), daemon=True)
            thread.start()
            pool.append((process, thread))
        while True:
            while out <= workers and (batch := batches.take()):
                orders.put(batch)
                out += 1
            if not out:
                return
            answer = _next(answers)
            if isinstance(answer, BaseException):
                raise answer
            if answer is None:
                out -= 1
            else:
                yield batches.note(answer)
    finally:
        for process, _ in pool:
            process.cancel()
        for _ in range(workers):
            orders.put([])
        for _, thread in pool:
            thread.join()


def _serve(process: WorkerProcess, orders: SimpleQueue[list[int]], answers: _Answers) -> None:
    with closing(process):
        try:
            while batch := orders.get():
                for played in process.play(batch):
                    answers.put(played)
                answers.put(None)
        except BaseException as error:
            answers.put(error)


def _next(answers: _Answers) -> Played | BaseException | None:
    while True:
        with suppress(Empty):  # on Windows, Ctrl-C cannot end a wait that has no timeout
            return answers.get(timeout=0.2)


def main() -> None:
    """The program that a worker process runs: game numbers in, played games out."""
    orders, answers = _take_pipes()
    if sys.platform == "linux":
        # The kernel can end even an agent that is stuck in C, and never lets a thread run.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()
    try:
        job = pickle.loads(inbox.get())
        job.plan.check_players()
        require_unedited(job.imported)
    except Exception as error:
        _send(answers, str(error) or repr(error))
        return
    _send(answers, None)
    while True:
        for game in inbox.get():
            _send(answers, job.play(game))


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to ourselves: an agent reads nothing, and what it prints goes to stderr."""
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    if sys.platform != "win32":
        # If an agent's own processes held the pipe open, this one's death would not be noticed.
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, answers.fileno()))
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return orders, answers


def _listen(orders: BinaryIO, inbox: queue.SimpleQueue[Any]) -> None:
    """The pipe closes when the run ends, however it ends."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        os._exit(0)


def _send(answers: BinaryIO, message: object) -> None:
    try:
        answers.write(pickle.dumps(message))
        answers.flush()
    except OSError:
        os._exit(0)
