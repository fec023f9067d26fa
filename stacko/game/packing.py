"""A game's motion and exact states, small enough for its record. What is read is not trusted."""

import base64
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from math import inf
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from stacko.array_types import Floats
from stacko.game.motion import UNSEEN_MM, GameMotion, Motion, Snapshot, Tips, shifts_mm
from stacko.inputs.validation import ListOf
from stacko.physics.engine import Standing
from stacko.rules import Tower

MOST_NUMBERS = 10_000_000  # in the table, once it is decompressed
MOST_FINGERTIPS = 64  # at one moment

# The table has a row for each snapshot: its time within the move, a number that is not read, the
# felt force, and then each block's pose. These turn seconds, millimetres and newtons to integers.
_HEAD_UNITS, _POSE_UNITS = [1000, 1, 1000], [50] * 3 + [4000] * 4
_TIP_UNITS = np.array([20] * 3 + [1000] * 4 + [20] * 3)
_LARGEST = 5_000_000  # 100 m, for a centre
_LARGEST_TIP_MM = 100
# Seconds between the snapshots of an ordinary move, and of the last move and the fall.
_GAPS_S = ((0.03, 0.02), (0.06, 0.02), (0.12, 0.04), (0.25, 0.08), (inf, 0.16), (inf, inf))

_Side = Annotated[float, Field(ge=1, le=400)]
_Count = Annotated[int, Field(ge=0, le=MOST_NUMBERS)]
_Percent = Annotated[int, Field(ge=0, le=100)]
_Loads = Annotated[list[_Percent] | None, Field(fail_fast=True)]
_Table = NDArray[np.int32]

_MOST_BYTES = 1_000_000  # once it is decompressed; the tallest tower needs a tenth of that


class PackedFingers(BaseModel):
    """The table has the first fingertip at each snapshot that it is in, and then the next."""

    model_config = ConfigDict(frozen=True, extra="ignore")

    # Of each fingertip: its first snapshot, counted through the game, and how many it is in.
    stays: ListOf[tuple[_Count, _Count]] = Field(min_length=1, repr=False)
    table: str = Field(repr=False)

    @staticmethod
    def of(snapshots: list[Snapshot]) -> "PackedFingers | None":
        firsts, tracks = dict[int, int](), defaultdict[int, list[Floats]](list)
        for index, snapshot in enumerate(snapshots):
            for number, tip in snapshot.fingers.items():
                firsts.setdefault(number, index)
                tracks[number].append(tip)
        if not tracks:
            return None
        table = _whole(np.vstack(list(tracks.values())) * _TIP_UNITS)
        stays = [(firsts[number], len(track)) for number, track in tracks.items()]
        return PackedFingers(stays=stays, table=_encoded(table))

    def check(self, snapshots: int) -> None:
        firsts, counts = np.array(self.stays).T
        if (firsts + counts).max() > snapshots:
            raise ValueError("a fingertip stays beyond the last snapshot")
        came, went = (np.bincount(at, minlength=snapshots + 1) for at in (firsts, firsts + counts))
        if np.cumsum(came - went).max() > MOST_FINGERTIPS:
            raise ValueError(f"it has over {MOST_FINGERTIPS} fingertips at once")
        tips = self._table() / _TIP_UNITS
        _check_turns(tips[:, 3:7])
        if ((tips[:, 7:] <= 0) | (tips[:, 7:] > _LARGEST_TIP_MM)).any():
            raise ValueError("a fingertip has a size that no hand has")

    def unpacked(self, snapshots: int) -> list[Tips]:
        tips = self._table() / _TIP_UNITS
        tips[:, 3:7] /= np.linalg.norm(tips[:, 3:7], axis=1, keepdims=True)
        rows, fingers = iter(tips), [dict[int, Floats]() for _ in range(snapshots)]
        for number, (first, count) in enumerate(self.stays):
            for present in fingers[first : first + count]:
                present[number] = next(rows)
        return list(fingers)

    def _table(self) -> _Table:
        return _decoded(self.table, sum(count for _, count in self.stays), len(_TIP_UNITS))


class PackedPoses(BaseModel):
    """The `poses` of a saved record. Its lists have the start, and then each entry of the log."""

    model_config = ConfigDict(frozen=True, extra="ignore", allow_inf_nan=False)

    sizes_mm: ListOf[tuple[_Side, _Side, _Side]] = Field(min_length=1, repr=False)
    snapshots: ListOf[Annotated[int, Field(ge=0)]] = Field(min_length=1, repr=False)
    loads: ListOf[_Loads] = Field(repr=False)
    table: str = Field(repr=False)
    fingers: PackedFingers | None = Field(None, repr=False)
    # The exact state after so many moves by hand, as `pack_standing` gives it.
    standings: dict[int, str] = Field({}, repr=False)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        blocks = len(self.sizes_mm)
        if not self.snapshots[0]:
            raise ValueError("there is no snapshot of the starting tower")
        if len(self.loads) != len(self.snapshots):
            raise ValueError("its loads and its snapshots are for different numbers of moves")
        if any(loads is not None and len(loads) != blocks for loads in self.loads):
            raise ValueError(f"a list of loads is not for {blocks} blocks")
        poses = self._table()[:, len(_HEAD_UNITS) :].reshape(-1, 7)
        _check_turns(poses[:, 3:] / _POSE_UNITS[-1])
        if self.fingers:
            self.fingers.check(sum(self.snapshots))
        return self

    def mismatch(self, start: Tower, moves: int) -> str | None:
        """Why these are not the poses of a game with this tower and so many entries in its log."""
        blocks = len(list(start.items()))
        if (len(self.sizes_mm), len(self.snapshots) - 1) == (blocks, moves):
            return None
        return (
            f"are of {len(self.sizes_mm)} blocks and {len(self.snapshots) - 1} moves, "
            f"but the game has {blocks} and {moves}"
        )

    def unpacked(self) -> GameMotion:
        rows = self._table() / _units(len(self.sizes_mm))
        fingers = self.fingers.unpacked(len(rows)) if self.fingers else [{}] * len(rows)
        snapshots = map(_snapshot, rows, fingers)
        start, *moves = (
            Motion(list(islice(snapshots, count)), None if loads is None else np.divide(loads, 100))
            for count, loads in zip(self.snapshots, self.loads, strict=True)
        )
        return GameMotion(np.array(self.sizes_mm), start, moves)

    def _table(self) -> _Table:
        return _decoded(self.table, sum(self.snapshots), len(_units(len(self.sizes_mm))))


def pack(
    motion: GameMotion, fatal_from: int, most_bytes: int, standings: dict[int, str] | None = None
) -> PackedPoses | None:
    """The smoothest packing that fits, if any does. Moves from `fatal_from` are thinned last."""
    for gap_s, fatal_gap_s in _GAPS_S:
        moves = [
            move.thinned(gap_s if index < fatal_from else fatal_gap_s)
            for index, move in enumerate(motion.moves)
        ]
        motions = [motion.start, *moves]
        counts = [len(one.snapshots) for one in motions]
        snapshots = [snapshot for one in motions for snapshot in one.snapshots]
        tips = sum(len(snapshot.fingers) for snapshot in snapshots)
        columns = len(_units(len(motion.sizes_mm)))
        if max(len(snapshots) * columns, tips * len(_TIP_UNITS)) > MOST_NUMBERS:
            continue
        packed = PackedPoses(
            sizes_mm=motion.sizes_mm.round(3).tolist(),
            snapshots=counts,
            loads=[
                None if one.loads is None else np.rint(100 * one.loads).tolist() for one in motions
            ],
            table=_encoded(np.array(list(_rows(motions, float(motion.sizes_mm.max()))))),
            fingers=PackedFingers.of(snapshots),
            standings=standings or {},
        )
        if len(json.dumps(packed.model_dump())) <= most_bytes:
            return packed
    return None


def _units(blocks: int) -> list[int]:
    return _HEAD_UNITS + _POSE_UNITS * blocks


def _rows(motions: list[Motion], length_mm: float) -> Iterator[_Table]:
    """A block keeps its numbers until it is seen to move, so that most of them repeat."""
    poses = motions[0].snapshots[0].poses.copy()
    units = np.array(_units(len(poses)))
    for motion in motions:
        for time_s, now, _, felt_n in motion.snapshots:
            moved = shifts_mm(now, poses, length_mm) > UNSEEN_MM
            poses[moved] = now[moved]
            row = np.append([time_s - motion.snapshots[0].time_s, 0, felt_n], poses)
            yield _whole(row * units)


def _whole(numbers: Floats) -> _Table:
    return np.rint(numbers).clip(-_LARGEST, _LARGEST).astype(np.int32)


def _check_turns(quaternions: Floats) -> None:
    if (np.abs(np.linalg.norm(quaternions, axis=1) - 1) > 0.01).any():
        raise ValueError("its table has a quaternion that is no rotation")


def _snapshot(row: Floats, fingers: Tips) -> Snapshot:
    time_s, _, felt_n = row[: len(_HEAD_UNITS)].tolist()
    poses = row[len(_HEAD_UNITS) :].reshape(-1, 7)
    poses[:, 3:] /= np.linalg.norm(poses[:, 3:], axis=1, keepdims=True)
    return Snapshot(time_s, poses, fingers, felt_n)


def _encoded(table: _Table) -> str:
    """Each column's changes, with the sign in the lowest bit, and their bytes sorted by weight."""
    changes = np.diff(table, axis=0, prepend=np.int32(0)).T.ravel()
    unsigned = ((changes << 1) ^ (changes >> 31)).astype("<u4")
    return base64.b64encode(
        zlib.compress(unsigned.view(np.uint8).reshape(-1, 4).T.tobytes())
    ).decode()


def _decoded(text: str, rows: int, columns: int) -> _Table:
    if rows * columns > MOST_NUMBERS:
        raise ValueError(f"its table would have over {MOST_NUMBERS:,} numbers")
    size, reader = 4 * rows * columns, zlib.decompressobj()
    try:
        data = reader.decompress(base64.b64decode(text, validate=True), size + 1)
    except (ValueError, zlib.error):
        raise ValueError("its table is damaged") from None
    if len(data) != size or not reader.eof:
        raise ValueError(f"its table does not hold {rows:,} snapshots")
    unsigned = np.frombuffer(data, np.uint8).reshape(4, -1).T.copy().view("<u4")
    changes = (unsigned >> 1).astype(np.int32) ^ -(unsigned & 1).astype(np.int32)
    table = np.asarray(changes.reshape(columns, rows).cumsum(axis=1, dtype=np.int32).T)
    if table.min(initial=0) < -_LARGEST or table.max(initial=0) > _LARGEST:
        raise ValueError("its table has a time, a force or a distance that no game reaches")
    return table


def pack_standing(standing: Standing) -> str:
    return base64.b64encode(zlib.compress(standing.model_dump_json().encode())).decode()


def unpack_standing(text: str) -> Standing | None:
    """None if it cannot be read. A record's moves give the same position, more slowly."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES)
        return Standing.model_validate_json(data)
    except (ValueError, zlib.error):
        return None
