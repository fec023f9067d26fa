"""The record of a game: enough to judge it, study it and play it again.

A saved one is data alone: no agent or house rule that it names is imported when it is read.
"""

import json
import platform
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from stacko._version import __version__
from stacko.errors import InputError
from stacko.game.branching import with_changes
from stacko.game.packing import PackedPoses
from stacko.game.scenario import Scenario, stored_by_0_1, under_rules
from stacko.inputs.arguments import MAX_SEED, checked
from stacko.inputs.files import PathLike, parse_json, read_text
from stacko.inputs.saving import TOWER_RECORD, check_output_path, write_atomically
from stacko.inputs.spelling import quoted
from stacko.inputs.validation import ListOf, check_version, validate
from stacko.physics.abilities import ENGINES
from stacko.physics.engine import Feel, Reason, Technique
from stacko.rules import Block, Move, Position, Tower, parse_tower
from stacko.rules.blocks import BLOCKS_BY_TOKEN, TOKEN_HELP
from stacko.rules.house import RulesLike
from stacko.settings import HandSettings

if TYPE_CHECKING:
    import pandas as pd

    from stacko.game.game import Game

RECORD_FORMAT = "stacko-record"
RECORD_VERSION = 3

Ending = Literal["collapse", "no_match", "no_reach", "limit", "stood", "unfinished"]
Cause = Literal["no_safe_block", "safe_passed_over", "dragged", "placement", "probe", "straighten"]

ENDINGS: dict[Ending, str] = {
    "collapse": "the tower fell",
    "no_match": "no block in reach matched",
    "no_reach": "no block was in reach",
    "limit": "the game reached limits.max_blocks",
    "stood": "the tower stood",  # through a single pull
    "unfinished": "the game was not finished",
}
CAUSES: dict[Cause, str] = {
    "no_safe_block": "no safe block was legal",
    "safe_passed_over": "a safe block was passed over",
    "dragged": "the tower was dragged",
    "placement": "a placement upset it",
    "probe": "a probe upset it",
    "straighten": "straightening upset it",
}

MAX_RECORD_BYTES = 20_000_000


class MoveRecord(NamedTuple):
    """One move as it turned out. A pull that was given up is a probe."""

    move: Move
    seat: int  # the caller of `uno`, and the toppler for `fall`
    asked: Move | None = None  # what the player asked for; None for a roll and the fall
    technique: Technique | None = None
    block: Block | None = None
    position: Position | None = None  # where the block was pulled, probed or placed
    feel: Feel | None = None
    force_n: float = 0.0
    sway_mm: float = 0.0
    margin_mm: float | None = None  # after the move; None once the tower has fallen
    time_s: float = 0.0  # on the game's clock, when the move ended
    restless: bool = False  # only in stacko 0.1.0: play went on while the tower was still moving
    load_n: float | None = None  # on top of a block, as a probe or a pull began; no agent sees it
    error_seed: int | None = None  # of `Game.copy`: the hands' errors came from it from here on
    disturbed_mm: float | None = None  # the farthest that another block ended from where it began
    sway_estimated: bool | None = None  # from the forces, and not measured; None if it is not known
    reason: Reason | None = None  # why this move brought the tower down
    settings: Mapping[str, Any] | None = None  # that `Game.copy` changed, from this move on

    @property
    def fell(self) -> bool:
        """Whether this move brought the tower down."""
        return self.margin_mm is None and self.move.kind != "fall"

    @property
    def gave_up(self) -> bool:
        return self.asked is not None and self.asked != self.move

    def to_dict(self) -> dict[str, Any]:
        """An entry of `log` in a saved record."""
        return {
            **self._asdict(),
            **{
                name: None if (value := getattr(self, name)) is None else str(value)
                for name in ("move", "asked", "block", "position")
            },
            "technique": _plain(asdict(self.technique)) if self.technique else None,
            "feel": _plain(self.feel._asdict()) if self.feel else None,
            "settings": self.settings and dict(self.settings),
            "gave_up": self.gave_up,
        }


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has no place for numpy's scalars, which an engine or an agent may have given."""
    return {key: v.item() if isinstance(v, np.generic) else v for key, v in values.items()}


@dataclass(frozen=True, kw_only=True, repr=False)
class Record:
    """A game that has been played. `save` writes it, and `load_record` reads it back."""

    scenario: Scenario  # at the start; a branch has its changes in `log`
    seed: int
    tower: Tower  # at the start
    log: tuple[MoveRecord, ...]
    blocks_moved: int
    winner: int | None
    toppler: int | None
    ending: Ending
    cause: Cause | None  # of a collapse
    failed_layer: int | None
    sim_seconds: float
    pose_hash: str  # of the final poses: two games with the same hash agree to the last digit
    versions: Mapping[str, str]
    rate_hz: int | None = None  # the simulation's step rate, if there is one and it was recorded
    blocks_fallen: int | None = None  # besides the one being moved; None if they were not counted
    standing: str | None = field(default=None, compare=False)  # before the last move by hand
    poses: PackedPoses | None = field(default=None, compare=False)  # for replays; see `save`

    @property
    def players(self) -> tuple[str, ...]:
        return self.scenario.players

    @property
    def hands(self) -> tuple[HandSettings, ...]:
        """Each seat's, at the start."""
        return tuple(self.scenario.hand_of(seat + 1) for seat in range(len(self.players)))

    @property
    def reason(self) -> Reason | None:
        """The physical cause of a collapse. A record of stacko 0.1.0 has none."""
        return next((entry.reason for entry in reversed(self.log) if entry.fell), None)

    @property
    def moves(self) -> list[str]:
        """Every move as text. A collapse ends the list with `fall`."""
        return [str(entry.move) for entry in self.log]

    def steps(self) -> Iterator[tuple[Move, Technique | None]]:
        """The arguments for `Game.step` that play this game again, with no agents.

        Raises InputError for a branch, whose moves alone would give another game.
        """
        if any(entry.error_seed is not None or entry.settings for entry in self.log):
            raise InputError(
                "this game was branched with copy(seed=N) or copy(settings=...), so its moves "
                "alone do not repeat it; record.game() does"
            )
        return (
            (entry.asked or entry.move, entry.technique)
            for before, entry in zip((None, *self.log), self.log, strict=False)
            # The die waits after a foul, so that roll has to be asked for.
            if entry.asked or (entry.move.kind == "roll" and before and before.move.two_handed)
        )

    @checked
    def game(self, *, blocks_moved: int | None = None, moves: int | None = None) -> "Game":
        """This game at one of its positions, by default its end, to look into or to play on.

        The position comes from the record's poses, or else from making its moves again. If those
        come out otherwise, as they do in another version, it is built square, with a warning.

        Args:
            blocks_moved: Stop just after this many blocks have been placed.
            moves: Stop after this many entries of `log`, which has probes and rolls too.

        Raises:
            InputError: The game had no such position, or its house rules are not at hand.
            IllegalMoveError: The record has an illegal move.
        """
        from stacko.game.playback import moves_until, recall

        game, _, warning = recall(self, moves_until(self, blocks_moved, moves))
        if warning:
            warnings.warn(warning, stacklevel=3)
        return game

    @checked
    def trace(self, move: int) -> "pd.DataFrame":
        """`Game.trace` of one recorded move. It raises what `game` and `Game.trace` do.

        It warns if the move does not come out as it was recorded.

        Args:
            move: Its number in `log` and in an experiment's table of moves, counted from 1.
        """
        from stacko.game.playback import trace

        if not 1 <= move <= len(self.log):
            raise InputError(f"move must be from 1 to {len(self.log)} in this game, not {move}")
        entry = self.log[move - 1]
        if entry.asked is None or entry.technique is None:
            raise InputError(f"move {move}, {entry.move}, is not made with the hand on the tower")
        return trace(self, move)

    def stability(self) -> "pd.DataFrame":
        """Statics of the tower at the start, and after each block that it bore.

        The columns are `blocks_moved`, `layers`, `margin_mm`, `tip_angle_deg`, `frequency_hz` and
        `weakest_layer`. A record with no poses is played again. If it then comes out otherwise,
        its positions are built square, with a warning.
        """
        from stacko.game.playback import arrangements
        from stacko.game.tables import stability_table

        towers, warning = arrangements(self)
        if warning:
            warnings.warn(warning, stacklevel=2)
        return stability_table(towers)

    @checked
    def with_rules(self, rules: RulesLike) -> "Record":
        """This record with its house rules at hand, as a saved one needs to be played again.

        Args:
            rules: A HouseRules class, its `module:Class`, or "standard".

        Raises:
            InputError: The class cannot be imported, or is no HouseRules.
        """
        return replace(self, scenario=under_rules(self.scenario, rules))

    def to_dict(self) -> dict[str, Any]:
        """The keys of a saved record, and of `stacko play --json`."""
        return {
            "format": RECORD_FORMAT,
            "version": RECORD_VERSION,
            "seed": self.seed,
            "players": list(self.players),
            "hands": [hand.model_dump() for hand in self.hands],
            "winner": self.winner,
            "toppler": self.toppler,
            "ending": self.ending,
            "cause": self.cause,
            "reason": self.reason,
            "failed_layer": self.failed_layer,
            "blocks_moved": self.blocks_moved,
            "blocks_fallen": self.blocks_fallen,
            "sim_seconds": self.sim_seconds,
            "tower": str(self.tower),
            "moves": self.moves,
            "rate_hz": self.rate_hz,
            "pose_hash": self.pose_hash,
            "settings": self.scenario.model_dump(mode="json"),
            "versions": dict(self.versions),
            "log": [entry.to_dict() for entry in self.log],
            **({"standing": self.standing} if self.standing else {}),
            **({"poses": self.poses.model_dump(mode="json")} if self.poses else {}),
        }

    def to_json(self) -> str:
        """`to_dict` as one line of JSON."""
        return json.dumps(self.to_dict())

    @checked
    def save(self, path: PathLike, *, poses: bool = True) -> None:
        """Write the record as JSON.

        Args:
            path: A new file, or a record to replace.
            poses: Keep how the blocks moved, so that a replay shows the true game anywhere. A
                simulated game that lacks them is played again, which takes as long as it did. If
                it now comes out otherwise, it is saved without them, with a warning.
        """
        from stacko.game.playback import with_poses

        check_output_path(path, kind=TOWER_RECORD)
        record = with_poses(self) if poses else replace(self, poses=None)
        write_atomically(path, record.to_json() + "\n", TOWER_RECORD)

    def _repr_png_(self) -> bytes:
        from stacko.views.notebook import record_png

        return record_png(self)

    def __repr__(self) -> str:
        return (
            f"<Record of {self.scenario.name!r}, seed {self.seed}: {self.ending} after "
            f"{self.blocks_moved} blocks, winner {self.winner}>"
        )


@cache
def versions_used(engine: str) -> dict[str, str]:
    from importlib import metadata

    versions = {
        "stacko": __version__,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }
    library = ENGINES[engine].package if engine in ENGINES else None  # a card game has no engine
    for package in filter(None, ("numpy", library)):
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            versions[package] = "unknown"
    return versions


def positions_after(start: Tower, log: Iterable[MoveRecord]) -> list[Position | None]:
    """Where each block of the starting tower has got to. The one in hand is nowhere."""
    positions: list[Position | None] = [at for at, _ in start.items()]
    follow_blocks(positions, log)
    return positions


def follow_blocks(positions: list[Position | None], log: Iterable[MoveRecord]) -> None:
    for entry in log:
        if entry.move.kind == "pull":
            positions[positions.index(entry.position)] = None
        elif entry.move.kind == "place":
            positions[positions.index(None)] = entry.position


def _known_token(token: str) -> str:
    if token not in BLOCKS_BY_TOKEN:
        raise ValueError(f"{quoted(token)} is not a block; {TOKEN_HELP}")
    return token


def _no_longer_than_a_feel(feel: object) -> object:
    """pydantic would keep a complaint about each item too many."""
    if isinstance(feel, list) and len(feel) > len(Feel._fields):
        raise ValueError(f"it has {len(feel):,} items, and a feel has {len(Feel._fields)}")
    return feel


class _Stored(BaseModel):
    # Later releases may add keys without a new version.
    model_config = ConfigDict(extra="ignore", allow_inf_nan=False)


class _StoredMove(_Stored):
    move: str
    seat: int = Field(ge=1)
    asked: str | None
    technique: Technique | None
    block: Annotated[str, AfterValidator(_known_token)] | None
    position: str | None
    feel: Annotated[Feel | None, BeforeValidator(_no_longer_than_a_feel)]
    force_n: float
    sway_mm: float
    margin_mm: float | None
    time_s: float
    restless: bool = False
    load_n: float | None = None
    error_seed: int | None = Field(None, ge=0, le=MAX_SEED)
    disturbed_mm: float | None = None
    sway_estimated: bool | None = None
    reason: Reason | None = None
    settings: dict[str, Any] | None = None

    def restored(self) -> MoveRecord:
        return MoveRecord(**dict(self))._replace(
            move=Move.parse(self.move),
            asked=Move.parse(self.asked) if self.asked else None,
            block=BLOCKS_BY_TOKEN[self.block] if self.block else None,
            position=Move.parse(f"pull {self.position}").position if self.position else None,
        )


class StoredMoves(_Stored):
    """The part of a record that the rules judge."""

    settings: Scenario
    tower: str
    moves: ListOf[str]


class _StoredRecord(StoredMoves):
    seed: int = Field(ge=0, le=MAX_SEED)
    log: ListOf[_StoredMove]
    blocks_moved: int = Field(ge=0)
    winner: int | None
    toppler: int | None
    ending: Ending
    cause: Cause | None
    failed_layer: int | None
    sim_seconds: float
    pose_hash: str
    versions: dict[str, str]
    rate_hz: int | None = None
    blocks_fallen: int | None = Field(None, ge=0)
    standing: str | None = None
    poses: Any = None


class _StoredPoses(_Stored):
    poses: PackedPoses


@checked
def load_record(path: PathLike) -> Record:
    """Read a file that `Record.save` or `stacko play --record` wrote.

    The agents and house rules that it names are not imported. Raises InputError if `path` is not
    a record, or is of a newer version.
    """
    text = read_text(path, max_bytes=MAX_RECORD_BYTES)
    return record_from_dict(parse_json(text, str(path)), str(path))


def check_record_header(data: object, where: str) -> Mapping[str, Any]:
    if not isinstance(data, Mapping) or data.get("format") != RECORD_FORMAT:
        raise InputError(f"{where}: this is not a Stacko record; stacko play --record writes one")
    check_version(data.get("version"), RECORD_VERSION, "record", where)
    settings = data.get("settings")
    if data["version"] < RECORD_VERSION and isinstance(settings, Mapping):
        return {**data, "settings": stored_by_0_1({"version": data["version"], **settings})}
    return data


def record_from_dict(data: object, where: str = "the record") -> Record:
    """The reverse of `Record.to_dict`."""
    stored = validate(_StoredRecord, check_record_header(data, where), where)
    fields: dict[str, Any] = dict(stored, poses=None)
    fields["scenario"], moves = fields.pop("settings"), fields.pop("moves")
    try:
        fields["tower"] = parse_tower(stored.tower)
        fields["log"] = tuple(entry.restored() for entry in stored.log)
        with_changes(stored.settings, (entry.settings for entry in stored.log))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    record = Record(**fields)
    if record.moves != moves:
        raise InputError(f"{where}: its moves and its log differ, so it has been edited")
    seats = (record.winner, record.toppler, *(entry.seat for entry in record.log))
    if any(seat is not None and not 1 <= seat <= len(record.players) for seat in seats):
        raise InputError(f"{where}: it names a seat that is not among its players")
    if stored.poses is None:
        return record
    try:
        poses = validate(_StoredPoses, {"poses": stored.poses}, where).poses
        if mismatch := poses.mismatch(record.tower, len(record.log)):
            raise InputError(f"{where}: poses: they {mismatch}")
    except InputError as error:
        raise InputError(f'{error}\nThe record can be opened without its "poses" key.') from None
    return replace(record, poses=poses)


def versions_of_game(scenario: Scenario, log: Iterable[MoveRecord]) -> dict[str, str]:
    """With those of any engine that a branch changed to."""
    versions = dict(versions_used(scenario.physics.engine))
    for entry in log:
        if entry.settings and "physics.engine" in entry.settings:
            versions |= versions_used(entry.settings["physics.engine"])
    return versions
