"""What the tables of both games share: asking agents, and naming the one at fault."""

import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

from stacko.errors import AgentError, InputError, RulesError, StackoError

AnyMove = TypeVar("AnyMove")


class PlayerLeftError(StackoError):
    """A person left the game. This is no fault of an agent's, so it passes through a Table."""

    exit_code = 2


class PlayerQuitError(PlayerLeftError):
    """A person chose to stop."""


class BaseTable(Generic[AnyMove]):
    """`names` and `agents` are by seat. `rng_of` gives a seat's generator for `reset`."""

    _parse: Callable[[Any], AnyMove]

    def __init__(
        self, names: Mapping[int, str], agents: Mapping[int, Any], rng_of: Callable[[int], object]
    ) -> None:
        self.names, self.agents = dict(names), dict(agents)
        for seat, agent in agents.items():
            if hasattr(agent, "reset"):
                self._ask(seat, "reset", rng_of(seat))

    def _first_reaction(
        self, seats: Iterable[int], observe: Callable[[int], object]
    ) -> tuple[int, AnyMove] | None:
        for seat in seats:
            if hasattr(self.agents.get(seat), "react"):
                answer = self._ask(seat, "react", observe(seat))
                if answer is not None:
                    return seat, self._read(seat, answer)
        return None

    def _ask(self, seat: int, method: str, given: object) -> Any:
        try:
            return getattr(self.agents[seat], method)(given)
        except (PlayerLeftError, RulesError, KeyboardInterrupt):
            raise
        except BaseException as error:  # SystemExit and asyncio's CancelledError too
            last = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"raised {type(error).__name__} in {method}: {error}"
            raise self._blame(seat, f"{fault} ({last.filename}, line {last.lineno})") from error

    def _read(self, seat: int, answer: object) -> AnyMove:
        try:
            return self._parse(answer)
        except InputError as error:
            raise self._blame(seat, f"did not return a move: {error}") from None

    def _blame(self, seat: int, fault: str) -> AgentError:
        return AgentError(f"agent {self.names[seat]} in seat {seat} {fault}")
