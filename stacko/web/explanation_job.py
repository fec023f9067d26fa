"""Finding out why a game was lost, which takes too long for one request."""

import threading
from typing import Any

from stacko.errors import StackoError
from stacko.game import Record


class _StoppedError(Exception):
    """Nobody is waiting for the answer any more."""


class ExplanationJob:
    """It starts at once, on a thread of its own. `state` is what a screen is told of it."""

    def __init__(self, record: Record) -> None:
        self.state: dict[str, Any] = {"done": 0.0}
        self._stopped = False
        self._thread = threading.Thread(target=self._run, args=[record], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Returns when the trial in progress has ended."""
        self._stopped = True
        self._thread.join()

    def _run(self, record: Record) -> None:
        from stacko.explaining import explain

        state: dict[str, Any] = {"error": "it failed; the server's terminal says how"}
        try:
            found = explain(record, on_progress=self._note)
            state = {"summary": found.summary, "figures": found.figures}
        except (StackoError, _StoppedError) as error:
            state = {"error": str(error)}
        finally:
            self.state = state

    def _note(self, share: float, words: str) -> None:
        if self._stopped:
            raise _StoppedError("it was stopped")
        self.state = {"done": round(share, 2)}
