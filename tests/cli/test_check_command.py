import json
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
CASES = TESTS / "rules/cases"
CASE = 'players = 2\ntower = """\nR1 G2 B3\nY4 R2 G1\n"""\n'


def test_every_case_gives_what_it_expects(cli):
    files = sorted(CASES.glob("*.toml"))
    ran = cli("check", "--expect", *files)
    assert (ran.code, ran.out.count("as expected"), ran.err) == (0, len(files), "")


def test_json_has_a_line_for_each_file_and_an_illegal_move_exits_1(cli):
    ran = cli("check", "--json", CASES / "call-too-late.toml", CASES / "nobody-has-placed.toml")
    illegal, over = map(json.loads, ran.out.splitlines())
    assert (ran.code, illegal["legal"], illegal["move"]) == (1, False, 3)
    assert over == {"legal": True, "winner": None, "toppler": 1}


@pytest.mark.parametrize(
    ("expect", "code"),
    [
        ('pullable = ["1C", "1a", "1b"]', 0),
        ('pullable = ["1a"]', 1),
        ("to_move = 2", 1),
        ("owed = true", 1),
        ('winner = "none"', 1),
        ("to_mvoe = 1", 2),
        ("", 2),
    ],
)
def test_expectations(cli, tmp_path, expect, code):
    (tmp_path / "a.toml").write_text(f"{CASE}[expect]\n{expect}")
    assert cli("check", "--expect", tmp_path / "a.toml").code == code


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CASE + 'moves = ["pull 9a", "plaec a"]', "move 2: cannot read 'plaec a'; did you mean"),
        (CASE + 'moves = ["pull 1a", "place a two-handed"]', "never two-handed"),
        (CASE + 'moves = "pull 1a"', "moves must be a list"),
        (CASE + "[rules]\nmatchng = false", "did you mean rules.matching"),
        (CASE + "version = 2", "upgrade"),
        (CASE.replace("2\n", "11\n", 1), "players must be from 2 to 10"),
        (CASE.replace("G1", "x"), "tower: line 2"),
        ('{"moves": []}', "not a Stacko record"),
        ('{"moves": [', "not valid JSON"),
        ("", "players is missing"),
    ],
)
def test_bad_input_exits_2_naming_the_file(cli, tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    ran = cli("check", "--json", CASES / "skip.toml", tmp_path / "bad.toml")
    assert (ran.code, ran.out) == (2, "")
    assert "bad.toml" in ran.err
    assert message in ran.err


def test_a_records_moves_are_judged_afresh(cli, tmp_path):
    sample = TESTS / "samples/record-v1.json"
    record = json.loads(sample.read_text())
    assert json.loads(cli("check", "--json", sample).out)["winner"] == record["winner"]
    (tmp_path / "edited.json").write_text(json.dumps(record | {"moves": ["place a"]}))
    assert cli("check", tmp_path / "edited.json").code == 1
