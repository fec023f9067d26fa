"""Warnings that only the moves can show: a pull that is too slow, and a restless tower."""

import shutil
from pathlib import Path

import pytest

import stacko

SMALL = "--seed 1 --set tower.layers=3 --set limits.max_blocks=1 --set hand.model=flick"
SLOW = "a pull with speed_mm_s = 40 is outside the range that the physics was validated for"

AGENT = """
from stacko import Technique
from stacko.agents import BaseAgent

class Pulls(BaseAgent):
    def pull(self, observation):
        return "pull 2a", Technique("slide", speed_mm_s=40)

class Places(BaseAgent):
    def pull(self, observation):
        return "pull 2a", Technique("slide")

    def place(self, observation):
        return "place b", Technique(speed_mm_s=10)
"""


@pytest.fixture
def told(cli, report):
    """What `play`, `run` and `report` each say of one short game."""
    Path("slow_hands.py").write_text(AGENT)

    def tell(agent, more=""):
        flags = f"{SMALL} --players {agent},safe {more}".split()
        played = cli("play", *flags)
        ran = cli("run", "classic", *flags, "--games", 1, "--workers", 1, "--out", "x.sqlite")
        assert (played.code, ran.code) == (0, 0)
        return played.out + played.err, ran.err, report("x.sqlite", only=[])

    return tell


def test_a_slow_technique_gets_the_warning_once_everywhere(told):
    assert [text.count(SLOW) for text in told("slow_hands:Pulls")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("agent", "more"), [("Places", ""), ("Pulls", "--set physics.engine=ideal")]
)
def test_a_gentle_placing_or_an_ideal_hand_gets_none(told, agent, more):
    assert not any("outside the range" in text for text in told(f"slow_hands:{agent}", more))


def test_a_restless_move_in_an_older_file_is_told(execute):
    path = shutil.copy(Path(__file__).parents[2] / "samples/7c13b0c/towers.sqlite", ".")
    execute(path, "UPDATE moves SET restless = (game = 0 AND number < 3)")
    results = stacko.load(path)
    assert "2 moves left the tower restless" in results.warnings[-1]
    assert results.record(0).log[0].restless
