"""An agent that is edited between two runs."""

import argparse
import collections
import fractions
import functools
import importlib
import os
import random
import re
import subprocess
import sys
import threading
import types
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stacko
from stacko.agents import Safe
from stacko.errors import InputError
from stacko.experiments.planning.agent_code import AgentCode
from stacko.experiments.planning.lineups import LineupAgents

PLAYERS = "mine:Picky,safe"

MINE = """
import stacko
from stacko.agents import Safe
from taste import pick

class Picky(Safe):
    def pull(self, observation):
        state = observation.state
        return stacko.Move.pull(pick(state.safe_pulls or state.pullable))
"""


def prefer(end):
    Path("taste.py").write_text(f"def pick(positions):\n    return {end}(positions)\n")


@pytest.fixture(autouse=True)
def mine(folder, monkeypatch):
    Path("mine.py").write_text(MINE)
    prefer("min")
    monkeypatch.syspath_prepend(folder)
    yield
    for name in ("mine", "taste"):
        sys.modules.pop(name, None)


def fingerprint(agent):
    return AgentCode(["a"], LineupAgents({}, {"a": agent})).fingerprints["a"]


def first_pull(results):
    """The layer of the first block pulled. The first pull is free, so `min` takes layer 1."""
    return int(results.moves["position"][0][:-1])


@pytest.mark.parametrize("edited", ["mine.py", "taste.py"])
def test_an_edited_agent_does_not_resume_unless_allowed(cli, edited):
    line = ("run", "ideal", "--players", PLAYERS, "--out", "x.sqlite", "--workers", 1, "--games")
    assert cli(*line, 1).code == 0
    Path(edited).write_text(Path(edited).read_text() + "# A remark is no change.\n")
    assert cli(*line, 2).code == 0
    Path(edited).write_text(Path(edited).read_text() + "NERVE = 2\n")
    before = Path("x.sqlite").read_bytes()
    refused = cli(*line, 3)
    assert refused.code == 2
    assert "agent mine:Picky changed" in refused.err
    assert "--allow-changed-agents" in refused.err
    assert Path("x.sqlite").read_bytes() == before
    assert cli(*line, 3, "--allow-changed-agents").code == 0
    assert cli(*line, 4).code == 0
    (warning,) = stacko.load("x.sqlite").warnings
    assert "mine:Picky changed after 2 games" in warning


@pytest.mark.parametrize("named", [True, False])
def test_an_agent_changes_with_the_weights_that_it_reads_and_not_with_chance_or_a_cache(run, named):
    Path("mine.py").write_text(
        "import numpy as np\nfrom stacko.agents import Safe\nSEEN = []\n"
        "class Learned(Safe):\n"
        "    def __init__(self):\n"
        "        self.weights, self.noise = np.load('policy.npy'), np.random.default_rng()\n"
        "        self.seen = SEEN\n"
        "    def reset(self, rng):\n"
        "        SEEN.append(1)\n"
        "        super().reset(rng)\n"
    )
    players = ["mine:Learned" if named else importlib.import_module("mine").Learned, "safe"]
    np.save("policy.npy", [1.0, 2.0])
    for games in (1, 2):
        run(players=players, games=games, out="x.sqlite")
    np.save("policy.npy", [1.0, 3.0])
    with pytest.raises(InputError, match="mine:Learned changed"):
        run(players=players, games=3, out="x.sqlite")


def test_a_card_agent_is_watched_too(run):
    text = "from stacko.cards.agents import RandomCardAgent as Any\nclass Mine(Any):\n    nerve = "
    Path("mine.py").write_text(text + "1")
    run("cards", players="mine:Mine,random", games=1, out="x.sqlite")
    Path("mine.py").write_text(text + "2")
    with pytest.raises(InputError, match="mine:Mine changed"):
        run("cards", players="mine:Mine,random", games=2, out="x.sqlite")


@pytest.mark.parametrize("imported_by", ["a run", "the user"])
def test_a_named_agent_plays_as_its_files_stand_on_any_number_of_workers(
    run, monkeypatch, imported_by
):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    if imported_by == "a run":
        assert first_pull(run(players=PLAYERS, games=1)) == 1
    else:
        importlib.import_module("mine")
    stamp = Path("taste.py").stat()
    prefer("max")
    os.utime("taste.py", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))  # as if in the same second
    alone, pooled = (run(players=PLAYERS, games=1, workers=count) for count in (1, 2))
    assert first_pull(alone) > 1
    assert alone.moves.equals(pooled.moves)


def test_an_object_plays_as_it_is_in_memory_on_any_number_of_workers(run):
    players = [importlib.import_module("mine").Picky(), "safe"]
    prefer("max")
    alone, pooled = (run(players=players, games=1, workers=count) for count in (1, 2))
    assert first_pull(alone) == 1
    assert alone.moves.equals(pooled.moves)


def test_a_worker_that_starts_after_an_edit_stops_the_run(run):
    Path("taste.py").write_text(
        "import os, pathlib\n"
        "def pick(positions):\n"
        "    pathlib.Path(__file__).write_text('pick = max')\n"
        "    os._exit(3)\n"
    )
    with pytest.raises(InputError, match=r"taste\.py differs"):
        run(players=PLAYERS, games=1, workers=2)


def test_an_object_changes_with_its_values_but_not_by_playing(run):
    seen = []

    class Bold(Safe):
        def __init__(self, nerve):
            self.nerve = nerve

        def reset(self, rng):
            seen.append(self.nerve)
            super().reset(rng)

    for games in (1, 2):
        run(players=[Bold(1), "safe"], games=games, out="x.sqlite")
    with pytest.raises(InputError, match="Bold changed"):
        run(players=[Bold(2), "safe"], games=3, out="x.sqlite")


def test_a_script_changes_with_its_agent_and_with_nothing_else():
    def script(games, end):
        text = MINE + (
            f"state, ENDS = {games}, {{'a', 'b', 'c'}}\n"
            "from functools import cache\n@cache\n"
            f"def pick(positions):\n    return ENDS and {end}(positions)\n"
            "stacko.run('ideal', players=[Picky, 'safe'], games=state, workers=state, "
            "out='x.sqlite')"
        )
        return subprocess.run([sys.executable, "-c", text], capture_output=True, text=True).stderr

    script(1, "min")
    script(2, "min")
    assert "__main__:Picky changed" in script(3, "max")
    assert len(stacko.load("x.sqlite").games) == 2


def test_the_stored_command_resumes_a_run_of_a_class(run):
    run(players=[importlib.import_module("mine").Picky, "safe"], games=1, out="x.sqlite")
    assert len(run(players=PLAYERS, games=2, out="x.sqlite").games) == 2


def test_a_mended_agent_may_replace_games_that_all_failed(run):
    prefer("int")
    assert set(run(players=PLAYERS, out="x.sqlite").games["ending"]) == {"agent_error"}
    prefer("min")
    results = run(players=PLAYERS, out="x.sqlite", retry_failed=True)
    assert set(results.games["ending"]) == {"collapse"}
    assert results.warnings == []


@pytest.mark.parametrize(
    "holding",
    [
        lambda nerve: argparse.Namespace(nerve=nerve),
        lambda nerve: argparse.Namespace(rng=nerve),
        lambda nerve: types.SimpleNamespace(inner={"a": {nerve, "b"}}),
        lambda nerve: types.MappingProxyType({"a": nerve}),
        lambda nerve: collections.deque([nerve]),
        lambda nerve: Path(str(nerve)),
        lambda nerve: re.compile(str(nerve)),
        lambda nerve: fractions.Fraction(nerve, 7),
        lambda nerve: pd.DataFrame({"a": [nerve]}),
        lambda nerve: functools.partial(min, nerve),
        lambda nerve: functools.cache(lambda: nerve),
        lambda nerve: (threading.Lock(), random.random, nerve),
    ],
)
def test_a_value_is_watched_whatever_holds_it(holding):
    def digest(nerve):
        agent = Safe()
        agent.options = holding(nerve)
        return fingerprint(agent)

    assert digest(1) == digest(1) != digest(2)


def test_the_generator_of_its_last_game_is_no_part_of_an_agent():
    fresh, used = Safe(), Safe()
    used.reset(np.random.default_rng())
    assert fingerprint(fresh) == fingerprint(used)


def test_cached_helpers_play_in_workers_and_their_caches_are_no_change(run):
    @functools.cache
    def depth(layer):
        return layer and 1 + depth(layer - 1)

    class Low(Safe):
        @functools.cached_property
        def end(self):
            return min

        def pull(self, observation):
            pulls = observation.state.safe_pulls or observation.state.pullable
            return stacko.Move.pull(self.end(pulls, key=lambda at: depth(at.layer)))

    run(players=[Low, "safe"], games=1, out="x.sqlite")
    results = run(players=[Low, "safe"], games=2, out="x.sqlite", workers=2)
    assert set(results.games["ending"]) == {"collapse"} and first_pull(results) == 1
