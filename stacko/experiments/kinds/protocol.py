"""What the runner needs from a game: settings and a seed in, rows out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from stacko.agents.table import PlayerLeftError
from stacko.errors import AgentError, RulesError, StackoError
from stacko.inputs.spelling import printable

Row = dict[str, Any]

FAILURES = {
    "agent_error": "an agent raised, or made an illegal move",
    "rules_error": "the house rules raised, or left a block nowhere to go",
    "solver_error": "the simulation failed",
    "timeout": "the game ran past the time limit",
    "crash": "the game killed its worker every time",
}
_LONGEST_ERROR = 500


class Column(NamedTuple):
    name: str
    type: str  # INTEGER, REAL, TEXT or BOOLEAN
    shown: bool = True  # the others are stored only to rebuild the record
    in_older_files: str | None = None  # SQL for its value, in files that do not have it


class Played(NamedTuple):
    row: Row
    moves: list[tuple[Any, ...]]
    seconds: float  # for pacing; it is not stored


class Kind(Protocol):
    """A game that experiments can be run on. `scenario` is always that game's own model."""

    name: str
    default_scenario: str
    model: Any
    length: str  # the column that says how long a game was, or else the one whose mean is wanted
    is_share: bool  # whether that column is a yes or a no
    game_columns: tuple[Column, ...]
    move_columns: tuple[Column, ...]
    built_in: Mapping[str, str]

    def ignored_by(self, scenario: Any, key: str) -> str | None:
        """What in the scenario takes no notice of a key, or None if the key counts."""

    def in_effect(self, scenario: Any, key: str, value: Any) -> tuple[Any, str]:
        """What a key's value comes to in the games, and why that may be another value."""

    def common_defaults(self, scenarios: Sequence[Any]) -> dict[str, Any]:
        """A value for each key whose default would differ, unasked, between these scenarios."""

    def cautions(self, scenario: Any) -> list[str]:
        """Why results from these settings deserve less trust."""

    def versions(self, scenarios: Sequence[Any]) -> dict[str, str]: ...

    def time_limit_s(self, scenario: Any) -> float:
        """Far longer than any sound game takes."""

    def check_start(self, scenario: Any, seed: int) -> None:
        """Raise InputError if no game can start from these settings."""

    def play(
        self, scenario: Any, seed: int, players: Sequence[Any]
    ) -> tuple[Row, list[tuple[Any, ...]]]:
        """A game's row and its moves. A game that fails gives what was played of it."""

    def record(
        self, scenario: Any, row: Row, moves: Sequence[Row], versions: Mapping[str, str]
    ) -> Any: ...


def failure(error: Exception) -> Row:
    """The `ending` and `error` of a game that raised."""
    if isinstance(error, MemoryError):
        raise error  # the machine's fault, not the game's
    by_agent = isinstance(error, AgentError | PlayerLeftError)
    text = str(error) if isinstance(error, StackoError) else f"{type(error).__name__}: {error}"
    otherwise = "rules_error" if isinstance(error, RulesError) else "solver_error"
    return {
        "ending": "agent_error" if by_agent else otherwise,
        "error": printable(" ".join(text.split()))[:_LONGEST_ERROR],
    }


def ignored_keys(kind: Kind, scenarios: Sequence[Any], keys: Iterable[str]) -> dict[str, str]:
    """The keys that count in none of the scenarios, each with what ignores it."""
    found = {key: [kind.ignored_by(scenario, key) for scenario in scenarios] for key in keys}
    return {key: str(ignoring[0]) for key, ignoring in found.items() if all(ignoring)}
