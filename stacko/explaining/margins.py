"""When a game's margin was given away."""

from itertools import accumulate

from stacko.explaining.explanation import MarginLoss
from stacko.game import Record

_LEAST_SHARE = 0.2  # a smaller loss is the ordinary drift of a tower


def last_loss(start_mm: float, record: Record) -> MarginLoss | None:
    """A dip that a later move makes good is no loss, so each margin counts as the best to come.

    Nor is coming down to half a block's width, which one block alone in a layer gives in any game.
    """
    log, usual_mm = record.log, record.scenario.blocks.width_mm / 2
    margins = [start_mm, *(entry.margin_mm for entry in log if entry.margin_mm is not None)]
    best = list(accumulate(reversed(margins), max))[::-1]
    losses = [
        n for n in range(1, len(best)) if best[n] < (1 - _LEAST_SHARE) * min(best[n - 1], usual_mm)
    ]
    if not losses:
        return None
    number = losses[-1]
    placed = sum(entry.move.kind == "place" for entry in log[: number - 1])
    return MarginLoss(number, log[number - 1], placed, best[number - 1], best[number])
