"""A time limit for one game after another."""

import threading
from collections.abc import Callable
from typing import Self

_LONGEST_TICK_S = 0.25


class Watchdog:
    """Calls `on_expiry` from its own thread, at every tick, while a game is over its limit.

    It counts ticks rather than reading a clock, so that a laptop's sleep or a suspended
    process uses up no game's time.
    """

    def __init__(self, limit_s: float, on_expiry: Callable[[], None]) -> None:
        self.expired = False
        self._limit_s, self._on_expiry = limit_s, on_expiry
        self._tick_s = min(_LONGEST_TICK_S, limit_s / 4)
        self._used_s: float | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def start(self) -> None:
        with self._lock:
            # The first tick may come at once, so it does not count.
            self._used_s, self.expired = -self._tick_s, False

    def stop(self) -> None:
        with self._lock:
            self._used_s = None

    def __enter__(self) -> Self:
        if self._limit_s:
            threading.Thread(target=self._watch, name="stacko-watchdog", daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(self._tick_s):
            with self._lock:
                if self._used_s is None:
                    continue
                self._used_s += self._tick_s
                if self._used_s >= self._limit_s:
                    self.expired = True
                    self._on_expiry()
