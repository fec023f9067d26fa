import json
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[2]
CASES = TESTS / "rules/cases"
CASE = 'players = 2\ntower = """\nR1 G2 B3\nY4 R2 G1\n"""\n'


def test_every_case_gives_what_it_expects(cli):
    files = sorted(CASES.glob("*.toml"))
    ran = cli("check", "--expect", *files)
    assert (ran.code, ran.out.count("as expected"), ran.err) == (0, len(files), "")


def test_json_has_a_line_for_each_file_and_an_illegal_move_exits_1(cli):
    ran = cli(
        "check",
        "--json",
        CASES / "call-too-late.stacko.toml",
        CASES / "nobody-has-placed.stacko.toml",
    )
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
        (CASE + 'moves = ["pull 1a", "place a twice"]', "or place a two-handed"),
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
    ran = cli("check", "--json", CASES / "skip.stacko.toml", tmp_path / "bad.toml")
    assert (ran.code, ran.out) == (2, "")
    assert "bad.toml" in ran.err
    assert message in ran.err


def test_a_records_moves_are_judged_afresh(cli, tmp_path):
    sample = TESTS / "samples/record-v1.json"
    record = json.loads(sample.read_text())
    assert json.loads(cli("check", "--json", sample).out)["winner"] == record["winner"]
    (tmp_path / "edited.json").write_text(json.dumps(record | {"moves": ["place a"]}))
    assert cli("check", tmp_path / "edited.json").code == 1


@pytest.mark.parametrize(
    ("command", "sample", "advice"),
    [
        (["check"], "samples/cards-record-v1.json", "with stacko cards check"),
        (["check"], "cards/cases/skip.stacko.toml", "with stacko cards check"),
        (["cards", "check"], "samples/record-v1.json", "with stacko check"),
    ],
)
def test_a_file_of_the_other_game_is_sent_to_its_command(cli, command, sample, advice):
    ran = cli(*command, TESTS / sample)
    assert (ran.code, ran.out) == (2, "")
    assert advice in ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("command", "case", "record"),
    [
        (["check"], "rules/cases/skip.stacko.toml", "samples/record-v1.json"),
        (["cards", "check"], "cards/cases/skip.stacko.toml", "samples/cards-record-v1.json"),
    ],
)
def test_only_a_record_may_be_over_1_mb_whatever_the_name(
    cli, tmp_path, command, case, record, encoding
):
    padding = " " * (1_000_000 // (2 if encoding == "utf-16" else 1))
    (tmp_path / "case.json").write_text((TESTS / case).read_text() + padding, encoding)
    (tmp_path / "record.txt").write_text((TESTS / record).read_text() + padding, encoding)
    refused = cli(*command, tmp_path / "case.json")
    assert (refused.code, "limit of 1 MB" in refused.err) == (2, True)
    assert cli(*command, tmp_path / "record.txt").code == 0


def test_a_loss_for_want_of_a_match_ends_a_case_at_once(cli, tmp_path):
    text = (CASES / "option-no-match-loses.stacko.toml").read_text()
    (tmp_path / "late.toml").write_text(text.replace('"place b"', '"place b", "fall"'))
    ran = cli("check", "--json", tmp_path / "late.toml")
    assert (ran.code, json.loads(ran.out)["move"]) == (1, 3)


def test_in_a_record_a_placing_that_topples_comes_before_the_want_of_a_match(cli, tmp_path):
    record = json.loads((TESTS / "samples/record-v1.json").read_text())
    record["settings"]["rules"] = {"no_match": "lose"}
    record |= {"tower": "R2 R3 R4\nG2 R1 B3", "moves": ["pull 1b", "place b", "fall"]}
    (tmp_path / "game.json").write_text(json.dumps(record))
    verdict = json.loads(cli("check", "--json", tmp_path / "game.json").out)
    assert verdict == {"legal": True, "winner": None, "toppler": 1}
