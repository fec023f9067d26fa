"""House rules bind each way to play, and stored games name them without importing them."""

import copy
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import stacko
from stacko import advice
from stacko.agents import Strategist, Table
from stacko.agents.search import move_values
from stacko.env import ACTIONS, GAME_FEATURES, env, split
from stacko.errors import InputError, RulesError
from stacko.rules import HouseRules, Move, Position, State, parse_tower
from stacko.views.replay import Replay
from stacko.web.lobby import Lobby

TOWER = "R1 G2 B3\nY4 R2 G1\nB2 W Y1\nG3 Y3 R3\nB1 G4 R4"
TYPED = {"tower.start": TOWER}
SAMPLES = Path(__file__).parents[1] / "samples"


def assert_strict(record):
    """Follows the log with no help from the referee. Only reach and placing have no way out."""
    tower = record.tower
    for entry in record.log:
        if entry.move.kind in ("pull", "probe"):
            assert entry.position.layer <= tower.height - 3
        if entry.move.kind == "pull":
            tower = tower.without(entry.position)
        if entry.move.kind == "place":
            top = tower.layers[-1]
            assert entry.position.slot == (2 if all(top) else top.count(None) - 1)
            tower = tower.with_block(entry.position, entry.block)


@pytest.mark.parametrize("agent", ["random", "safe", "careful", "cheat", "strategist"])
def test_every_built_in_agent_keeps_to_them(family, agent):
    player = Strategist(nodes=60) if agent == "strategist" else agent
    blocks = 0
    for seed in range(3):
        record = stacko.play("ideal", seed=seed, players=[player] * 3, rules="family:Strict")
        assert_strict(record)
        blocks += record.blocks_moved
        short = {"limits.max_blocks": 15, "tower.layers": 3}
        stacko.play("ideal", seed=seed, players=[player] * 2, settings=short, rules="family:Loose")
    assert blocks > 5


def test_the_search_sees_a_win_that_only_the_house_rules_give():
    class ThreesTopple(HouseRules):
        def in_reach(self, state, position):  # after a 3, only the lone block of layer 1
            trapped = state.last_block and state.last_block.face == "3"
            return position.layer == 1 if trapped else super().in_reach(state, position)

    tower = parse_tower("R1 G2 B4\nY4 R2 G1\nB2 G1 Y3\nG2 Y1 R4\n- R1 -")
    state, winning = State.start(tower, 2, ThreesTopple), Move.pull(Position(3, 2))
    assert [move for move, value in move_values(state, 30).items() if value == 1] == [winning]
    assert move_values(State.start(tower, 2), 30)[winning] < 1
    best = advice.advise(state, stacko.load_scenario("ideal")).pulls[0]
    assert (best.position, "no safe block" in best.reason) == (winning.position, True)


def test_a_simulated_hand_can_pull_from_the_top_layer(family):
    settings = TYPED | {"hand.model": "flick"}
    with stacko.Game(stacko.load_scenario("classic", settings), 0, rules="family:Loose") as game:
        for move in ("pull 5a", "place a"):
            game.step(move, stacko.Technique("slide"))
        assert (game.over, str(game.tower)) == (False, str(parse_tower(TOWER)))


@pytest.mark.parametrize("top", ["R1 R2 R3", "- - R3"])
def test_a_block_pulled_from_the_top_is_not_measured_as_part_of_the_tower(family, top):
    settings = {"tower.start": f"{top}\nG1 G2 G3\nB1 B2 B3", "hand.model": "flick"}
    with stacko.Game(stacko.load_scenario("classic", settings), 0, rules="family:Loose") as game:
        slide = stacko.Technique("slide")
        trace = game.trace("pull 3c", slide)
        assert game.step("pull 3c", slide).sway_mm < 1
    assert trace["sway_mm"].max() < 1
    assert np.ptp(trace[["com_x_mm", "com_y_mm", "com_z_mm"]].to_numpy(), axis=0).max() < 1


def test_the_ideal_tower_stands_when_its_top_layer_is_emptied(family):
    settings = {"tower.start": "- R1 -\nY4 R2 G1", "rules.matching": False}
    game = stacko.Game(stacko.load_scenario("ideal", settings), 0, rules="family:Loose")
    assert game.step("pull 2b").margin_mm == 37.5  # half a block's length, for one full layer
    assert game.step("place a").position == Position(2, 0)


def test_a_game_with_nothing_in_reach_ends_with_no_winner(family):
    record = stacko.play("ideal", seed=0, settings={"tower.layers": 3}, rules="family:ThreeDown")
    assert (record.ending, record.winner) == ("no_reach", None)


def test_a_move_on_which_the_rules_raise_is_not_made(family):
    game = stacko.Game("ideal", 0, rules="family:Raises")
    table = Table(game)
    with pytest.raises(RulesError, match=r"ValueError in fits: too tall \(.*family.py, line"):
        while True:
            before = game.record()
            table.advance()
    assert game.record() == before


def test_a_failure_in_a_search_is_not_blamed_on_the_agent(family):
    with pytest.raises(RulesError, match=r"^the house rules family:Raises raised"):
        settings = {"tower.layers": 16}
        stacko.play("ideal", players=["strategist"] * 2, settings=settings, rules="family:Raises")


@pytest.mark.parametrize("by_name", [True, False])
def test_copies_of_a_game_keep_its_rules(family, by_name):
    rules = "family:ThreeDown" if by_name else family("ThreeDown")
    game = stacko.Game(stacko.load_scenario("ideal", TYPED), 0, rules=rules)
    for twin in (game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        twin.step("pull 1a")
        twin.step("place b")
        assert {at.layer for at in twin.state.reachable} == {1, 2, 3}


def test_a_person_in_the_terminal_is_told_and_held_to_them(family, cli):
    arguments = ["ideal", "--players", "human,safe", "--set", f"tower.start={json.dumps(TOWER)}"]
    typed = "3a\n1a\n1c\nb\nc\nquit\n"
    ran = cli("play", *arguments, "--seed", 0, "--rules", "family:Strict", stdin=typed)
    said = " ".join((ran.err + ran.out).split())
    assert "seat 1 may pull 1b, 1c, 2a, 2b or 2c." in said
    assert "3a is out of reach under the house rules Strict" in said
    assert "B1 does not fit" in said
    assert "R4 may not go there" in said
    assert "R4: seat 2 owes 3 blocks" in said


def test_a_person_in_the_browser_is_offered_only_what_they_allow(family, cli, monkeypatch):
    served = []
    monkeypatch.setattr("stacko.web.server.serve", lambda scenario, **how: served.append(scenario))
    tower = f"tower.start={json.dumps(TOWER)}"
    assert cli("play", "ideal", "--web", "--set", tower, "--rules", "family:Strict").code == 0
    lobby = Lobby(served[0], 0, None)
    view = lobby.handle("look", {})
    pullable = sorted(
        block["position"] for block in view["turn"]["blocks"] if not block["objection"]
    )
    assert (pullable, "Strict" in view["turn"]["demand"]) == (["1b", "1c", "2a", "2b", "2c"], True)
    view = lobby.handle("move", {"game": view["game"], "moves": 0, "move": "pull 1c"})
    assert [slot["slot"] for slot in view["turn"]["slots"]] == ["c"]
    view = lobby.handle("new", {"seats": [{"player": "human"}] * 3})
    assert "Strict" in view["turn"]["demand"]
    lobby.close()


def test_the_environments_mask_and_features_follow_them(family):
    game = env(2, settings=TYPED, rules="family:Strict")
    game.reset(seed=0)

    def offered(kind):
        actions = (ACTIONS[n] for n in np.flatnonzero(game.last()[0]["action_mask"]))
        return " ".join(a.split()[1] for a in actions if a.startswith(kind) and "two" not in a)

    assert (offered("pull"), offered("probe")) == ("1b 1c 2a 2b 2c", "1a 1b 1c 2a 2b 2c")
    features = dict(zip(GAME_FEATURES, split(game.last()[0])[1], strict=True))
    assert (features["fits_B1"], features["fits_R1"]) == (0, 1)
    game.step(ACTIONS.index("pull 1c"))
    assert offered("place") == "c"


def test_advice_lists_only_what_they_allow(family, cli, monkeypatch):
    monkeypatch.setattr("stacko.advice.ranking.NODES", 200)
    Path("tower.txt").write_text(TOWER.replace("B3", "G4"))
    ran = cli("advise", "tower.txt", "--last", "G4", "--rules", "family:Strict", "--json")
    said = json.loads(ran.out)
    assert sorted(pull["position"] for pull in said["pulls"]) == ["1b", "1c", "2a"]
    assert (said["owed"], said["moves"][1]) == (3, "place c")


def test_advice_knows_that_a_block_on_top_is_loose(family, monkeypatch):
    monkeypatch.setattr("stacko.advice.ranking.NODES", 50)
    pulls = advice.advise(State.start(parse_tower(TOWER), 2, family("Loose"))).pulls
    on_top = [pull for pull in pulls if pull.position.layer == 5]
    assert [(pull.risk < 0.01, "tight" in pull.reason) for pull in on_top] == [(True, False)] * 3


def test_a_record_names_its_rules_and_no_command_imports_them_unasked(family, cli):
    flags = ["--rules", "family:Strict", "--set", "tower.layers=6"]
    ran = cli("play", "ideal", "--seed", 1, *flags, "--json", "--record", "g")
    assert json.loads(ran.out)["settings"]["rules"]["house"] == "family:Strict"
    Path("g").rename("g.json")
    plan = {"games": 1, "seed": 0, "workers": 1, "settings": {"limits.max_blocks": 3}}
    stacko.run("ideal", out="e.sqlite", rules="family:Strict", **plan)
    commands = [
        ["check", "g.json"],
        ["case", "g.json"],
        ["stability", "g.json"],
        ["replay", "g.json", "--to", "g.html"],
        ["replay", "e.sqlite", "--game", 0, "--to", "g.html"],
        ["case", "e.sqlite", "--game", 0],
        ["advise", "g.json", "--move", 1],
    ]
    del sys.modules["family"]
    for command in commands:
        ran = cli(*command)
        assert (ran.code, "add --rules family:Strict" in ran.err) == (2, True), command
    record = stacko.load_record("g.json")
    for play_again in (Replay, lambda record: stacko.Game(record.scenario, record.seed)):
        with pytest.raises(InputError, match="needs the house rules family:Strict"):
            play_again(record)
    assert cli("export", "e.sqlite", "--to", "e.csv").code == 0
    assert record._repr_png_()
    assert "family" not in sys.modules
    for command in commands[:-1]:
        ran = cli(*command, "--rules", "family:Strict")
        assert (ran.code, "Warning" in ran.err, "imported" in ran.out) == (0, False, False), command
    assert Replay(record.with_rules("family:Strict")).warning is None


def test_a_record_of_the_first_release_can_be_judged_by_house_rules(family, cli):
    ran = cli("check", "--json", SAMPLES / "record-v1.json", "--rules", "family:ThreeDown")
    verdict = json.loads(ran.out)  # it opens with a probe of layer 3, in a tower of under 6
    assert (ran.code, verdict["move"], "3a is out of reach" in verdict["reason"]) == (1, 1, True)


def test_a_scenario_file_may_name_them(family):
    Path("ours.toml").write_text('[rules]\nhouse = "family:Strict"\n[physics]\nengine = "ideal"')
    scenario = stacko.load_scenario("ours.toml")
    assert "family" not in sys.modules
    assert_strict(stacko.play(scenario, seed=0))
    assert stacko.Game("ours.toml").state.reachable[-1].layer == 12


def test_workers_compare_them_with_the_standard_rules_on_the_same_towers(family):
    class Local(HouseRules):  # no worker could import this
        def in_reach(self, state, position):
            return False

    sweep = {"rules.house": ["standard", "family:Strict", Local]}
    results = stacko.run("ideal", games=2, seed=0, sweep=sweep, workers=2, progress=False)
    for trial in range(2):
        usual, strict, local = (results.record(3 * trial + point) for point in range(3))
        assert usual.tower == strict.tower == local.tower
        assert usual.moves == stacko.play("ideal", seed=usual.seed).moves != strict.moves
        assert strict.blocks_moved and local.ending == "no_reach"
        assert_strict(strict)
    assert list(results.games["rules.house"][:2]) == ["standard", "family:Strict"]


def test_a_scenario_object_brings_its_rules_to_an_experiment():
    class Local(HouseRules):
        def in_reach(self, state, position):
            return False

    scenario = stacko.load_scenario("ideal", {"rules.house": Local})
    assert list(stacko.run(scenario, games=1, workers=1).games.ending) == ["no_reach"]


def test_an_experiment_stores_a_failure_and_refuses_to_mix_changed_rules(family, cli):
    run = ["run", "ideal", "--seed", 0, "--workers", 1, "--out", "e.sqlite", "--games"]
    assert "house rules raised" in cli(*run, 2, "--rules", "family:Raises").err
    assert set(stacko.load("e.sqlite").games.ending) == {"rules_error"}
    assert "rules.house: family:Raises in the file, standard now" in cli(*run, 3).err
    Path("family.py").write_text(Path("family.py").read_text().replace("> 16", "> 99"))
    ran = cli(*run, 3, "--rules", "family:Raises")
    assert (ran.code, "of the house rules family:Raises changed" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("family", "house rules are module:Class"),
        ("family:NoBlu", "did you mean NoBlue?"),
        ("nowhere:NoBlue", "cannot import nowhere"),
        ("family:NextTurn", "is not a subclass of stacko.rules.HouseRules"),
    ],
)
def test_a_wrong_name_is_bad_input_for_each_command(family, cli, rules, message):
    for command in (
        ["play", "ideal"],
        ["check", SAMPLES / "record-v1.json"],
        ["run", "ideal", "--out", "e.sqlite"],
    ):
        ran = cli(*command, "--rules", rules)
        assert (ran.code, message in ran.err) == (2, True), command
    assert not Path("e.sqlite").exists()


@pytest.mark.parametrize(("rules", "layers"), [("ThreeDown", 2), ("Loose", 5)])
@pytest.mark.parametrize("moves", [0, 1])
def test_stability_lists_the_pulls_that_the_house_rules_put_in_reach(
    cli, capsys, family, rules, layers, moves
):
    scenario = stacko.load_scenario("ideal", {"tower.layers": 5})
    with stacko.Game(scenario, 1, rules=family(rules)) as game:
        game.step("pull 1a")
    game.record().save("game.json")
    del sys.modules["family"]  # it prints as it is imported
    capsys.readouterr()
    ran = cli("stability", "game.json", "--rules", f"family:{rules}", "--move", moves, "--json")
    in_reach = [f"{layer}{slot}" for layer in range(1, layers + 1) for slot in "abc"]
    assert list(json.loads(ran.out)["pull_margins_mm"]) == in_reach[moves:]


@pytest.mark.parametrize("flag", [("--rules", ""), ("--set", "rules.house=")])
@pytest.mark.parametrize(("rules", "layers"), [("ThreeDown", 2), ("Loose", 5)])
def test_so_it_does_for_a_typed_tower(cli, family, flag, rules, layers):
    Path("tower.txt").write_text("R1 x G2\n" * 5)
    ran = cli("stability", "tower.txt", flag[0], f"{flag[1]}family:{rules}", "--json")
    in_reach = [f"{layer}{slot}" for layer in range(1, layers + 1) for slot in "abc"]
    assert list(json.loads(ran.out)["pull_margins_mm"]) == in_reach
    assert "no difference" not in ran.err
