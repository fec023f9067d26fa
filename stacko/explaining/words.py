"""An explanation in plain words."""

from collections.abc import Iterator

from stacko.explaining.explanation import SELDOM, Explanation, Tried
from stacko.game.falls import fall_in_words
from stacko.game.reasons import reason_of
from stacko.inputs.spelling import counted, printable
from stacko.physics.hand.pulled_block import way_out
from stacko.settings import LOOSE_WEIGHTS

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


def figures(explanation: Explanation) -> Iterator[str]:
    yield _last_move(explanation)
    if not reason_of(explanation.record):
        source = "those trials" if explanation.last.falls else "its log alone"
        yield f"The record is too old to say why it fell, so the cause is inferred from {source}."
    yield _others(explanation)
    yield _margin(explanation)
    yield from _doubts(explanation)


def _seat(explanation: Explanation, seat: int) -> str:
    return f"{seat} ({printable(explanation.record.players[seat - 1])})"


def verdict_in_words(explanation: Explanation) -> str:
    hidden = explanation.safer and explanation.fall_rate > SELDOM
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
