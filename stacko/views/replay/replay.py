"""A recorded game, played again and animated."""

import html
from collections.abc import Iterator
from numbers import Integral
from pathlib import Path

from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game import MoveRecord, Record
from stacko.game.motion import GameMotion, Motion
from stacko.game.record import versions_used
from stacko.game.recorder import played_again
from stacko.inputs.arguments import checked
from stacko.inputs.file_kinds import REPLAY_PAGE
from stacko.inputs.files import PathLike, check_output_path, write_atomically
from stacko.inputs.spelling import printable, quoted
from stacko.rules import State
from stacko.views.replay.animator import Animator
from stacko.views.replay.gif import gif_of
from stacko.views.replay.replay_page import page_of
from stacko.views.replay.timeline import Timeline

_SUFFIXES = (".html", ".htm", ".gif")


class Replay:
    """A recorded game in pictures. It never runs the agents.

    A record that has its poses is shown from them. Any other is simulated again, and if that does
    not come out as recorded, `warning` says why, and so does every picture. They then show the
    recorded moves on a square tower.

    Args:
        record: From `stacko.play`, `stacko.load_record` or an experiment's `record`.
        last: Begin this many blocks before the end.
        title: Which game this is, in place of the scenario's name.
        error: Why the game stopped early, to show with its result.

    Raises:
        IllegalMoveError: The record has an illegal move.
        InputError: An argument is not what it should be.
    """

    def __init__(
        self, record: Record, *, last: int | None = None, title: str = "", error: str = ""
    ) -> None:
        if not isinstance(record, Record):
            raise InputError(f"a replay needs the Record of a Stacko game, not {quoted(record)}")
        if last is not None and not (isinstance(last, Integral) and last >= 0):
            raise InputError(f"last is a number of blocks from 0, not {quoted(last)}")
        self.record = record
        log = list(_judged(record))
        if record.poses and (mismatch := record.poses.mismatch(record.tower, len(log))):
            raise InputError(f"the record's poses {mismatch}")
        try:
            motion, warning = _motion_of(record), None
        except StackoError as failure:
            motion, warning = None, _warning(record, failure)
        timeline = _animated(record, log, motion)
        self._timeline = timeline._replace(warning=warning, title=str(title), error=str(error))
        if last is not None:
            self._timeline = self._timeline.last_blocks(last)

    @property
    def warning(self) -> str | None:
        """None if the true game is shown: from its poses, or since it came out as recorded."""
        return self._timeline.warning

    def to_html(self) -> str:
        """A page with the game in 3D, which needs no network."""
        return page_of(self._timeline)

    def to_gif(self) -> bytes:
        """The contents of an animated GIF file."""
        return gif_of(self._timeline)

    @checked
    def save(self, path: PathLike) -> None:
        """Write the page or the GIF. Raises InputError unless `path` ends in .html or .gif."""
        is_gif = check_replay_path(path).suffix.lower() == ".gif"
        write_atomically(path, self.to_gif() if is_gif else self.to_html())

    def __repr__(self) -> str:
        return f"<Replay of {self.record!r}>"

    def _repr_html_(self) -> str:
        return (
            f'<div><iframe title="Stacko replay" sandbox="allow-scripts" width="100%" height="620" '
            f'style="border:0" srcdoc="{html.escape(self.to_html())}"></iframe></div>'
        )


def check_replay_path(path: PathLike, *, source: PathLike | None = None) -> Path:
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a replay's name must end in .html or .gif")
    kind = REPLAY_PAGE if Path(path).suffix.lower() != ".gif" else None
    return check_output_path(path, inputs=[source], kind=kind)


def _judged(record: Record) -> Iterator[MoveRecord]:
    """The log, with each block and position as the rules have them. Refuses an illegal game."""
    state = State.start(record.tower, len(record.players), record.scenario.rules)
    for number, entry in enumerate(record.log, start=1):
        move, before = entry.move, state
        try:
            state = state.apply(move)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"move {number} of the record is illegal: {error}") from None
        position = move.position if move.slot is None else before.tower.landing(move.slot)
        block = (before.in_hand or before.tower[position]) if position else None
        asked = entry.asked if move.kind == "probe" else move  # only a pull can be given up
        yield entry._replace(asked=asked, position=position, block=block)


def _motion_of(record: Record) -> GameMotion:
    return record.poses.unpacked() if record.poses else played_again(record)[1]


def _animated(record: Record, log: list[MoveRecord], motion: GameMotion | None) -> Timeline:
    start, moves = (motion.start, motion.moves) if motion else (Motion(), [Motion()] * len(log))
    animator = Animator(record.tower, record.scenario, *start.snapshots[:1])
    poses = animator.poses
    clips = tuple(map(animator.animate, log, moves))
    collapse = animator.collapse(record.failed_layer)
    return Timeline(record, poses, start.loads, clips, collapse, motion and motion.sizes_mm)


def _warning(record: Record, error: StackoError) -> str:
    here = versions_used(record.scenario.physics.engine)
    changes = [
        f"{name} {printable(then)[:30]}, now {here[name]}"
        for name, then in record.versions.items()
        if here.get(name, then) != then
    ]
    versions = f" (recorded with {'; '.join(changes)})" if changes else ""
    return (
        f"The physics of this game could not be reproduced here: {error}{versions}. "
        "These are the recorded moves, drawn on a square tower."
    )
