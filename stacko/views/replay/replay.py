"""A recorded game, animated."""

import html
from numbers import Integral
from pathlib import Path

from stacko.errors import InputError
from stacko.game import Record
from stacko.game.playback import judged, motion_of
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.saving import REPLAY_PAGE, check_output_path, write_atomically
from stacko.inputs.spelling import quoted
from stacko.views.replay.gif import gif_of
from stacko.views.replay.page import page_of
from stacko.views.replay.timeline import timeline_of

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
        seed: The one to show, in place of the record's.

    Raises:
        IllegalMoveError: The record has an illegal move.
        InputError: An argument is not what it should be.
    """

    def __init__(
        self,
        record: Record,
        *,
        last: int | None = None,
        title: str = "",
        error: str = "",
        seed: int | None = None,
    ) -> None:
        if not isinstance(record, Record):
            raise InputError(f"a replay needs the Record of a Stacko game, not {quoted(record)}")
        if last is not None and not (isinstance(last, Integral) and last >= 0):
            raise InputError(f"last is a number of blocks from 0, not {quoted(last)}")
        self.record = record
        record = judged(record)
        motion, why_not = motion_of(record)
        warning = why_not and f"{why_not} These are the recorded moves, drawn on a square tower."
        timeline = timeline_of(record, motion)
        self._timeline = timeline._replace(
            warning=warning, title=str(title), error=str(error), seed=seed
        )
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
