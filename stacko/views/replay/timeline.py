"""All the clips of a recorded game, and the words that go round them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from stacko.array_types import Floats
from stacko.game import Record
from stacko.game.falls import fall_of
from stacko.game.motion import GameMotion, Motion
from stacko.inputs.spelling import printable
from stacko.physics.abilities import abilities
from stacko.rules import Position, State
from stacko.settings import LOOSE_WEIGHTS
from stacko.views.move_words import result_in_words
from stacko.views.replay.animator import Animator
from stacko.views.replay.clips import Clip

IDEAL_NOTE = "Ideal engine: statics decides the fall, and the movement is an illustration."


class Timeline(NamedTuple):
    record: Record
    start: Floats  # every block's pose before the first clip
    loads: Floats | None  # before the first clip, as in `Motion`
    clips: tuple[Clip, ...]
    collapse: dict[str, Any] | None  # what to mark on the fallen tower
    sizes_mm: Floats | None  # of each block, if they are known
    warning: str | None = None
    title: str = ""
    error: str = ""
    seed: int | None = None  # to show, in place of the record's
    left_out: tuple[Clip, ...] = ()  # the moves before `start`

    def last_blocks(self, count: int) -> "Timeline":
        """The end of the game alone: the last `count` blocks to be moved, and what followed."""
        placings = [n for n, clip in enumerate(self.clips, 1) if clip.entry.move.kind == "place"]
        cut = placings[-count - 1] if count < len(placings) else 0
        start, loads, left_out = self.start, self.loads, self.clips[:cut]
        for clip in left_out:
            start, loads = clip.end_poses(start), loads if clip.loads is None else clip.loads
        return self._replace(start=start, loads=loads, clips=self.clips[cut:], left_out=left_out)

    @property
    def opening(self) -> tuple[State, int]:
        """Where the game stands before the first clip, and the blocks moved by then."""
        if self.left_out:
            return self.left_out[-1].state, self.left_out[-1].blocks_moved
        record = self.record
        return State.start(record.tower, len(record.players), record.scenario.rules), 0

    @property
    def note(self) -> str:
        return IDEAL_NOTE if not abilities(self.record.scenario.physics).simulates else ""

    @property
    def why(self) -> str:
        """Why the game ended. A tower that is said to fall, and is seen to stand, needs a word."""
        if self.error:
            return f"The game failed: {printable(self.error)}"
        clips = (*self.left_out, *self.clips)
        moving = any(len(key.rows) for clip in clips[-1:] for key in clip.keys)
        drawn = self.warning or self.note
        unseen = drawn and clips and clips[-1].entry.move.kind == "fall" and not moving
        return why_it_ended(self.record) + (" The fall itself cannot be shown." if unseen else "")

    @property
    def subtitle(self) -> str:
        seed = self.record.seed if self.seed is None else self.seed
        return f"{printable(self.title or self.record.scenario.name)}, seed {seed}"


def timeline_of(record: Record, motion: GameMotion | None) -> Timeline:
    log, fall = record.log, fall_of(record)
    start, moves = (motion.start, motion.moves) if motion else (Motion(), [Motion()] * len(log))
    animator = Animator(record.tower, record.scenario, *start.snapshots[:1])
    poses = animator.poses
    clips = tuple(animator.animate(*move, fall) for move in zip(log, moves, strict=True))
    collapse = animator.collapse(record.failed_layer)
    return Timeline(record, poses, start.loads, clips, collapse, motion and motion.sizes_mm)


def without_winner(record: Record) -> str:
    """The headline of a game that has no winner."""
    return {"unfinished": "No result", "stood": "It stood"}.get(record.ending, "Nobody wins")


def why_it_ended(record: Record) -> str:
    return result_in_words(record).partition("\n")[0]


# Which blocks carry next to nothing, and where a probe seems to say otherwise. A share of a layer's
# load cannot tell: a tenth is four blocks at the foot, and a trifle at the top.


def carrying(timeline: Timeline) -> list[dict[str, Any]] | None:
    """Before the first clip and after each: the `unloaded` rows, and a `remark` on its probe."""
    if timeline.loads is None:
        return None
    first = {at: row for row, (at, _) in enumerate(timeline.record.tower.items())}
    weights = _weights(timeline.left_out[-1].rows if timeline.left_out else first, timeline.loads)
    moments = [_moment(weights, "")]
    for clip in timeline.clips:
        entry, remark = clip.entry, ""
        if entry.move.kind == "probe" and entry.feel and entry.position:
            remark = _remark(entry.feel.loose, weights[clip.rows[entry.position]])
        if clip.loads is not None:
            weights = _weights(clip.rows, clip.loads)
        moments.append(_moment(weights, remark))
    return moments


def _weights(rows: Mapping[Position, int], shares: Floats) -> list[float]:
    """What lies on each block, in block weights."""
    above = {row: sum(other.layer > at.layer for other in rows) for at, row in rows.items()}
    return [share * above.get(row, 0) for row, share in enumerate(shares.tolist())]


def _moment(weights: list[float], remark: str) -> dict[str, Any]:
    unloaded = [row for row, weight in enumerate(weights) if weight < LOOSE_WEIGHTS]
    return {"unloaded": unloaded, "remark": remark}


def _remark(felt_loose: bool, weights: float) -> str:
    """A hand feels friction, and not exactly, so it can be misled."""
    if felt_loose == (weights < LOOSE_WEIGHTS):
        return ""
    if felt_loose:
        return f"It only felt loose: it carries {weights:.1f} times its own weight"
    return "It only felt tight: it carries next to nothing"
