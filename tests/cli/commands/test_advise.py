import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import stacko
from stacko.advice import advise, simulate_pulls
from stacko.rules import Position, parse_tower

pytestmark = pytest.mark.usefixtures("round_weights")

TOWER = "-  B2 -\nY3 RD Y3\nR2 B3 R2\nG1 Y2 -\n-  G4 -\nW  R3 B2\n"
CASE = f'players = 3\ntower = """\n{TOWER}"""\n'


@pytest.fixture
def ask(cli, tmp_path):
    def run(text, *flags, name="tower.txt"):
        (tmp_path / name).write_text(text)
        return cli("advise", tmp_path / name, *flags)

    return run


def pulls_of(ran):
    assert ran.code == 0, ran.err
    return {pull["position"]: pull for pull in json.loads(ran.out)["pulls"]}


def test_every_legal_pull_is_ranked_with_the_fatal_ones_last(ask):
    pulls = pulls_of(ask(TOWER, "--last", "b2", "--json"))
    assert set(pulls) == {"4a", "4b", "4c", "3b", "1a", "1c"}
    *safe, fatal = pulls.values()
    assert (fatal["position"], fatal["risk"]) == ("3b", 1)
    assert fatal["margin_mm"] < 0
    assert "only a side block" in fatal["reason"]
    assert all(0 < pull["risk"] < 0.5 for pull in safe)
    assert [pull["score"] for pull in safe] == sorted((p["score"] for p in safe), reverse=True)


def test_the_best_pull_is_the_one_that_traps_the_next_player(ask):
    ran = ask(TOWER.replace("W ", "B2"), "--players", "2", "--json")
    best = next(iter(pulls_of(ran).values()))
    assert best["position"] == "3a"
    assert "leaves the next player no safe block" in best["reason"]
    assert json.loads(ran.out)["moves"][0] == "pull 3a"


def test_the_table_has_a_row_for_each_pull_and_the_best_moves(ask):
    ran = ask(TOWER, "--last", "B2")
    assert all(f" {position} " in ran.out for position in ("4a", "4b", "4c", "3b", "1a", "1c"))
    assert "falls" in ran.out
    assert ran.out.startswith("Best: pull")
    assert "this one has 13" in ran.err


def test_the_colour_named_for_a_wild_binds(ask):
    assert set(pulls_of(ask(TOWER, "--last", "W", "--color", "Green", "--json"))) == {
        *("3a", "2b", "1a")
    }


def test_owed_says_that_a_draw_two_was_the_first_of_two_blocks(ask):
    assert json.loads(ask(TOWER, "--last", "RD", "--json").out)["owed"] == 2
    assert json.loads(ask(TOWER, "--last", "RD", "--owed", "1", "--json").out)["owed"] == 1


def test_the_die_edition_takes_a_roll(ask):
    pulls = pulls_of(ask(TOWER, "--set", "rules.edition=die", "--roll", "y4", "--json"))
    assert set(pulls) == {"3b", "2b", "1a"}


def test_the_second_block_of_the_dies_draw_two(ask):
    flags = ("--set", "rules.edition=die", "--roll", "draw-two", "--json")
    first, second = ask(TOWER, *flags), ask(TOWER, *flags, "--owed", "1")
    assert [json.loads(ran.out)["owed"] for ran in (first, second)] == [2, 1]
    assert len(pulls_of(first)) == len(pulls_of(second)) == 9
    assert "your next pull" in pulls_of(first)["1a"]["reason"]
    assert "the die decides" in pulls_of(second)["1a"]["reason"]


def test_a_game_under_way_without_its_last_block_gets_a_hint(ask):
    assert "--last" in ask(TOWER).err
    assert "--last" not in ask(TOWER, "--last", "B2").err
    assert "--last" not in ask(TOWER, "--set", "rules.matching=false").err
    assert "--last" not in ask("R1 G2 B3\nR1 G2 B3").err
    assert "--last" not in ask(CASE).err


def test_a_written_game_names_the_seat_that_is_advised(ask):
    assert "\nYou are seat 2." in ask(CASE + 'moves = ["pull 4b", "place a"]\n').out
    assert "seat" not in ask(TOWER).out


def test_a_simulation_that_cannot_be_made_is_mentioned(ask):
    assert "nothing to simulate" in ask(CASE + 'moves = ["pull 1a"]\n', "--simulate", 1).err


def test_the_example_in_the_docs_is_true_whatever_the_weights(ask, monkeypatch):
    def rows(text):
        """The lines, unwrapped, without their percentages or their order."""
        text = re.sub(r"\s*\n {10,}", " ", re.sub(r"<?[\d.]+%|─", "", text))
        return sorted(" ".join(line.split()) for line in text.strip().splitlines())

    monkeypatch.setenv("COLUMNS", "100")
    page = (Path(__file__).parents[3] / "docs/how-to/strategy.md").read_text(encoding="utf-8")
    tower, command, output, python, felt = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    ran = ask(tower, *command.split()[3:])
    assert (rows(ran.out), ran.err) == (rows(output), "")
    assert "felt loose, beside tight 24b" in ask(tower, *felt.split()[3:]).out
    names = {}
    exec(python, names)
    assert str(names["best"].position) == "3a"


def test_a_case_file_gives_the_position_after_its_moves(ask):
    case = CASE + 'moves = ["pull 4b", "place a"]\n'
    assert set(pulls_of(ask(case, "--json", name="case.toml"))) == {"1a", "1b", "1c"}
    free = pulls_of(ask(case, "--json", "--set", "rules.matching=false"))
    assert len(free) == 8


def test_a_block_in_hand_gets_a_slot_and_no_pulls(ask):
    data = json.loads(ask(CASE + 'moves = ["pull 1a"]\n', "--json").out)
    assert data["pulls"] == []
    assert [move.split()[0] for move in data["moves"]] == ["place", "colour"]


def test_a_record_can_be_stopped_at_any_move(ask, monkeypatch):
    monkeypatch.setattr("stacko.advice.ranking.NODES", 200)
    text = stacko.play("ideal", seed=1).to_json()
    assert "--move N" in ask(text, name="game.json").err
    assert len(pulls_of(ask(text, "--move", "0", "--json", name="game.json"))) == 42


def test_an_illegal_move_in_a_case_file_exits_1(ask):
    ran = ask(CASE + 'moves = ["pull 6b"]\n')
    assert (ran.code, ran.out) == (1, "")
    assert "move 1 is illegal" in ran.err


def test_a_slow_hand_runs_more_risk(ask):
    quick, slow = (ask(TOWER, "--json", "--set", f"hand.max_speed_mm_s={n}") for n in (600, 150))
    assert pulls_of(slow)["1a"]["risk"] > 2 * pulls_of(quick)["1a"]["risk"]
    assert "default blocks" not in slow.err
    assert "default blocks" in ask(TOWER, "--set", "blocks.friction=0.5").err


def test_what_was_felt_changes_the_risk_and_the_reason(ask):
    plain = pulls_of(ask(TOWER, "--json"))
    felt = pulls_of(ask(TOWER, "--json", "--tight", "1B", "--loose", "1a, 4a", "--loose", "1c"))
    assert felt["1b"]["risk"] > plain["1b"]["risk"]
    assert felt["1a"]["risk"] < plain["1a"]["risk"]
    assert felt["3a"]["risk"] == plain["3a"]["risk"]
    assert "felt tight, beside loose 1a and loose 1c;" in felt["1b"]["reason"]


def test_a_tilted_table_makes_a_downhill_block_fatal(ask, monkeypatch):
    monkeypatch.setattr("stacko.advice.ranking.NODES", 200)
    tilt = ("--set", "table.tilt_deg=9", "--set", "table.tilt_direction_deg=90", "--json")
    ran = ask("R1 R1 R1\n" * 13, *tilt)
    assert pulls_of(ran)["1a"]["risk"] < pulls_of(ran)["1c"]["risk"] == 1
    assert "no difference" not in ran.err


def test_perfect_hands_run_no_risk(ask):
    pulls = pulls_of(ask(TOWER, "--json", "--set", "physics.engine=ideal"))
    assert {at for at, pull in pulls.items() if pull["risk"]} == {"3b", "2b"}


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (TOWER, "--last R7", "R, Y, G or B"),
        (TOWER, "--last W", "--colour"),
        (TOWER, "--last W --colour gren", "green"),
        (TOWER, "--last B2 --colour red", "only for a Wild"),
        (TOWER, "--players 11", "2 to 10"),
        (TOWER, "--loose 3c", "slot is empty"),
        (TOWER, "--tight B3", "such as 3b"),
        (TOWER, "--tight ,", "needs the blocks"),
        (TOWER, "--loose 3a --tight 3A", "both --loose and --tight"),
        (TOWER, "--owed 3", "1 or 2"),
        (TOWER, "--roll R1", "no roll is due"),
        (TOWER, "--move 1", "no moves"),
        (TOWER, "--set rules.edition=die", "--roll"),
        (TOWER, "--set rules.edition=die --roll reverse", "no block is pulled"),
        (TOWER, "--set rules.edition=die --last R1", "the roll decides"),
        (TOWER, "--set rules.edition=die --roll R2", "no face 'R2'; its faces are R1, B2"),
        (TOWER, "--set rules.edition=die --roll R1 --owed 2", "only a roll of draw-two"),
        (TOWER, "--set players=3", "--players"),
        (TOWER, "--simulate 0", "1 to 1000"),
        (TOWER, "--simulate 2 --set physics.engine=ideal", "nothing to simulate"),
        ("Y1 Y1 Y1\nR2 R2 R2", "--last Y1 --set rules.no_match=lose", "no block in reach fits"),
        ("R1 G2 B3", "", "no block is in reach"),
        ("R1 G2 B3\nR1 - -\nR1 G2 B3", "", "does not stand"),
        ("R1 G2 B3\nx x x", "", "line 2"),
        (CASE, "--last B2", "leave out --last"),
        (CASE, "--move 3", "from 0 to 0"),
    ],
)
def test_bad_input_is_named(ask, text, flags, message):
    ran = ask(text, *flags.split())
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_advice_loads_no_heavy_library(tmp_path):
    (tmp_path / "tower.txt").write_text(TOWER)
    command = [sys.executable, "-X", "importtime", "-m", "stacko", "advise", "tower.txt"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"pybullet", "scipy", "matplotlib", "pandas"}


def test_simulation_tells_a_fatal_pull_from_a_safe_one(ask):
    flags = ["--last", "Y1", "--loose", "2a", "--simulate", 2, "--seed", 1, "--json"]
    ran = ask("Y1 Y1 Y1\nR1 R2 -\nG3 G3 G3", *flags)
    assert pulls_of(ran)["2a"]["simulated"]["falls"] == 0
    assert json.loads(ran.out)["seed"] == 1
    fatal = Position(2, 1)
    result = simulate_pulls(parse_tower("Y1 Y1 Y1\nR1 R2 -\nG3 G3 G3"), [fatal], 3, seed=1)[fatal]
    assert result == pytest.approx((3, 3, 3 / (3 + 1.96**2), 1), abs=1e-4)  # Wilson's interval


def test_a_record_is_advised_with_its_own_blocks_and_hand(ask, monkeypatch):
    monkeypatch.setattr("stacko.advice.ranking.NODES", 200)
    keys = {"hand.max_speed_mm_s": 150, "blocks.width_mm": 22}
    with stacko.Game(stacko.load_scenario("classic", keys | {"tower.start": TOWER}), 1) as game:
        text = game.record().to_json()
    flags = [f"--set={key}={value}" for key, value in keys.items()]
    recorded = pulls_of(ask(text, "--json", name="game.json"))
    assert recorded == pulls_of(ask(TOWER, "--json", *flags)) != pulls_of(ask(TOWER, "--json"))
    faster = ("--json", "--set=hand.max_speed_mm_s=600")
    assert pulls_of(ask(text, *faster, name="game.json")) == pulls_of(ask(TOWER, *flags, *faster))


def test_a_feel_that_no_tower_can_have_is_not_simulated(ask, monkeypatch):
    monkeypatch.setattr("stacko.advice.simulation.MOST_REDRAWS", 2)
    ran = ask("Y1 Y1 Y1\nR1 R2 R3\nG1 G2 G3\n- G3 -", "--simulate", 1, "--loose", "1b")
    assert ran.code == 2 and "no simulated tower of these blocks has 1b loose" in ran.err


def test_a_game_is_advised_on_its_true_poses(cli, tmp_path, monkeypatch, with_loose):
    """Without 2c, six blocks stand over 2b's edge, and one of them is 10 mm nearer to it."""
    monkeypatch.setattr("stacko.advice.ranking.NODES", 200)
    settings = with_loose("R1 R2 R3\n" * 4, "3b") | {"hand.model": "flick"}
    with stacko.Game(stacko.load_scenario("classic", settings), seed=1) as game:
        game.step("pull 3b", stacko.Technique(speed_mm_s=100))
        game.step("place b", stacko.Technique(offset_mm=10))
        true, tidy = advise(game), advise(game.state, game.scenario)
    margins = [{str(pull.position): pull.margin_mm for pull in a.pulls} for a in (true, tidy)]
    assert margins[1]["2c"] == 12.5
    assert margins[0]["2c"] == pytest.approx(12.5 - 10 / 6, abs=0.3)
    game.record().save(path := tmp_path / "game.json")
    for flags, expected in ((["--poses"], margins[0]), ([], margins[1])):
        pulls = pulls_of(cli("advise", path, "--blocks", 1, "--json", *flags))
        assert {at: pull["margin_mm"] for at, pull in pulls.items()} == expected
    assert "leave out --simulate" in cli("advise", path, "--poses", "--simulate", 1).err
