import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stacko.cases import judge_case
from stacko.errors import InputError

TESTS = Path(__file__).parents[1]
TOWER = 'players = 3\ntower = """\nR1 G2 B3\nY4 R2 G1\n"""\n'
CARDS = 'hands = ["R5 G3 R7", "R2 B2"]\ndiscard = "R1"\n'


@pytest.fixture
def judge(tmp_path):
    def judged(text):
        (tmp_path / "a.toml").write_text(text)
        return judge_case(tmp_path / "a.toml")

    return judged


@pytest.mark.parametrize(
    ("case", "key", "right", "wrong"),
    [
        (TOWER + "direction = -1\n", "direction", "-1", "1"),
        (TOWER + 'last = "r4"\n', "safe_pulls", '["1B", "1a"]', '["1a"]'),
        (TOWER, "tower", '"r1, g2, b3\\ny4, r2, g1"', '"Y4 R2 G1\\nR1 G2 B3"'),
        (TOWER + 'last = "YD"\n', "owed", "2", "1"),
        (TOWER + 'last = "YD"\nowed = 1\n', "owed", "1", "2"),
        (TOWER + 'last = "wild"\ncolor = "Red"\n', "color", '"red"', '"none"'),
        (TOWER + 'placed_by = [3, 2]\nmoves = ["fall"]\n', "winner", "2", "3"),
        (TOWER + 'last = "GR"\ndirection = -1\nmoves = ["fall"]\n', "toppler", "2", "3"),
        (CARDS, "playable", '["R7", "R5"]', '["R5"]'),
        (CARDS + "to_move = 2\n", "playable", '["R2"]', '["R7", "R5"]'),
        (CARDS, "cards", '["r7 r5 g3", "B2 R2"]', '["R2 B2", "R5 G3 R7"]'),
    ],
)
def test_an_expectation_can_pass_and_fail(judge, case, key, right, wrong):
    assert judge(f"{case}[expect]\n{key} = {right}")
    failed = judge(f"{case}[expect]\n{key} = {wrong}")
    assert (bool(failed), list(failed.differences)) == (False, [key.replace("color", "colour")])


def test_nothing_of_the_position_can_be_expected_past_an_illegal_move(judge):
    judgement = judge(TOWER + 'moves = ["pull 1a", "pull 1b"]\n[expect]\ndirection = 1')
    assert not judgement.passed
    assert "After pull 1a, and before move 2, pull 1b:" in str(judgement)
    assert "this needs an empty hand" in str(judgement)


def test_a_case_that_expects_nothing_passes_if_it_is_legal(judge):
    assert judge(TOWER).passed
    assert judge(TOWER + 'moves = ["place a"]').differences == {"legal": (True, False)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOWER + "to_move = 4", "to_move must be a seat from 1 to 3, not 4"),
        (TOWER + "direction = 0", "direction: write 1 for clockwise"),
        (TOWER + "direction = true", "direction must be a number"),
        (TOWER + 'last = "Y5"', "the last block cannot be 'Y5'"),
        (TOWER + 'last = "W"', "give its colour"),
        (TOWER + 'last = "W"\ncolour = "gren"', "did you mean green"),
        (TOWER + 'last = "R1"\ncolour = "red"', "only for a Wild"),
        (TOWER + 'owed = 2\n[rules]\nedition = "die"', "leave out owed"),
        (TOWER + "placed_by = [1, 1]", "different seats"),
        (TOWER + "placed_by = [0]", "placed_by must be a seat"),
        (TOWER + '[expect]\ntower = "R1 G2"', r"tower in \[expect\]: line 1"),
        (TOWER + "[expect]\ntower = 3", "must be text"),
        (TOWER + "[expect]\nsafe_puls = []", "did you mean safe_pulls"),
        (TOWER + "[rules]\nhouse = 3", "house rules are module:Class"),
        (TOWER + '[rules]\nhouse = "nowhere:Rules"', "add --rules nowhere:Rules"),
        (CARDS + "to_move = 3", "to_move must be a seat from 1 to 2"),
        (CARDS + 'colour = "red"', "R1 is on top"),
        (CARDS + "[expect]\nsafe_pulls = []", "unknown key 'safe_pulls'"),
    ],
)
def test_bad_input_names_the_file_and_the_key(judge, text, message):
    with pytest.raises(InputError, match=f"a.toml: .*{message}"):
        judge(text)


KEYS = ["to_move", "direction", "last", "colour", "owed", "placed_by", "moves", "cards", "tower"]
SCALARS = st.integers(-2, 4) | st.booleans() | st.sampled_from(["W", "YD", "red", "", "fall", "x"])
TABLES = st.dictionaries(st.sampled_from(KEYS), SCALARS | st.lists(SCALARS, max_size=3), max_size=3)


@given(st.sampled_from([TOWER, CARDS]), TABLES, TABLES)
@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_values_give_a_report_or_bad_input(judge, case, keys, expect):
    top, table = ([f"{k} = {json.dumps(v)}" for k, v in one.items()] for one in (keys, expect))
    try:
        judgement = judge("\n".join([case, *top, "[expect]", *table]))
    except InputError as error:
        assert "a.toml: " in str(error)
    else:
        assert ("NOT as expected" in str(judgement)) == (not judgement.passed)


@pytest.fixture
def folder(tmp_path):
    for name, text in {
        "a.toml": TOWER + "[expect]\ndirection = 1",
        "deeper/b.stacko.toml": CARDS + "[expect]\nto_move = 1",
        ".hidden/c.toml": TOWER + "nonsense",
        "pyproject.toml": '[project]\nname = "x"',
        "scenario.toml": "players = 3\n[tower]\nlayers = 5",
        "data.json": "[1, 2]",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    shutil.copy(TESTS / "samples/record-v1.json", tmp_path)
    return tmp_path


def names(ran):
    return [Path(json.loads(line)["file"]).name for line in ran.out.splitlines()]


def test_check_takes_the_games_in_a_folder_and_says_what_it_left_out(cli, folder):
    ran = cli("check", "--json", folder)
    assert (ran.code, names(ran)) == (0, ["a.toml", "b.stacko.toml", "record-v1.json"])
    assert "data.json, pyproject.toml, scenario.toml" in ran.err
    ran = cli("check", "--json", "--expect", folder)
    assert (ran.code, names(ran)) == (0, ["a.toml", "b.stacko.toml"])
    assert json.loads(ran.out.splitlines()[0])["direction"] == 1
    assert names(cli("cards", "check", "--json", folder)) == ["b.stacko.toml"]


def test_in_a_folder_a_wrong_case_fails_and_a_broken_one_is_not_passed_over(cli, folder):
    (folder / "z.toml").write_text(TOWER + "[expect]\ndirection = -1")
    ran = cli("check", "--expect", folder)
    assert (ran.code, "3 files judged, 1 not as expected" in ran.err) == (1, True)
    (folder / "z.toml").write_text(TOWER + "moves = [")
    ran = cli("check", folder)
    assert (ran.code, ran.out, "z.toml: not valid TOML" in ran.err) == (2, "", True)


def test_a_folder_with_no_case_is_bad_input(cli, tmp_path):
    ran = cli("check", tmp_path)
    assert (ran.code, "no case file or record" in ran.err) == (2, True)
