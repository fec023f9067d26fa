"""Games of `classic`: are they legal, and do they repeat?"""

from study import arguments

import stacko
from stacko.rules import State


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
    games = [stacko.play("classic", seed=seed) for seed in range(arguments(__doc__, games=5).games)]
    repeats = sum(stacko.play("classic", seed=r.seed).to_dict() == r.to_dict() for r in games)
    print(f"Of {len(games)} games: {sum(map(is_sound, games))} are sound, {repeats} repeat")


if __name__ == "__main__":
    main()
