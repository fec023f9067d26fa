"""What the trials of a lost game found, and the verdict that follows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from stacko.game import Felt, MoveRecord, Record
from stacko.game.playback import Source
from stacko.game.reasons import reason_in_words
from stacko.physics.engine import Reason, Technique
from stacko.rules import Move, Position, State
from stacko.stability import Arrangement, margin_mm

Verdict = Literal["unlucky", "clumsy", "trapped"]

# These say what the three words mean. They are conventions, not measurements.
SELDOM, MUCH_SAFER, LIKELY = 0.25, 0.25, 0.5


class Tried(NamedTuple):
    """One move, made many times from the position before the fall."""

    move: Move
    technique: Technique
    trials: int = 0  # none for a pull without which the tower plainly cannot stand
    falls: int = 0
    gave_up: int = 0  # pulls that were abandoned, with the tower standing
    evident: bool = True  # what the loser could see and had felt spoke for it

    @property
    def fall_rate(self) -> float:
        return self.falls / self.trials if self.trials else 1.0

    def to_dict(self) -> dict[str, Any]:
        """One of `alternatives` in `stacko explain --json`."""
        texts = {"move": str(self.move), "technique": asdict(self.technique)}
        return {**self._asdict(), **texts, "fall_rate": self.fall_rate}


class MarginLoss(NamedTuple):
    """The last move before the fall that took over a fifth of the tower's margin for good."""

    number: int  # in the log, from 1
    entry: MoveRecord
    blocks_moved: int  # before it
    before_mm: float
    after_mm: float  # the most that the margin ever was again

    def to_dict(self) -> dict[str, Any]:
        """`margin_loss` in `stacko explain --json`."""
        facts = {name: value for name, value in self._asdict().items() if name != "entry"}
        return facts | {"move": str(self.entry.move), "seat": self.entry.seat}


@dataclass(frozen=True, eq=False, kw_only=True)
class Explanation:
    """Why a tower fell. `str` gives it in plain words, and a notebook draws it."""

    record: Record
    reason: Reason
    number: int  # of the last move in the log, from 1
    last: Tried
    alternatives: tuple[Tried, ...]  # the safest first
    untried: int  # other ways for which there was no time
    margin_loss: MarginLoss | None
    seed: int
    state: State = field(repr=False)  # before the last move
    arrangement: Arrangement = field(repr=False)
    felt: Mapping[Position, Felt] = field(default_factory=dict, repr=False)  # by the loser
    simulated: bool = True  # false if statics decided the trials
    position: Source = "exact"  # how truly the record gave the tower before the last move
    warning: str | None = None  # how the trials differ from the recorded game; in `sentences` too

    @property
    def fall_rate(self) -> float:
        """Of the last move, made again."""
        return self.last.fall_rate

    @property
    def margin_mm(self) -> float:
        """Of the tower, just before the last move."""
        return margin_mm(self.arrangement)

    @property
    def safer(self) -> Tried | None:
        """The safest of the ways that were much safer than the last move; an evident one if any."""
        most = self.fall_rate - MUCH_SAFER
        ways = [w for w in self.alternatives if w.fall_rate < LIKELY and w.fall_rate <= most]
        return min(ways, key=lambda way: not way.evident, default=None)

    @property
    def verdict(self) -> Verdict:
        """Nobody is clumsy for missing a way that only hindsight shows."""
        if self.fall_rate <= SELDOM:
            return "unlucky"
        if self.safer:
            return "clumsy" if self.safer.evident else "unlucky"
        return "trapped" if self.fall_rate >= LIKELY else "unlucky"

    @property
    def summary(self) -> list[str]:
        """The physical cause, what to do next time, the verdict and any warning, in plain words."""
        from stacko.explaining.next_time import next_time
        from stacko.explaining.words import verdict_in_words

        told = [reason_in_words(self.record, self.reason), next_time(self), verdict_in_words(self)]
        return [*told, self.warning] if self.warning else told

    @property
    def figures(self) -> list[str]:
        """The evidence for the verdict, in sentences."""
        from stacko.explaining.words import figures

        return list(figures(self))

    @property
    def sentences(self) -> list[str]:
        """`summary`, and then `figures`. Agents' names in them are the users' text."""
        return [*self.summary, *self.figures]

    def to_dict(self) -> dict[str, Any]:
        """What `stacko explain --json` prints."""
        return {
            "reason": self.reason,
            "verdict": self.verdict,
            "seat": self.record.toppler,
            "number": self.number,
            **{key: value for key, value in self.last.to_dict().items() if key != "evident"},
            "alternatives": [tried.to_dict() for tried in self.alternatives],
            "untried": self.untried,
            "margin_mm": self.margin_mm,
            "margin_loss": self.margin_loss and self.margin_loss.to_dict(),
            "blocks_fallen": self.record.blocks_fallen,
            "position": self.position,
            "warning": self.warning,
            "seed": self.seed,
            "sentences": self.sentences,
        }

    def __str__(self) -> str:
        return "\n".join(self.sentences)

    def __repr__(self) -> str:
        return f"<Explanation of {self.record!r}: {self.verdict}>"

    def _repr_png_(self) -> bytes:
        from stacko.views.notebook import explanation_png

        return explanation_png(self)
