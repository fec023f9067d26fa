"""Reading a saved record. It is data alone: no agent that it names is ever imported."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from stacko.errors import InputError
from stacko.game.branching import with_changes
from stacko.game.migration import stored_by_0_1
from stacko.game.packed_poses import PackedPoses
from stacko.game.record import RECORD_FORMAT, RECORD_VERSION, Cause, Ending, MoveRecord, Record
from stacko.game.scenario import Scenario
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike, parse_json, read_text
from stacko.inputs.seeds import MAX_SEED
from stacko.inputs.spelling import quoted
from stacko.inputs.validation import ListOf, check_version, validate
from stacko.physics.engine import Feel, Reason, Technique
from stacko.rules import Move, parse_tower
from stacko.rules.blocks import BLOCKS_BY_TOKEN, TOKEN_HELP

MAX_RECORD_BYTES = 20_000_000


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
