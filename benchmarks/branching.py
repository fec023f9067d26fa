"""What many trials from one position cost, as a ratio to the moves that they make.

Each branch is a copy with fresh errors of the hand, in which the scenario's agents move one more
block. The total includes playing the record again to reach the position.
"""

import argparse
import json
from time import process_time

import stacko
from stacko.agents import Table


def measure(blocks: int, branches: int, seed: int) -> dict[str, float]:
    record = stacko.play(seed=seed, settings={"limits.max_blocks": blocks + 1})
    started = process_time()
    trunk = record.game(blocks_moved=blocks)
    reached, moving_s, endings = process_time(), 0.0, set()
    for branch in range(branches):
        with trunk.copy(seed=branch) as game:
            table, copied = Table(game), process_time()
            while not game.over:
                table.advance()
            moving_s += process_time() - copied
            endings.add(game.frame().centres_mm.tobytes())
    total_s = process_time() - started
    return {
        "blocks": blocks,
        "branches": branches,
        "different_outcomes": len(endings),
        "reaching_s": round(reached - started, 2),
        "copying_s": round(total_s - moving_s - (reached - started), 2),
        "own_moves_s": round(moving_s, 2),
        "total_over_own_moves": round(total_s / moving_s, 2),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("blocks", 20), ("branches", 100), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    print(json.dumps(measure(**vars(parser.parse_args())), indent=1))
