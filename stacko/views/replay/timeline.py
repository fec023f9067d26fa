"""All the clips of a recorded game, and the words that go round them."""

from typing import Any, NamedTuple

from stacko.array_types import Floats
from stacko.game import Record
from stacko.inputs.spelling import printable
from stacko.physics.abilities import abilities
from stacko.rules import State
from stacko.views.move_words import result_in_words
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


def without_winner(record: Record) -> str:
    """The headline of a game that has no winner."""
    return {"unfinished": "No result", "stood": "It stood"}.get(record.ending, "Nobody wins")


def why_it_ended(record: Record) -> str:
    return result_in_words(record).partition("\n")[0]
