import json
import re
import sys
from pathlib import Path

import pytest

import stacko
from stacko.agents.table import Table
from stacko.errors import StackoError

SMALL = ("play", "ideal", "--seed", 1, "--set", 'tower.start="R1 G2 B3\\nY4 W G1\\nR3 B4 -"')
NOISY_AGENT = """
from stacko.agents import Safe
print("importing")
class Noisy(Safe):
    def pull(self, observation):
        print("thinking")
        return super().pull(observation)
class Wrong:
    def act(self, observation):
        return "place a"
"""


@pytest.fixture
def agents_here(tmp_path, monkeypatch):
    (tmp_path / "agents_here.py").write_text(NOISY_AGENT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("agents_here", None)


def test_an_agent_that_changes_folder_does_not_move_a_record(cli, folder):
    Path("elsewhere").mkdir()
    assert cli("play", "ideal", "--players", "trouble:Wanders,safe", "--record", "x.json").code == 0
    assert (folder / "x.json").exists()


def test_json_is_the_record_and_is_the_same_game_as_in_python(cli, tmp_path):
    ran = cli("play", "ideal", "--seed", 7, "--json", "--record", tmp_path / "game.json")
    assert json.loads(ran.out) == json.loads((tmp_path / "game.json").read_text())
    assert stacko.load_record(tmp_path / "game.json") == stacko.play("ideal", seed=7)


def test_a_drawn_seed_is_printed_and_repeats_the_game(cli):
    first = cli("play", "ideal", "--json")
    seed = re.search(r"--seed (\d+)", first.err)[1]
    assert cli("play", "ideal", "--json", "--seed", seed).out == first.out


def test_piped_output_is_plain_with_a_line_for_each_move(cli):
    record = stacko.play("die", seed=3, settings={"physics.engine": "ideal"})
    out = cli("play", "die", "--seed", 3, "--set", "physics.engine=ideal").out
    assert out.isascii()
    assert "\x1b" not in out
    assert len(re.findall(r"^Seat \d \(careful\)  ", out, re.MULTILINE)) == len(record.moves)
    assert out.endswith(f"Seat {record.winner} (careful) wins.\n")


def test_an_agent_in_the_current_folder_cannot_spoil_the_json(cli, agents_here):
    ran = cli("play", "ideal", "--json", "--players", "agents_here:Noisy,safe")
    assert json.loads(ran.out)["players"] == ["agents_here:Noisy", "safe"]
    assert "thinking" in ran.err


def test_a_faulty_agent_exits_1(cli, agents_here):
    ran = cli("play", "ideal", "--json", "--players", "safe,agents_here:Wrong", "--seed", 1)
    assert (ran.code, ran.out) == (1, "")
    assert "agents_here:Wrong in seat 2" in ran.err


@pytest.mark.parametrize(
    "arguments",
    [
        ("--seed", -1),
        ("--players", "safe"),
        ("--players", "safe,,safe"),
        ("--players", "safe,saef"),
        ("--set", "blocks.friction"),
        ("--set", 'tower.start="R1 R1 R1\\nR1 - -"'),
        ("--record", "no/such/folder/game.json"),
        ("--pace", "nan"),
    ],
)
def test_bad_input_exits_2_before_any_play(cli, arguments):
    ran = cli("play", "ideal", *arguments)
    assert (ran.code, ran.out) == (2, "")


def test_a_record_never_replaces_its_scenario(cli, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(text := cli("scenarios", "ideal").out)
    assert cli("play", path, "--record", path).code == 2
    assert path.read_text() == text
    assert cli("play", path, "--json").code == 0


def test_people_play_a_game_and_are_asked_again_after_a_slip(cli):
    typed = [
        *("help", "pull 3a", "dance", "fall", "probe 1a tap", "probe 2b"),
        *("2B tap back two-handed", "purple", "blue"),  # the foul, and seat 2's call
        *("b", "color green", "1b"),
    ]
    ran = cli(*SMALL, "--players", "human,human", "--json", stdin="\n".join(typed))
    record = json.loads(ran.out)
    assert record["moves"] == [
        *("probe 2b", "pull 2b two-handed", "uno 2 blue"),
        *("place b", "colour green", "pull 1b", "fall"),
    ]
    assert record["log"][1]["technique"].items() >= {"style": "tap", "direction": -1}.items()
    assert ran.err.count("Not allowed") == 4
    assert "2b felt loose" in ran.err


@pytest.mark.parametrize(("word", "speed"), [("slowly", 60), ("steady", 250), ("FAST", None)])
def test_a_person_chooses_the_speed_of_a_pull(cli, tmp_path, word, speed):
    typed = f"1b slow fast\nprobe 1b slow\n1b {word}\nquit"
    ran = cli(*SMALL, "--players", "human,safe", "--record", tmp_path / "a.json", stdin=typed)
    pull = stacko.load_record(tmp_path / "a.json").log[0]
    assert pull.technique.speed_mm_s == speed
    assert "slow or fast, not both" in ran.err and "slow goes with a pull" in ran.err


@pytest.mark.parametrize(("typed", "code"), [("1a\n", 2), ("1a\nquit\n", 0)])
def test_a_game_that_a_person_leaves_is_saved_unfinished(cli, tmp_path, typed, code):
    ran = cli(*SMALL, "--players", "human,safe", "--record", tmp_path / "a.json", stdin=typed)
    record = stacko.load_record(tmp_path / "a.json")
    assert (ran.code, record.ending, record.moves) == (code, "unfinished", ["pull 1a"])


def test_ctrl_c_is_clean(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Table, "move", interrupt)
    assert cli(*SMALL).code == 130


def test_settings_outside_the_validated_range_are_flagged(cli):
    flags = ["--set", "tower.layers=3", "--set", "blocks.friction=0.05", "--seed", 1, "--json"]
    ran = cli("play", *flags)
    assert ran.code == 0
    assert "blocks.friction = 0.05 is outside the range" in ran.err


def test_a_number_of_players_seats_careful_ones(cli):
    ran = cli("play", "ideal", "--players", 3, "--seed", 1, "--json")
    assert json.loads(ran.out)["players"] == ["careful"] * 3


@pytest.mark.parametrize(("layers", "announced"), [(50, True), (15, False)])
def test_a_tall_tower_is_announced_before_it_is_built(cli, monkeypatch, layers, announced):
    def build(*_):
        raise StackoError("not built")

    monkeypatch.setattr("stacko.game.Game", build)
    ran = cli("play", "--set", f"tower.layers={layers}")
    assert "not built" in ran.err and (f"tower of {layers} layers" in ran.err) == announced
