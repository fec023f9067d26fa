"""A recorded game, played again and animated."""

import html
from collections.abc import Iterator
from numbers import Integral
from pathlib import Path

from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game import Game, MoveRecord, Record
from stacko.game.record import versions_used
from stacko.inputs.arguments import checked
from stacko.inputs.file_kinds import REPLAY_PAGE
from stacko.inputs.files import PathLike, check_output_path, write_atomically
from stacko.inputs.spelling import printable, quoted
from stacko.rules import State
from stacko.views.replay.animator import Animator, LiveAnimator
from stacko.views.replay.gif import gif_of
from stacko.views.replay.replay_page import page_of
from stacko.views.replay.timeline import Timeline

_SUFFIXES = (".html", ".htm", ".gif")
_RESULT = ("ending", "winner", "toppler", "blocks_moved", "cause", "failed_layer")


class _DivergedError(StackoError):
    """The game that is played again is not the one that was recorded."""


class Replay:
    """A recorded game in pictures. Making one plays the moves again, without the agents.

    If the physics does not come out as recorded, `warning` says why, and so does every picture.
    They then show the recorded moves on a square tower. With `last`, the pictures begin that many
    blocks before the end.
    """

    def __init__(self, record: Record, *, last: int | None = None) -> None:
        if not isinstance(record, Record):
            raise InputError(f"a replay needs the Record of a Stacko game, not {quoted(record)}")
        if last is not None and not (isinstance(last, Integral) and last >= 0):
            raise InputError(f"last is a number of blocks from 0, not {quoted(last)}")
        self.record = record
        log = list(_judged(record))
        try:
            self._timeline = _played_again(record)
        except StackoError as error:
            animator = Animator(record.tower, record.scenario)
            start, clips = animator.poses, tuple(animator.animate(entry) for entry in log)
            self._timeline = Timeline(record, start, clips, _warning(record, error))
        if last is not None:
            self._timeline = self._timeline.last_blocks(last)

    @property
    def warning(self) -> str | None:
        """None if every move and the result came out as recorded."""
        return self._timeline.warning

    def to_html(self) -> str:
        """A page with the game in 3D, which needs no network."""
        return page_of(self._timeline)

    def to_gif(self) -> bytes:
        return gif_of(self._timeline)

    @checked
    def save(self, path: PathLike) -> None:
        """Write the page or the GIF, as the file's suffix says."""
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


def _played_again(record: Record) -> Timeline:
    with Game(record.scenario, record.seed) as game:
        if game.tower != record.tower:
            raise _DivergedError("its seed now gives another tower")
        live, sizes_mm = LiveAnimator(game), game.arrangement().sizes_mm
        start, clips = live.animator.poses, live.catch_up()
        for move, technique in record.steps():
            done = len(game.log)
            game.step(move, technique)
            _compare(game.log, record.log, done)
            clips += live.catch_up()
        again = game.record()
    _compare(list(again.log), record.log, 0)
    if again.moves != record.moves or any(
        getattr(again, name) != getattr(record, name) for name in _RESULT
    ):
        raise _DivergedError("the game ends in another way")
    return Timeline(record, start, tuple(clips), None, sizes_mm=sizes_mm)


def _compare(log: list[MoveRecord], recorded: tuple[MoveRecord, ...], start: int) -> None:
    for index in range(start, len(log)):
        if index >= len(recorded):
            raise _DivergedError(f"the last move is now followed by {log[index].move}")
        now, then = log[index], recorded[index]
        if (now.move, now.seat) != (then.move, then.seat):
            raise _DivergedError(f"move {index + 1} comes out as {now.move}, not {then.move}")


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
