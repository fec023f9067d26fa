"""Players, their seats round a table, counted from 1, and the direction of play."""

from stacko.errors import InputError
from stacko.inputs.overrides import split_names

MIN_PLAYERS, MAX_PLAYERS = 2, 10
CLOCKWISE, ANTICLOCKWISE = 1, -1


def next_seat(seat: int, direction: int, players: int, steps: int = 1) -> int:
    return (seat - 1 + direction * steps) % players + 1


def other_seats(seat: int, direction: int, players: int) -> list[int]:
    """Everyone else, in the order of play."""
    return [next_seat(seat, direction, players, steps) for steps in range(1, players)]


def check_seat(seat: int, players: int) -> int:
    if seat not in range(1, players + 1):
        raise InputError(f"there is no seat {seat!r}; the seats are 1 to {players}")
    return seat


def player_names(given: object) -> object:
    """A scenario's `players` may be a count of `careful` ones, or names with commas between."""
    if isinstance(given, int) and not isinstance(given, bool):
        return ("careful",) * check_player_count(given)
    return split_names(given) if isinstance(given, str) else given


def check_player_count(players: int) -> int:
    if not MIN_PLAYERS <= players <= MAX_PLAYERS:
        raise InputError(f"a game has {MIN_PLAYERS} to {MAX_PLAYERS} players, not {players}")
    return players
