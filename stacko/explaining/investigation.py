"""Going back to the move that lost a game, and trying it and the others."""

from collections.abc import Callable
from itertools import accumulate

from stacko._version import __version__
from stacko.errors import InputError
from stacko.explaining.explanation import Explanation, MarginLoss, Tried
from stacko.explaining.trials import Trials, is_hopeless, likely_fall_rate, other_ways
from stacko.game import Game, Record
from stacko.game.falls import guessed_reason, reason_of
from stacko.game.playback import other_version, recall
from stacko.game.record import ENDINGS
from stacko.game.seeding import blocks_of_seed
from stacko.inputs.arguments import checked, seed_or_random
from stacko.physics.abilities import abilities
from stacko.physics.engine import Technique
from stacko.stability import margin_mm

MAX_TRIALS = 1000
_REPLAY_SHARE = 0.3  # of the progress
_LEAST_LOSS = 0.2  # of the margin; a smaller one is the ordinary drift of a tower

OnProgress = Callable[[float, str], object]


@checked
def explain(
    record: Record,
    *,
    trials: int | None = None,
    seed: int = 0,
    on_progress: OnProgress | None = None,
) -> Explanation:
    """Say what brought a tower down, and whether the loser was unlucky, clumsy or trapped.

    The last move, and the other legal ones, are made on copies of the tower as it was before that
    move, with fresh errors of the hand. If the record does not give that tower, it is built square,
    and the explanation says so. The loser is judged only by what they could see and had felt.

    Args:
        record: A game that ended with the tower's fall.
        trials: How often to make each move. By default a fixed effort is shared among them, with
            most for the last move and the safest others. The ideal engine needs only one.
        seed: Of the fresh errors.
        on_progress: Called with the share done, from 0 to 1, and words for what is being done.
            Whatever it raises stops the work.

    Raises:
        InputError: The tower did not fall, `trials` is not from 1 to 1000, or the record's house
            rules are not at hand.
        IllegalMoveError: The record has an illegal move.
    """
    if trials is not None and not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be from 1 to {MAX_TRIALS}, not {trials}")
    number, last = _last_move(record)
    seed, tell = seed_or_random(seed), on_progress or (lambda share, words: None)

    def tell_trial(share: float, way: Tried) -> None:
        tell(_REPLAY_SHARE + (1 - _REPLAY_SHARE) * share, f"trying {way.move}")

    def tell_move(game: Game) -> None:
        tell(_REPLAY_SHARE * len(game.log) / number, "playing the game again")

    tell(0.0, "going back to the last move")
    game, source, warning = recall(record, number - 1, tell_move)
    if not warning and (version := other_version(record)):
        warning = f"The game had the physics of stacko {version}, and the trials of {__version__}."
    start_mm = margin_mm(blocks_of_seed(record.scenario, record.seed, record.tower))
    simulated = abilities(game.scenario.physics).simulates
    entry = record.log[number - 1]
    with game:
        if simulated:
            game._branch_as(entry)
        seen = game.observation()
        ways = other_ways(seen, last)
        others = [way for way in ways if not is_hopeless(game, way.move)]
        hopeless = [way for way in ways if way not in others and way.move != last.move]
        runner = Trials(game, seed, tell_trial)
        if not simulated:
            last, *tried = runner.equally([last, *others], 1)
        elif trials is not None:
            last, *tried = runner.equally([last, *others], trials)
        else:
            last, *tried = runner.within_effort(last, others, hopeless=is_hopeless(game, last.move))
        state, arrangement = game.state, game.arrangement()
    reason = reason_of(record) or runner.usual_reason(last)
    tell(1.0, "done")
    return Explanation(
        record=record,
        reason=reason or guessed_reason(last.move, entry.feel),
        number=number,
        last=last,
        alternatives=(*sorted(tried, key=likely_fall_rate), *hopeless),
        untried=len(others) - len(tried),
        margin_loss=last_loss(start_mm, record),
        seed=seed,
        state=state,
        arrangement=arrangement,
        felt=seen.felt,
        simulated=simulated,
        position=source,
        warning=warning,
    )


def _last_move(record: Record) -> tuple[int, Tried]:
    for number, entry in enumerate(record.log, start=1):
        if entry.fell and entry.asked:
            return number, Tried(entry.asked, entry.technique or Technique())
    why = "its log has no such move" if record.ending == "collapse" else ENDINGS[record.ending]
    raise InputError(f"there is no fall to explain: {why}")


def last_loss(start_mm: float, record: Record) -> MarginLoss | None:
    """A dip that a later move makes good is no loss, so each margin counts as the best to come.

    Nor is coming down to half a block's width, which one block alone in a layer gives in any game.
    """
    log, usual_mm = record.log, record.scenario.blocks.width_mm / 2
    margins = [start_mm, *(entry.margin_mm for entry in log if entry.margin_mm is not None)]
    best = list(accumulate(reversed(margins), max))[::-1]
    losses = [
        n for n in range(1, len(best)) if best[n] < (1 - _LEAST_LOSS) * min(best[n - 1], usual_mm)
    ]
    if not losses:
        return None
    number = losses[-1]
    placed = sum(entry.move.kind == "place" for entry in log[: number - 1])
    return MarginLoss(number, log[number - 1], placed, best[number - 1], best[number])
