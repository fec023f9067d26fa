"""News of the tower, which reaches a person late."""

from collections import deque
from typing import Generic, TypeVar

News = TypeVar("News")


class Delayed(Generic[News]):
    def __init__(self, delay_s: float, at_first: News) -> None:
        self.known = at_first
        self._delay_s = delay_s
        self._on_the_way: deque[tuple[float, News]] = deque()

    def tell(self, time_s: float, news: News) -> News:
        """Send what is so now, and return the latest that has arrived."""
        waiting = self._on_the_way
        waiting.append((time_s + self._delay_s, news))
        while waiting and waiting[0][0] <= time_s + 1e-9:
            self.known = waiting.popleft()[1]
        return self.known
