"""`stacko cards check` and `stacko cards play`, as a user runs them."""

import io
import json
import re
import sys
from pathlib import Path

import pytest

from stacko import cards
from stacko.cli import main

CASES = sorted((Path(__file__).parents[2] / "cards" / "cases").glob("*.toml"))


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main(["cards", *map(str, arguments)])
        return stopped.value.code, *capsys.readouterr()

    return run


def case(tables="", **keys):
    keys = {"hands": ["R5 G3", "R2 B2"], "discard": "R1", "draw": "G1 G2"} | keys
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    Path("case.toml").write_text("\n".join([*lines, tables]))
    return "case.toml"


def test_check_prints_a_line_for_each_file_and_fails_on_an_illegal_move(run):
    code, out, _ = run("check", "--json", *CASES)
    assert [json.loads(line) for line in out.splitlines()] == [cards.check(path) for path in CASES]
    assert code == 1
    assert run("check", "--expect", *CASES)[0] == 0


def test_expect(run):
    assert run("check", "--expect", case('[expect]\ncolor = "none"', discard="W"))[0] == 0
    assert run("check", "--expect", case("[expect]\nhands = [2, 3]"))[0] == 1
    assert run("check", "--expect", case())[0] == 2


def test_a_wild_on_top_has_no_colour_yet(run):
    code, out, _ = run("check", "--json", case(discard="W W4"))
    assert (code, out) == (0, '{"legal": true, "to_move": 1, "colour": null, "hands": [2, 2]}\n')


def test_the_top_card_has_had_its_effect(run):
    verdict = cards.check(case(discard="RD"))
    assert (verdict["to_move"], verdict["hands"]) == (1, [2, 2])


def test_cards_are_read_as_people_type_them(run):
    typed = case(hands=["r5, g3", " R2;b2 "], moves=["Play r5 UNO"], draw="g1\ng2")
    assert cards.check(typed) == {"legal": True, "to_move": 2, "colour": "red", "hands": [1, 2]}


def test_a_case_may_use_the_last_card_of_the_pile(run):
    assert cards.check(case(moves=["prompt 2"]))["hands"] == [2, 4]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"hands": ["R5", "P2"]}, "seat 2: unknown card 'P2'"),
        ({"draw": "R1 R1"}, "3 copies of R1; the deck holds 2"),
        ({"draw": "G0 G0"}, "2 copies of G0; the deck holds 1"),
        ({"draw": "W W W W W"}, "5 copies of W"),
        ({"hands": ["R5"]}, "2 to 10 players"),
        ({"hands": ["R5", ""]}, "seat 2 is empty"),
        ({"discard": ""}, "discard is empty"),
        ({"discard": "W4"}, "W4 cannot be on top"),
        ({"tables": "[rules]\npartners = true"}, "even number of players from 4, not 2"),
        ({"tables": "[rules]\nseven_o = true"}, "did you mean rules.seven_zero"),
        ({"moves": ["pass", "play"]}, "move 2: cannot read"),
        ({"moves": ["draw", "pass", "prompt 1"]}, "move 3: the draw pile runs out"),
        ({"tower": "R1 R2 R3"}, "stacko check"),
        ({"version": 2}, "upgrade stacko"),
    ],
)
def test_a_bad_case_is_named(run, keys, message):
    code, out, err = run("check", "--json", case(**keys))
    assert (code, out) == (2, "")
    assert "case.toml" in err
    assert message in err


def test_play_seats_four_careful_agents_and_prints_its_seed(run):
    code, out, err = run("play", "--json", "--record", "game.json")
    record = json.loads(out)
    assert (code, record["players"]) == (0, ["careful"] * 4)
    assert f"--seed {record['seed']}" in err
    assert json.loads(Path("game.json").read_text()) == record
    assert run("play", "--json", "--seed", record["seed"])[1] == out
    assert json.loads(run("check", "--json", "game.json")[1])["winner"] == record["winner"]


def test_the_commentary_tells_every_move_of_a_match(run):
    record = cards.play(seed=4, settings={"mode": "match", "rules.partners": True})
    out = run("play", "--seed", 4, "--match", "--set", "rules.partners=true")[1]
    assert out.count(" hands ") == record.length
    assert out.count("deals") == out.count("goes out") == len(record.rounds)
    assert "Seats {} (careful) and {} (careful) win the match".format(*record.winners) in out


def test_a_scenario_with_a_sweep_plays_its_base_settings(run):
    out = run("play", "cards-variants", "--seed", 1, "--json")[1]
    assert json.loads(out)["moves"] == cards.play(seed=1).moves


def test_the_bundled_scenario_spells_out_the_defaults():
    defaults = cards.CardScenario().model_dump(exclude={"name", "description"})
    assert cards.load_scenario().model_dump(exclude={"name", "description"}) == defaults


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--players careful", "2 to 10 players"),
        ("--players careful,carefull", "did you mean careful"),
        ("--players random,no_such_module:Agent", "cannot import"),
        ("--set players=5 --set rules.partners=true", "even number"),
        ("--set forget_uno=2", "from 0 to 1"),
        ("--seed -1", "a seed is"),
        ("--record nowhere/game.json", "does not exist"),
        ("tower.toml", 'game = "cards"'),
        ("mine.toml --record mine.toml", "is an input"),
    ],
)
def test_bad_arguments_are_named(run, arguments, message):
    Path("tower.toml").write_text("[blocks]\nfriction = 0.3")
    Path("mine.toml").write_text('game = "cards"')
    code, out, err = run("play", *arguments.split())
    assert (code, out) == (2, "")
    assert message in err


def test_an_agent_that_prints_leaves_the_json_clean(run):
    Path("card_chatter.py").write_text(
        "class Agent:\n def act(self, seen):\n  print('hm')\n  return str(seen.legal_moves[0])"
    )
    code, out, _ = run("play", "--seed", 1, "--players", "card_chatter:Agent,random", "--json")
    assert (code, json.loads(out)["ending"]) == (0, "went_out")


def test_a_person_can_play_a_whole_round_and_must_call_for_themselves(run):
    arguments = ("play", "--seed", 1, "--players", "human,careful", "--json")
    silent = json.loads(run(*arguments, typed="1\n" * 500)[1])
    calling = run(*arguments, "--set", "forget_uno=1", typed="1 uno\n1\n" * 500)[1]
    assert silent["ending"] == json.loads(calling)["ending"] == "went_out"
    assert "catch 1" in silent["moves"]
    assert "catch 2" in json.loads(calling)["moves"]


def test_a_person_is_asked_again_and_sees_only_their_own_hand(run):
    seen = cards.CardGame(cards.CardScenario(players=2), 1).observation()
    typed = "[bold]x\n99\npass\nquit\n"
    code, out, err = run("play", "--seed", 1, "--players", "human,careful", typed=typed)
    assert (code, seen.seat) == (0, 1)
    for said in ("cannot read '[bold]x'", "The choices are 1 to", "must draw before passing"):
        assert said in err
    shown = set(re.findall(r"\b[RYGB][0-9SRD]\b", out + err.partition("\n")[2]))
    assert shown == {card for card in (*seen.hand, seen.top) if card.colour}


def test_a_game_whose_input_ends_is_saved_as_unfinished(run):
    arguments = ("play", "--seed", 1, "--players", "human,human", "--record", "game.json")
    code, _, err = run(*arguments, typed="\ndraw\n")
    record = cards.load_record("game.json")
    assert (code, record.ending, record.moves) == (2, "unfinished", ["draw"])
    assert "take the keyboard" in err


def test_quitting_says_how_far_the_game_got(run):
    _, out, _ = run("play", "--seed", 1, "--players", "human,human", typed="\ndraw\nquit\nquit\n")
    assert "unfinished, after 1 move." in out


def test_people_who_share_a_terminal_see_no_card_of_another(run, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    game = cards.CardGame(cards.CardScenario(players=2), 1)
    held = game.observation().hand[0]
    typed = f"\ndraw\nplay {held}\npass\n\nquit\n"
    code, out, err = run("play", "--seed", 1, "--players", "human,human", typed=typed)
    alternate_screen = re.compile(r"\x1b\[\?1049h.*?\x1b\[\?1049l", re.S)
    public = re.sub(r"\x1b\[[0-9;]*m", "", out + alternate_screen.sub("", err))
    assert code == 0
    assert "only the drawn card" in err
    assert re.findall(r"\b(?:[RYGB][0-9SRD]|W4?)\b", public) == [game.observation().top]
    assert re.findall(r"Seat (\d): take the keyboard", public) == ["1", "2"]
