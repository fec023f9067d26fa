"""Playing a record again, as far as one of its positions."""

from collections.abc import Iterator
from math import isclose

from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game.game import Game
from stacko.game.record import MoveRecord, Record

_SAME = 1e-6  # in millimetres and newtons


def moves_until(record: Record, blocks_moved: int | None, moves: int | None) -> int:
    """How many entries of the log lead to a position. Raises InputError if it has no such one."""
    if blocks_moved is None:
        if moves is not None and not 0 <= moves <= len(record.log):
            raise InputError(f"moves must be from 0 to {len(record.log)} in this game, not {moves}")
        return len(record.log) if moves is None else moves
    if moves is not None:
        raise InputError("give blocks_moved or moves, not both")
    placings = [n for n, entry in enumerate(record.log, start=1) if entry.move.kind == "place"]
    if not 0 <= blocks_moved <= len(placings):
        raise InputError(
            f"blocks_moved must be from 0 to {len(placings)} in this game, not {blocks_moved}"
        )
    return [0, *placings][blocks_moved]


def game_after(record: Record, moves: int) -> Game:
    *_, game = playing_again(record, moves)
    return game


def playing_again(record: Record, moves: int) -> Iterator[Game]:
    """One game, at its start and after each step, until its log has at least so many entries."""
    game = Game(record.scenario, record.seed)
    try:
        if game.tower != record.tower:
            raise _differs("its seed now gives another tower")
        steps, compared = record.steps(), 0
        while True:
            for now, then in zip(game.log[compared:], record.log[compared:], strict=False):
                compared += 1
                if not _same(now, then):
                    raise _differs(f"move {compared}, {then.move}, has another effect")
            yield game
            if len(game.log) >= moves:
                return
            if not (step := next(steps, None)):
                raise _differs(f"move {compared + 1} does not happen")
            try:
                game.step(*step)
            except IllegalMoveError as error:
                raise IllegalMoveError(
                    f"move {compared + 1} of the record is illegal: {error}"
                ) from None
    except BaseException:
        game.close()
        raise


def _same(now: MoveRecord, then: MoveRecord) -> bool:
    """By what every version of the record holds."""
    return (
        (now.move, now.seat, now.fell) == (then.move, then.seat, then.fell)
        and isclose(now.margin_mm or 0.0, then.margin_mm or 0.0, abs_tol=_SAME)
        and isclose(now.force_n, then.force_n, abs_tol=_SAME)
    )


def _differs(how: str) -> StackoError:
    return StackoError(
        f"the game plays out differently here ({how}), so its poses cannot be recovered; "
        "use the machine and the versions that recorded it"
    )
