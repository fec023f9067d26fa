"""One version gives one game for each seed. pinned_games.py says how to pin them afresh."""

import json
import runpy
from pathlib import Path

import pytest

import stacko

PINNING = runpy.run_path(str(Path(__file__).with_name("pinned_games.py")))
PINNED = json.loads(PINNING["PINS"].read_text())
WITHIN = {"margins_mm": 0.02, "forces_n": 0.002}


def test_the_games_were_pinned_in_this_version():
    assert PINNED["version"] == stacko.__version__


@pytest.mark.parametrize("name", PINNING["GAMES"])
def test_a_seed_gives_the_pinned_game(name):
    expected = {
        key: pytest.approx(value, abs=WITHIN[key]) if key in WITHIN else value
        for key, value in PINNED["games"][name].items()
    }
    assert PINNING["GAMES"][name]() == expected


def test_games_are_pinned_afresh_only_before_their_version_is_released(tmp_path):
    pins, changelog, games = tmp_path / "pins.json", tmp_path / "CHANGELOG.md", {"one": lambda: 1}
    changelog.write_text(f"## 9.0.0 (unreleased)\n\n## {stacko.__version__}\n")
    with pytest.raises(SystemExit, match="Raise the version"):
        PINNING["pin"](pins, changelog, games)
    assert not pins.exists()
    changelog.write_text(f"## {stacko.__version__} (unreleased)\n")
    PINNING["pin"](pins, changelog, games)
    assert json.loads(pins.read_text()) == {"version": stacko.__version__, "games": {"one": 1}}
