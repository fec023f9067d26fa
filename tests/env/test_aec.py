import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import stacko
from stacko.env import ACTIONS, CELL_FEATURES, GAME_FEATURES, env, move_to_action, split
from stacko.errors import IllegalMoveError, InputError, StackoError

TOWER = "R1 G2 B3\nY4 RS G1\nB2 W  Y1"
SMALL = {"tower.layers": 3}
BRIEF = {"limits.max_blocks": 1, "limits.free_moves": 2}


def started(players=3, engine=None, **options):
    table = env(players, engine, settings={"tower.start": TOWER}, **options)
    table.reset(seed=0)
    return table


def act(table, *moves):
    for move in moves:
        table.step(move_to_action(move))


def offered(table):
    return {ACTIONS[action] for action in np.flatnonzero(table.last()[0]["action_mask"])}


def named(values, names):
    return {name: value for name, value in zip(names, values.tolist(), strict=True) if value}


# PettingZoo warns of any masked observation in an environment that is not one of its own.
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy", "ignore:Observation space for")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"players": 10},
        {"players": 2, "engine": "pybullet", "settings": SMALL | BRIEF},
        {"scenario": "die", "engine": "ideal"},
        {"settings": {"rules.no_match": "lose", "tower.layers": 20}},
    ],
    ids=str,
)
def test_pettingzoos_own_tests(options):
    table = env(**options)
    api_test(table, num_cycles=20)
    table.close()
    seed_test(lambda: env(**options), num_cycles=20)


def test_a_seed_deals_the_tower_of_play_and_later_games_follow_from_it():
    def towers():
        table = env()
        for seed in (5, None, None):
            table.reset(seed=seed)
            yield table.game.tower

    first = list(towers())
    assert first[0] == stacko.play("ideal", seed=5).tower
    assert first == list(towers())
    assert len(set(first)) == 3


def test_an_observation_says_what_the_seat_sees():
    table = started()
    act(table, "probe 1a", "pull 2b", "place a")
    assert table.agent_selection == "seat_3"  # a Skip
    cells, game = split(table.observe("seat_1"))
    assert named(cells[0, 0], CELL_FEATURES) == {
        **dict.fromkeys(["block", "blue", "face_2", "in_reach", "safe", "felt_loose"], 1),
        "felt_freshness": 0.5,
    }
    assert named(cells[3, 0], CELL_FEATURES) == {"block": 1, "red": 1, "face_S": 1}
    assert not cells[1, 1].any()
    assert not cells[4:].any()
    seen = named(game, GAME_FEATURES)
    assert {"to_move_2", "players_3", "heir", "last_red", "fits_GS", "fits_R4"} <= set(seen)
    assert "fits_G1" not in seen
    assert "felt_loose" not in named(split(table.observe("seat_3"))[0][0, 0], CELL_FEATURES)
    assert {action for action in offered(table) if "pull" in action} == {
        *("pull 1b", "pull 1b two-handed")
    }
    assert not table.observe("seat_1")["action_mask"].any()


def test_both_engines_show_an_untouched_tower_of_equal_blocks_alike():
    settings = {"tower.start": TOWER, "blocks.height_sd_mm": 0}
    tables = [env(3, engine, settings=settings) for engine in ("ideal", "pybullet")]
    for table in tables:
        table.reset(seed=0)
    np.testing.assert_equal(*(table.observe("seat_1") for table in tables))
    tables[1].close()


def test_a_foul_is_offered_round_the_table_until_it_is_called():
    table = started(4)
    act(table, "pull 1a two-handed")
    assert table.agent_selection == "seat_2"
    assert offered(table) == {"uno red", "uno yellow", "uno green", "uno blue", "pass"}
    with pytest.raises(IllegalMoveError, match="only call UNO or pass"):
        act(table, "place a")
    act(table, "pass", "uno green")
    assert (table.agent_selection, table.game.state.owed) == ("seat_1", 3)
    assert str(table.game.log[-1].move) == "uno 3 green"


def test_a_foul_that_everyone_lets_pass_costs_nothing():
    table = started()
    act(table, "pull 1a two-handed", "pass", "pass")
    assert (table.agent_selection, table.game.state.owed) == ("seat_1", 1)


def test_the_winner_gains_what_the_toppler_loses():
    table = started()
    act(table, "pull 1a", "place a", "pull 1b")
    rewards = {}
    for agent in table.agent_iter():
        _, rewards[agent], terminated, truncated, info = table.last()
        assert (terminated, truncated, info["ending"]) == (True, False, "collapse")
        table.step(None)
    assert rewards == {"seat_1": 1, "seat_2": -1, "seat_3": 0}
    with pytest.raises(StackoError, match="reset"):
        table.step(0)


@pytest.mark.parametrize("edition", ["blocks", "die"])
def test_the_limit_of_blocks_truncates(edition):
    table = env(settings={"limits.max_blocks": 1, "rules.edition": edition})
    table.reset(seed=0)
    act(table, f"pull {table.game.state.safe_pulls[0]}", "place b")
    observation, *rest = table.last()
    assert rest[:3] == [0, False, True]
    assert table.observation_space("seat_1").contains(observation)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (ACTIONS.index("pull 3a"), IllegalMoveError, "pull 3a.*below the highest complete layer"),
        (ACTIONS.index("place a"), IllegalMoveError, "no block is in hand"),
        (ACTIONS.index("uno red"), IllegalMoveError, "two-handed"),
        (ACTIONS.index("pass"), IllegalMoveError, "only a call"),
        *((bad, InputError, "from 0 to 734") for bad in (735, -1, 1.0, None, "pull 1a", True)),
    ],
)
def test_a_bad_action_is_explained_and_changes_nothing(action, error, message):
    table = started()
    with pytest.raises(error, match=message):
        table.step(action)
    assert (table.game.log, table.agent_selection) == ([], "seat_1")


def test_free_moves_run_out():
    table = started()
    act(table, *["switch"] * 20)
    assert all(action.startswith("pull") for action in offered(table))
    with pytest.raises(IllegalMoveError, match="free_moves"):
        act(table, "switch")


def test_an_illegal_action_can_forfeit_instead():
    table = started(on_illegal="forfeit")
    act(table, "pull 3a")
    assert table.rewards == {"seat_1": -1, "seat_2": 0, "seat_3": 0}
    assert all(table.terminations.values())
    info = table.infos["seat_2"]
    assert (info["ending"], info["winner"], info["toppler"]) == ("forfeit", 0, 1)
    assert "pull 3a" in info["reason"]


@pytest.mark.parametrize("method", ["agent_iter", "last"])
def test_a_forgotten_reset_is_named(method):
    with pytest.raises(StackoError, match="reset"):
        getattr(env(), method)()


def test_the_text_says_who_is_asked_about_a_foul_and_who_forfeits():
    table = started(render_mode="ansi", on_illegal="forfeit")
    act(table, "pull 1a two-handed", "pass")
    assert "seat 3 may call UNO on seat 1" in table.render()
    act(table, "place a")
    assert "game over: seat 3 forfeits" in table.render()
    table.reset(seed=0)
    assert "seat 1 may pull" in table.render()


def test_rendering():
    text = started(render_mode="ansi").render()
    assert all(token in text for token in (*TOWER.split(), "\x1b[", "seat 1 may pull"))
    table = started(render_mode="rgb_array")
    before = table.render()
    act(table, "pull 1a", "place a", "pull 1b")
    assert before.shape == table.render().shape == (640, 480, 3)
    assert (before == (0x22, 0x68, 0xDD)).all(axis=2).any()  # a blue block
    assert (before != table.render()).any()


def test_pettingzoos_render_test():
    render_test(lambda render_mode=None: env(render_mode=render_mode, settings=SMALL))


def test_every_seed_drawn_survives_a_double():
    table = env(2)
    for seed in (None, 1, *[None] * 20):
        table.reset(seed=seed)
        assert int(float(table.game.seed)) == table.game.seed
