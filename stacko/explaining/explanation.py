"""What the trials of a lost game found, the verdict that follows, and both in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from stacko.game import Felt, MoveRecord, Record
from stacko.game.falls import fall_in_words, is_slow, reason_in_words, reason_of
from stacko.game.playback import Source
from stacko.inputs.spelling import counted, printable
from stacko.physics.engine import Reason, Technique, way_out
from stacko.rules import Move, Position, State
from stacko.rules.tower import SLOT_LETTERS
from stacko.settings import LOOSE_WEIGHTS
from stacko.stability import Arrangement, margin_mm

Verdict = Literal["unlucky", "clumsy", "trapped"]

# These say what the three words mean. They are conventions, not measurements.
_SELDOM, _MUCH_SAFER, _LIKELY = 0.25, 0.25, 0.5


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
        most = self.fall_rate - _MUCH_SAFER
        ways = [w for w in self.alternatives if w.fall_rate < _LIKELY and w.fall_rate <= most]
        return min(ways, key=lambda way: not way.evident, default=None)

    @property
    def verdict(self) -> Verdict:
        """Nobody is clumsy for missing a way that only hindsight shows."""
        if self.fall_rate <= _SELDOM:
            return "unlucky"
        if self.safer:
            return "clumsy" if self.safer.evident else "unlucky"
        return "trapped" if self.fall_rate >= _LIKELY else "unlucky"

    @property
    def summary(self) -> list[str]:
        """The physical cause, what to do next time, the verdict and any warning, in plain words."""
        told = [
            reason_in_words(self.record, self.reason),
            _next_time(self),
            _verdict_in_words(self),
        ]
        return [*told, self.warning] if self.warning else told

    @property
    def figures(self) -> list[str]:
        """The evidence for the verdict, in sentences."""
        return list(_figures(self))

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


# The verdict and its figures, in words.

_DOUBTFUL_P, _FEW_TRIALS = 0.05, 5


def way_in_words(way: Tried, explanation: Explanation) -> str:
    """A move and how it is made, such as `pull 4b (push, 250 mm/s)`."""
    technique, details = way.technique, []
    if way.move.kind == "pull" and way.move.position:
        details.append(str(way_out(way.move.position, technique)[0]))
    if technique.direction < 0:
        details.append("the other way")
    if technique.speed_mm_s:
        details.append(f"{technique.speed_mm_s:g} mm/s")
    if technique.brace:
        details.append("braced")
    if technique.offset_mm and way.move.kind == "place":
        details.append(f"{technique.offset_mm:g} mm off centre")
    return str(way.move) + (f" ({', '.join(details)})" if details and explanation.simulated else "")


def falls_in_words(way: Tried) -> str:
    return f"lost in {way.falls} of {way.trials}" if way.trials else "cannot stand"


def _figures(explanation: Explanation) -> Iterator[str]:
    yield _last_move(explanation)
    if not reason_of(explanation.record):
        source = "those trials" if explanation.last.falls else "its log alone"
        yield f"The record is too old to say why it fell, so the cause is inferred from {source}."
    yield _others(explanation)
    yield _margin(explanation)
    yield from _doubts(explanation)


def _seat(explanation: Explanation, seat: int) -> str:
    return f"{seat} ({printable(explanation.record.players[seat - 1])})"


def _verdict_in_words(explanation: Explanation) -> str:
    hidden = explanation.safer and explanation.fall_rate > _SELDOM
    why = {
        "unlucky": "there was a safer way, but nothing that they saw or felt showed it"
        if hidden
        else "the same move usually leaves the tower standing",
        "clumsy": "there was a much safer way",
        "trapped": "no safe way on was found"
        if explanation.untried
        else "there was no safe way on",
    }[explanation.verdict]
    loser = _seat(explanation, explanation.record.log[explanation.number - 1].seat)
    return f"Seat {loser} was {explanation.verdict}: {why}."


def _last_move(explanation: Explanation) -> str:
    last, entry = explanation.last, explanation.record.log[explanation.number - 1]
    what = fall_in_words(explanation.record, f"at move {explanation.number}")
    words = f"{what}, {way_in_words(last, explanation)}"
    if entry.load_n is not None:
        weights = entry.load_n / explanation.record.scenario.blocks.weight_n
        loaded = f"a block that bore {entry.load_n:.2f} N"
        words += f", {'a loose block' if weights < LOOSE_WEIGHTS else loaded}"
    if not explanation.simulated:
        ends = "always ends so" if last.falls else "leaves it standing"
        return f"{words}. Ideal hands make no errors, so that move {ends}."
    words += f". Made again with fresh errors of the hand, it lost in {_share(last)}"
    return words + (f", and was given up in {last.gave_up}." if last.gave_up else ".")


def _share(way: Tried) -> str:
    return f"{way.falls} of {counted(way.trials, 'trial')}"


def _others(explanation: Explanation) -> str:
    others = explanation.alternatives
    if not others:
        return f"No other move was legal{_why_no_safe_block(explanation)}."
    best = explanation.safer or others[0]
    if not best.trials or (best.falls and not explanation.simulated):
        return (
            f"The tower cannot stand after any other legal move{_why_no_safe_block(explanation)}."
        )
    way = way_in_words(best, explanation)
    if not explanation.simulated:
        return f"It would have stood after {way}."
    tried = sum(bool(other.trials) for other in others)
    which = f"The safest of {tried} other ways" if tried > 1 else "The only other way tried"
    if best is not others[0]:
        which = "The safest way that they had reason to prefer"
    if best.falls == best.trials and tried > 1:
        return f"Each of {tried} other ways lost in every trial."
    return f"{which} was {way}, which lost in {_share(best)}."


def _why_no_safe_block(explanation: Explanation) -> str:
    state, tower = explanation.state, explanation.state.tower
    if state.in_hand or state.safe_pulls:
        return ""
    safe = sum(at.layer <= tower.reach and tower.is_safe(at) for at, _ in tower.items())
    if not safe:
        return ": no safe block was left"
    words = f": {counted(safe, 'safe block')} remained, but the rules allowed none"
    if state.last_block and explanation.record.blocks_moved and state.rules.edition == "blocks":
        earlier = explanation.record.log[: explanation.number - 1]
        seat = next(entry.seat for entry in reversed(earlier) if entry.move.kind == "place")
        words += f" after seat {_seat(explanation, seat)} placed {state.last_block}"
    return words


def _margin(explanation: Explanation) -> str:
    loss = explanation.margin_loss
    words = f"Before the last move the tower's margin was {explanation.margin_mm:.1f} mm."
    if loss is None:
        return f"{words} No single move gave away more of it than play always does."
    return (
        f"{words} The last to give much of it away was seat {_seat(explanation, loss.entry.seat)}, "
        f"with {loss.entry.move} at move {loss.number} (block {loss.blocks_moved + 1}): from "
        f"{loss.before_mm:.1f} mm to {loss.after_mm:.1f} mm."
    )


def _doubts(explanation: Explanation) -> Iterator[str]:
    if explanation.untried:
        yield (
            f"There was no time for {counted(explanation.untried, 'other way')}; "
            "--trials N tries every one."
        )
    if explanation.simulated and _may_be_chance(explanation):
        yield "With so few trials this verdict may be chance; --trials N makes more."


def _may_be_chance(explanation: Explanation) -> bool:
    from scipy.stats import fisher_exact

    last, others, safer = explanation.last, explanation.alternatives, explanation.safer
    if explanation.verdict != "clumsy" or not safer:
        had_a_chance = last.falls < last.trials or any(other.trials for other in others)
        return had_a_chance and last.trials < _FEW_TRIALS
    counts = [(way.falls, way.trials - way.falls) for way in (last, safer)]
    return bool(fisher_exact(counts, alternative="greater").pvalue > _DOUBTFUL_P)


# What the loser could do next time, in one plain sentence.

_KEEP_A_SUPPORT = "leave each layer its middle block or both side blocks"


def _next_time(explanation: Explanation) -> str:
    safer = explanation.safer if explanation.verdict == "clumsy" else None
    return f"Next time, {_instead(explanation, safer) if safer else _habit(explanation)}."


def _instead(explanation: Explanation, way: Tried) -> str:
    """A way that the loser had reason to prefer, and that the trials bore out."""
    at, last = way.move.position, explanation.last.move
    if way.move.slot is not None:
        if way.move.slot == last.slot:
            return "put the block down gently, and square on the layer below"
        return (
            f"put the block where it balances the tower: here, slot {SLOT_LETTERS[way.move.slot]}"
        )
    assert at is not None
    block = f"{explanation.state.tower[at]} at {at}"
    if at == last.position:
        if way.technique.brace and not explanation.last.technique.brace:
            return "hold the layer above back with a spare finger, and push the block out steadily"
        pace = "steadily" if way.technique.speed_mm_s else "in one quick move"
        return {
            "tap": "tap a block like that out with little knocks",
            "push": f"push a block like that out {pace}",
        }.get(way_out(at, way.technique)[0], f"take a block like that out sideways, {pace}")
    if explanation.reason == "no_support":
        return f"{_KEEP_A_SUPPORT}: here, {block} could be spared"
    if explanation.simulated and (felt := explanation.felt.get(at)) and felt.feel.loose:
        return f"take a block that feels loose, as {block} did"
    return f"choose a block that the tower needs less: here, {block}"


def _habit(explanation: Explanation) -> str:
    record, move, reason = explanation.record, explanation.last.move, explanation.reason
    if reason == "no_support":
        if explanation.state.safe_pulls:
            return _KEEP_A_SUPPORT
        return "count the blocks that can be spared, and plan ahead so that one is left for you"
    if reason == "off_balance":
        if move.kind == "place":
            return "look which way the tower leans, and put blocks on the other side"
        return "look which way the tower leans, and leave the blocks on that side alone"
    if reason == "knocked":
        if move.kind != "pull":
            return "take care near blocks that stick out or lie loose"
        if not is_slow(record, record.log[explanation.number - 1]):
            return "move a loose block slowly, since a hurried hand aims worse"
        return "look for a block with room round it; even a slow hand slips now and then"
    if move.kind == "probe":
        return "feel the blocks higher up first, where there is less to upset"
    if move.position not in explanation.felt:
        return "feel the blocks before you pull, and take one that is loose"
    return "stop as soon as the layer above starts to follow, and feel for a looser block"
