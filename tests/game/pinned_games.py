"""A few games of each engine, which must not change while stacko's version is a released one.

They are the only expected values that come from the program itself. After a change that is meant
to alter them, run this file. A simulator's poses differ in their last bits between machines, and
that grows with each move, so its games are short and are compared less finely.
"""

import hashlib
import json
import sys
from functools import partial
from pathlib import Path

import stacko
from stacko import cards

PINS = Path(__file__).with_suffix(".json")
CHANGELOG = Path(__file__).parents[2] / "CHANGELOG.md"


def digest(moves):
    return hashlib.sha256(repr(moves).encode()).hexdigest()[:10]


def ideal_game(scenario, seed, players):
    settings = {"physics.engine": "ideal"}
    record = stacko.play(scenario, seed=seed, players=players, settings=settings)
    return {"moves": digest(record.moves), "poses": record.pose_hash}


def card_game(seed):
    return {"moves": digest(cards.play(seed=seed, players=["careful", "random", "random"]).moves)}


def first_block(settings):
    record = stacko.play(seed=1, settings={"limits.max_blocks": 1, **settings})
    by_hand = [entry for entry in record.log if entry.technique]
    return {
        "moves": ", ".join(record.moves),
        "margins_mm": [round(entry.margin_mm or 0, 3) for entry in by_hand],
        "forces_n": [round(entry.force_n, 4) for entry in by_hand],
    }


GAMES = {
    "ideal": partial(ideal_game, "ideal", 1, None),
    "ideal, strategist": partial(ideal_game, "ideal", 2, ["strategist", "cheat", "random"]),
    "die": partial(ideal_game, "die", 3, ["strategist", "safe"]),
    "cards, seed 1": partial(card_game, 1),
    "cards, seed 2": partial(card_game, 2),
    "pybullet": partial(first_block, {}),
    "pybullet, flick": partial(first_block, {"tower.layers": 4, "hand.model": "flick"}),
    "rapier": partial(first_block, {"tower.layers": 4, "physics.engine": "rapier"}),
}


def pin(pins=PINS, changelog=CHANGELOG, games=GAMES):
    version = stacko.__version__
    if f"## {version} (unreleased)" not in changelog.read_text(encoding="utf-8").splitlines():
        sys.exit(
            f"The games of {version} are released, and must not change. Raise the version in "
            'stacko/_version.py, and begin its part of CHANGELOG.md with "## VERSION (unreleased)".'
        )
    played = {name: play() for name, play in games.items()}
    pins.write_text(json.dumps({"version": version, "games": played}, indent=1) + "\n")


if __name__ == "__main__":
    pin()
