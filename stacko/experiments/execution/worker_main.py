"""The program that a worker process runs: game numbers in, played games out."""

import ctypes
import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any, BinaryIO

from stacko.experiments.planning.agent_modules import require_unedited

_PR_SET_PDEATHSIG = 1


def main() -> None:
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
