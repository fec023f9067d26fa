"""A two-handed placing in a played game, at a table, in the environment and in a case."""

import pytest

import stacko
from stacko import Game, load_scenario
from stacko.agents import Table
from stacko.agents.simple import Safe
from stacko.cases import case_from_record, judge_case
from stacko.env import ACTIONS, gym_env
from stacko.errors import IllegalMoveError
from stacko.rules import Move

TOWER = "R1 G2 B3\nY4 RS G1\nB2 GR YD\nR3 W Y1\nG4 B1 RD"
# Nothing in reach matches the Y4 at 1a.
NO_MATCH = {"tower.start": "R1 R2 R3\nG1 G2 G3\nY4 B1 B2", "rules.no_match": "lose"}
DIE = {"rules.edition": "die", "tower.start": "R1 B2 G3\n" * 6}


def game_with(settings, seed=1):
    given = {"players": 3, "tower.start": TOWER, "agents.notice_foul": 1} | settings
    return Game(load_scenario("ideal", given), seed)


class Clumsy(Safe):
    def place(self, observation):
        return super().place(observation)._replace(two_handed=True)


class Watcher(Safe):
    def __init__(self):
        self.asked = []

    def react(self, observation):
        self.asked.append(observation)


def test_the_die_waits_for_a_call_and_nobody_chooses_its_face():
    game, plain = game_with(DIE), game_with(DIE)
    offender = game.to_move
    while game.state.owed > 1 or game.state.phase != "place":
        for one in (game, plain):
            one.step(one.legal_moves[0])
    slot = game.state.open_slots[0]
    plain.step(Move.place(slot))
    game.step(Move.place(slot, two_handed=True))
    assert game.log[-1].move.kind == "place"

    called = game.copy()
    called.step(f"uno {offender % 3 + 1} red")
    assert (called.to_move, called.state.owed, called.log[-1].move.kind) == (offender, 2, "uno")
    for asked in ("roll R1", "roll reverse"):
        rolled = game.copy()
        rolled.step(asked)
        assert rolled.state == plain.state
    game.let_pass()
    assert game.state == plain.state


def test_a_call_takes_back_a_loss_for_want_of_a_match(tmp_path):
    game = game_with(NO_MATCH)
    for move in ("pull 1a", "place b two-handed"):
        game.step(move)
    passed = game.copy()
    passed.let_pass()
    assert (passed.record().ending, passed.record().toppler) == ("no_match", 2)
    with pytest.raises(IllegalMoveError, match="over"):
        passed.step("uno 2 green")

    game.step("uno 2 green")
    assert (game.over, game.to_move, game.record().toppler) == (False, 1, None)
    (path := tmp_path / "called.stacko.toml").write_text(case_from_record(game.record()))
    judged = judge_case(path)
    assert judged.passed and judged.moves == ("pull 1a", "place b two-handed", "uno 2 green")
    assert (judged.facts["owed"], judged.facts["pullable"]) == (2, ["2a", "2b", "2c"])


def test_the_others_are_asked_in_the_order_of_the_offenders_turn_and_can_only_call():
    watchers = Watcher(), Watcher()
    table = Table(game := game_with({}), [None, *watchers])
    for move in ("pull 3b", "place b two-handed"):  # a Reverse, which makes seat 3 the next
        game.step(move)
    assert table.offer_call() is None
    for seat, watcher in enumerate(watchers, start=2):
        (seen,) = watcher.asked
        assert (seen.state.to_move, seen.tower) == (1, game.tower)
        assert {(move.kind, move.caller) for move in seen.legal_moves} == {("uno", seat)}
    assert game.to_move == 3 and all(move.kind != "uno" for move in game.legal_moves)


@pytest.mark.parametrize("settings", [{}, DIE, {"rules.no_match": "lose"}])
@pytest.mark.parametrize("notice", [0, 1])
def test_a_game_of_such_placings_ends_and_is_played_again(tmp_path, settings, notice):
    settings = settings | {"agents.notice_foul": notice}
    record = stacko.play("ideal", seed=3, players=[Clumsy(), "strategist"], settings=settings)
    assert record.ending != "unfinished"
    assert any(move.endswith("two-handed") for move in record.moves)
    assert any(move.startswith("uno") for move in record.moves) == bool(notice)
    record.save(tmp_path / "game.json")
    assert judge_case(tmp_path / "game.json").verdict["winner"] == record.winner
    with record.game() as again:
        assert again.record().moves == record.moves
    with Game(record.scenario, record.seed) as again:
        for step in record.steps():
            again.step(*step)
        assert again.record().moves == record.moves


@pytest.mark.parametrize(("answer", "next_up"), [("uno green", "pull"), ("pass", None)])
def test_the_learner_is_asked_about_an_opponents_placing(answer, next_up):
    class Loser(Clumsy):
        def pull(self, observation):
            return "pull 1a" if observation.blocks_moved == 0 else super().pull(observation)

    env = gym_env([Loser()], "ideal", seat=2, settings=NO_MATCH).unwrapped
    seen, _ = env.reset(seed=1)
    offered = {ACTIONS[action] for action in seen["action_mask"].nonzero()[0]}
    assert offered == {"uno red", "uno yellow", "uno green", "uno blue", "pass"}
    _, reward, *_ = env.step(ACTIONS.index(answer))
    kinds = [entry.move.kind for entry in env.game.log]
    if next_up:
        assert kinds[:4] == ["pull", "place", "uno", next_up]
    else:
        assert (kinds, reward) == (["pull", "place"], -1)


def test_people_in_a_terminal_make_the_foul_and_call_it(cli):
    settings = ("--players", "human,human,safe", "--set", f"tower.start={TOWER}")
    ran = cli("play", "ideal", *settings, stdin="4b\na two-handed\nblue\nquit\n")
    assert "Seat 1 used both hands" in ran.err and "You owe 2" in ran.err
    assert "unless UNO is called" in ran.out and "two blue blocks" in ran.out
