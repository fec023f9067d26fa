import json
import tomllib
from pathlib import Path

import pytest

import stacko
from stacko.cases import judge_case

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.mark.parametrize("option", ["no_match=lose", "draw_two=colour", "matching=false"])
def test_diff_compares_options(family, cli, option):
    command = ["diff", "family:NoBlue", f"family:NoBlue,{option}", "--games", 60, "--seed", 3]
    assert cli(*command, "--to", "case.toml").code == 0
    text = Path("case.toml").read_text()
    assert judge_case("case.toml", "family:NoBlue").passed
    Path("other.toml").write_text(text.replace(f"\n{option.split('=')[0]} = ", "\n# "))
    assert not judge_case("other.toml", "family:NoBlue").passed


def test_diff_repeats_with_its_seed_and_prints_what_it_would_write(family, cli):
    command = ["diff", "standard", "family:NoBlue", "--games", 5, "--seed", 3]
    assert cli(*command, "--to", "case.toml").code == 0
    assert cli(*command).out == Path("case.toml").read_text()


def test_rules_that_agree_leave_no_file(family, cli):
    ran = cli("diff", "standard", "draw_two=chain", "--games", 3, "--to", "case.toml")
    assert (ran.code, "agreed throughout 3 games" in ran.err) == (1, True)
    assert not Path("case.toml").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no_mach=lose"], "did you mean no_match"),
        (["family:NoBlue,family:Loose"], "one class"),
        (["family:NoBlue", "--players", 1], "2 to 10 players"),
        (["family:NoBlue", "--games", 0], "games must be from 1"),
        (["family:NoBlue", "--to", "family.py"], "is not replaced"),
        (["family:Raises", "--games", 1, "--seed", 0], "too tall"),
    ],
)
def test_bad_input(family, cli, arguments, message):
    ran = cli("diff", "standard", *arguments)
    assert (ran.code, ran.out, message in ran.err) == (2, "", True)


@pytest.mark.parametrize(
    ("sample", "wrong"), [("record-v1.json", "colour red"), ("cards-record-v1.json", "accept")]
)
def test_the_command_finds_the_illegal_move_of_a_released_record(cli, tmp_path, sample, wrong):
    record, path = json.loads((SAMPLES / sample).read_text()), tmp_path / "game.json"
    record["moves"][3] = wrong
    path.write_text(json.dumps(record))
    assert cli("case", path, "--list").out.splitlines()[3].split() == ["4", *wrong.split()]
    assert cli("case", path, "--to", tmp_path / "a.stacko.toml").code == 0
    text = (tmp_path / "a.stacko.toml").read_text()
    case = tomllib.loads(text)
    assert case["moves"][-1] == wrong
    assert case["expect"] == {"legal": False, "move": len(case["moves"])}
    assert judge_case(tmp_path / "a.stacko.toml").passed
    for arguments, message in [
        (["--move", 5], "move 4 is illegal already"),
        (["--move", 0], "no move 0"),
        (["--game", 0], "leave out --game"),
        (["--move", 1, "--to", tmp_path / "a.stacko.toml"], "is not replaced"),
    ]:
        ran = cli("case", path, *arguments)
        assert (ran.code, message in ran.err) == (2, True)
    assert (tmp_path / "a.stacko.toml").read_text() == text


def test_blocks_chooses_the_move_after_a_placing(cli, tmp_path):
    record = stacko.play("ideal", seed=1)
    record.save(path := tmp_path / "game.json")
    third = [n for n, move in enumerate(record.moves, start=1) if move.startswith("place")][2]
    assert cli("case", path, "--blocks", 3) == cli("case", path, "--move", third + 1)
    assert "--blocks must be from 0 to" in cli("case", path, "--blocks", 99).err
