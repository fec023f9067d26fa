"""For the commands that take a saved game: `--game N` of an experiment, and `--rules`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stacko.cli.process import warn
from stacko.errors import InputError, StackoError

if TYPE_CHECKING:
    from stacko.game import Record
    from stacko.game.playback import Recalled
    from stacko.rules import Move


def record_under(record: "Record", rules: str | None, file: Path) -> "Record":
    """The record, ready to be played again. Raises InputError if it needs rules and has none."""
    from stacko.inputs.cases import at
    from stacko.rules.house import STANDARD, loaded

    if rules is not None:
        return record.with_rules(rules)
    if record.scenario.rules.house != STANDARD:
        with at(file):
            loaded(record.scenario.rules.house)
    return record


def recalled(record: "Record", moves: int, file: Path) -> "Recalled":
    """The game after so many moves. Any warning is printed."""
    from stacko.game.playback import recall

    try:
        found = recall(record, moves)
    except StackoError as error:
        raise type(error)(f"{file}: {error}") from None
    if found.warning:
        warn(found.warning)
    return found


def moves_for_blocks(moves: Sequence["Move"], blocks: int, move: int | None, file: Path) -> int:
    """The `--move` that `--blocks` stands for."""
    if move is not None:
        raise InputError("give --move or --blocks, not both")
    placings = [0, *(number for number, one in enumerate(moves, start=1) if one.kind == "place")]
    if not 0 <= blocks < len(placings):
        raise InputError(f"{file}: --blocks must be from 0 to {len(placings) - 1}, not {blocks}")
    return placings[blocks]


def tower_record_in(file: Path, game: int | None) -> "Record":
    from stacko.game import Record

    record = game_of_experiment(file, game) or _saved_record(file)
    if not isinstance(record, Record):
        raise InputError(f"{file}: these are card games, which have no tower to show")
    return record


def _saved_record(file: Path) -> "Record":
    from stacko.cards.record import RECORD_FORMAT as CARDS_FORMAT
    from stacko.game.record import MAX_RECORD_BYTES, record_from_dict
    from stacko.inputs.files import parse_json, read_text

    data = parse_json(read_text(file, max_bytes=MAX_RECORD_BYTES), str(file))
    if isinstance(data, dict) and data.get("format") == CARDS_FORMAT:
        raise InputError(f"{file}: this is a card game, which has no tower to show")
    return record_from_dict(data, str(file))


def game_of_experiment(file: Path, game: int | None) -> Any:
    """The record of that game, or None if the file is no experiment."""
    if not _is_database(file):
        if game is not None and file.exists():
            raise InputError(f"{file}: this is the record of one game, so leave out --game")
        return None
    from stacko.experiments import load

    results = load(file)
    if game is None:
        raise InputError(f"{file}: say which game with --game N, from 0 to {results.planned - 1}")
    record = results.record(game)
    if record.ending == "unfinished":
        error = results.games.set_index("game").error[game]
        if isinstance(error, str):
            warn(f"game {game} failed, so it stops early: {error}")
    return record


def labels_of(file: Path, game: int, record: "Record") -> dict[str, Any]:
    """For `Replay`: which game of an experiment this is, and why it failed if it did."""
    from stacko.experiments import load

    results = load(file)
    row = results.games.set_index("game").loc[game]
    swept = [f"{key} = {row[key]}" for key in results.by if key != "lineup"]
    error = row["error"] if isinstance(row["error"], str) else ""
    # A single pull's record has the seed of its tower, which its user has never seen.
    seed = None if int(row["seed"]) == record.seed else results.seed
    return {
        "title": ", ".join([results.name, f"game {game}", *swept]),
        "error": error,
        "seed": seed,
    }


def _is_database(file: Path) -> bool:
    try:
        if not file.is_file():  # a pipe can be read only once
            return False
        with file.open("rb") as opened:
            return opened.read(16) == b"SQLite format 3\0"
    except OSError:
        return False  # reading it as a record gives the reason
