"""What fell, in words. One block that is knocked off loses a game, but it is no collapse."""

from typing import NamedTuple

from stacko.game.record import CAUSES, Record
from stacko.physics.abilities import abilities

FEW_BLOCKS = 2  # the most that are said to be knocked off


class Fall(NamedTuple):
    what: str  # happened
    deed: str  # what the loser does
    tally: str = ""  # how many blocks, if `what` does not say


WHOLE = Fall("the tower fell", "brings the tower down")
_UNCOUNTED = Fall("at least one block fell", "brings at least one block down")
# Blocks that tip off their support may be caught before they have dropped far.
_FEW = (
    Fall("the tower gave way", "makes the tower give way", "no block dropped far"),
    Fall("one block was knocked off", "knocks one block off"),
    Fall("two blocks were knocked off", "knocks two blocks off"),
)


def fall_of(record: Record) -> Fall:
    """Of a game that ended in a collapse. A record of stacko 0.1.0 does not say how much fell."""
    fallen, blocks = record.blocks_fallen, sum(1 for _ in record.tower.items())
    if fallen is None:  # in statics nothing is knocked off: the tower loses its balance
        return _UNCOUNTED if abilities(record.scenario.physics).simulates else WHOLE
    if fallen <= FEW_BLOCKS:
        return _FEW[fallen]
    tally = f"{fallen} of {blocks} blocks"
    if 2 * fallen >= blocks:
        return WHOLE._replace(tally=tally)
    return Fall("part of the tower fell", "brings part of the tower down", tally)


def fall_in_words(record: Record, where: str = "") -> str:
    """Such as `The tower fell at layer 3 (40 of 45 blocks)`, with `where` = `at layer 3`."""
    fall = fall_of(record)
    return " ".join(filter(None, (fall.what.capitalize(), where, fall.tally and f"({fall.tally})")))


def cause_in_words(record: Record) -> str | None:
    if record.cause == "dragged" and fall_of(record).what != WHOLE.what:
        return "a safe pull upset it"
    return record.cause and CAUSES[record.cause]
