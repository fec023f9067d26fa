"""Playing on several worker processes of this machine."""

import os
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

from stacko.experiments.execution.job import Batches, Job
from stacko.experiments.execution.worker_process import WorkerProcess, pack
from stacko.experiments.kinds.protocol import Played

_BATCH_S = 0.1

# None says that a batch is done.
_Answers = SimpleQueue[Played | BaseException | None]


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
