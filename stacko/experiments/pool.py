"""Playing on several worker processes of this machine."""

import os
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

from stacko.experiments.job import Batches, Job, Played
from stacko.experiments.process import WorkerProcess, pack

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
    parcel, batches, out = pack(job), Batches(games, _BATCH_S), 0
    crew: list[tuple[WorkerProcess, threading.Thread]] = []
    try:
        for _ in range(workers):
            process = WorkerProcess(parcel)
            thread = threading.Thread(target=_serve, args=(process, orders, answers), daemon=True)
            thread.start()
            crew.append((process, thread))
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
        for process, _ in crew:
            process.cancel()
        for _ in range(workers):
            orders.put([])
        for _, thread in crew:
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
