"""Games of `classic` in one process: their legality, repeatability, length and memory."""

import resource
from collections import Counter
from statistics import median

from study import arguments

import stacko
from stacko.rules import State

FIRST = 20


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def is_sound(record: stacko.Record) -> bool:
    """Legal throughout, a collapse, and won by the last other player to have placed a block."""
    state = State.start(record.tower, len(record.players), record.scenario.rules)
    for entry in record.log:
        state.check(entry.move)
        state = state.after(entry.move)
    toppler = record.log[-2].seat
    placers = [e.seat for e in record.log if e.move.kind == "place" and e.seat != toppler]
    ending = ("collapse", toppler, placers[-1] if placers else None)
    return (record.ending, record.toppler, record.winner) == ending


def main() -> None:
    options = arguments(__doc__, games=200)
    first, causes = [], Counter()
    for seed in range(options.games):
        record = stacko.play("classic", seed=seed)
        causes[record.cause] += 1
        if seed < FIRST:
            first.append(record)
            early_mb = peak_mb()
    print(
        f"Peak memory: {early_mb:.1f} MB after {FIRST} games, {peak_mb():.1f} after {options.games}"
    )
    print(f"Causes of collapse: {dict(causes)}")
    repeats = sum(stacko.play("classic", seed=r.seed).to_dict() == r.to_dict() for r in first)
    print(f"Of the first {len(first)}: {sum(map(is_sound, first))} are sound, {repeats} repeat")
    reckless = [stacko.play("classic", seed=r.seed, players=["random"] * 4) for r in first]
    careful, random = (median(r.blocks_moved for r in games) for games in (first, reckless))
    print(f"Median blocks moved: careful {careful}, random {random}")


if __name__ == "__main__":
    main()
