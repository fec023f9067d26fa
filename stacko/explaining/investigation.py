"""Going back to the move that lost a game, and trying it and the others."""

from collections.abc import Callable

from stacko.errors import InputError
from stacko.explaining.choices import is_hopeless, other_ways
from stacko.explaining.explanation import Explanation, Tried
from stacko.explaining.margins import last_loss
from stacko.explaining.trials import Trials, likely_fall_rate
from stacko.game import Game, Record
from stacko.game.record import ENDINGS
from stacko.game.replaying import playing_again
from stacko.inputs.arguments import checked
from stacko.inputs.seeds import seed_or_random
from stacko.physics.abilities import abilities
from stacko.physics.engine import Technique
from stacko.stability import margin_mm

MAX_TRIALS = 1000
_REPLAY_SHARE = 0.3  # of the progress

OnProgress = Callable[[float, str], object]


@checked
def explain(
    record: Record,
    *,
    trials: int | None = None,
    seed: int = 0,
    on_progress: OnProgress | None = None,
) -> Explanation:
    """Say whether the loser of a game was unlucky, clumsy or trapped.

    The game is played again up to its last move. That move, and the other legal ones, are then
    made on copies of the tower with fresh errors of the hand.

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
        StackoError: The game plays out differently on this machine or these versions.
    """
    if trials is not None and not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be from 1 to {MAX_TRIALS}, not {trials}")
    number, last = _last_move(record)
    seed, tell = seed_or_random(seed), on_progress or (lambda share, words: None)

    def tell_trial(share: float, way: Tried) -> None:
        tell(_REPLAY_SHARE + (1 - _REPLAY_SHARE) * share, f"trying {way.move}")

    game, start_mm = _before_move(record, number, tell)
    with game:
        others = other_ways(game, last)
        hopeless = [way for way in others if is_hopeless(game, way.move)]
        others = [way for way in others if way not in hopeless]
        runner = Trials(game, seed, tell_trial)
        if not abilities(record.scenario.physics).simulates:
            last, *tried = runner.equally([last, *others], 1)
        elif trials is not None:
            last, *tried = runner.equally([last, *others], trials)
        else:
            last, *tried = runner.within_effort(last, others, hopeless=is_hopeless(game, last.move))
        state, arrangement = game.state, game.arrangement()
    tell(1.0, "done")
    return Explanation(
        record=record,
        number=number,
        last=last,
        alternatives=(*sorted(tried, key=likely_fall_rate), *hopeless),
        untried=len(others) - len(tried),
        margin_loss=last_loss(start_mm, record),
        seed=seed,
        state=state,
        arrangement=arrangement,
    )


def _last_move(record: Record) -> tuple[int, Tried]:
    for number, entry in enumerate(record.log, start=1):
        if entry.fell and entry.asked:
            return number, Tried(entry.asked, entry.technique or Technique())
    why = "its log has no such move" if record.ending == "collapse" else ENDINGS[record.ending]
    raise InputError(f"there is no fall to explain: {why}")


def _before_move(record: Record, number: int, tell: OnProgress) -> tuple[Game, float]:
    """The game just before a move, and the margin with which it began."""
    tell(0.0, "playing the game again")
    positions = playing_again(record, number - 1)
    game = next(positions)
    try:
        start_mm = margin_mm(game.arrangement())
        for _ in positions:
            tell(_REPLAY_SHARE * len(game.log) / number, "playing the game again")
    except BaseException:
        game.close()
        raise
    return game, start_mm
