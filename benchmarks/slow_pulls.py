"""The CPU time of slow pulls of tight blocks: by default, with no shortcuts and on Rapier."""

import argparse
import time
from collections import Counter

import stacko
from stacko.rules import Move

WAYS = {
    "default": {},
    "no shortcuts": {"physics.shortcuts": False},
    "Rapier": {"physics.engine": "rapier"},
}
TIGHT_N = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--towers", type=int, default=8)
    seconds, falls, pulls = Counter(), Counter(), 0
    for seed in range(parser.parse_args().towers):
        game = stacko.Game(stacko.load_scenario("classic", {"rules.matching": False}), seed)
        loads = game.contacts().groupby("lower")["normal_n"].sum()
        tight = [at for at in game.state.safe_pulls if loads.get(str(at), 0) > TIGHT_N]
        for style, centre in (("slide", False), ("push", True)):
            blocks = [at for at in tight if (at.slot == 1) == centre]
            move, pulls = Move.pull(blocks[seed % len(blocks)]), pulls + 1
            for name, settings in WAYS.items():
                twin, start = game.copy(settings=settings), time.process_time()
                technique = stacko.Technique(style, speed_mm_s=100, brace=centre)
                falls[name] += twin.step(move, technique).fell
                seconds[name] += time.process_time() - start
    for name, spent in seconds.items():
        print(
            f"{name}: {pulls} pulls in {spent:.1f} CPU s, {spent / seconds['Rapier']:.2f} of"
            f" Rapier's; {falls[name]} fell"
        )


if __name__ == "__main__":
    main()
