import json
import subprocess
import sys
from statistics import fmean, stdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stacko
from stacko import Game, Position, Technique, load_record, load_scenario
from stacko.cases import judge_case
from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game.record import record_from_dict
from stacko.physics.engine import Effect, Feel
from stacko.physics.ideal import IdealEngine

TOWER = "R1 G2 B3\nY4 R2 G1\nB2 G3 -\nR3 B4 Y1"
TIGHT = Feel(loose=False, resistance_n=1.0, moved_mm=1.0, followed_mm=1.0)


def small_game(**more):
    return Game(load_scenario("ideal", {"tower.start": TOWER, **more}), seed=1)


@pytest.fixture
def tight_blocks(monkeypatch):
    """Any pull that may be given up, is."""
    forced = IdealEngine.pull

    def pull(engine, position, technique, two_handed):
        if technique.give_up_mm is None:
            return forced(engine, position, technique, two_handed)
        return Effect(gave_up=True, feel=TIGHT)

    monkeypatch.setattr(IdealEngine, "pull", pull)


@pytest.mark.parametrize(("matching", "mean"), [(True, 40.84), (False, 50.31)])
def test_safe_games_last_as_long_as_the_known_values(matching, mean):
    scenario = load_scenario("ideal", {"rules.matching": matching})
    lengths = [stacko.play(scenario, seed=seed).blocks_moved for seed in range(600)]
    assert abs(fmean(lengths) - mean) < 3 * stdev(lengths) / len(lengths) ** 0.5
    assert matching or 20 <= min(lengths) <= max(lengths) <= 80


@given(
    seed=st.integers(0, 2**63 - 1),
    players=st.lists(st.sampled_from(["random", "safe", "careful"]), min_size=2, max_size=10),
    layers=st.integers(2, 8),
    edition=st.sampled_from(["blocks", "die"]),
    matching=st.booleans(),
    no_match=st.sampled_from(["any", "lose"]),
    draw_two=st.sampled_from(["chain", "colour", "any"]),
)
@settings(max_examples=60)
def test_any_game_is_legal_repeats_and_replays(
    tmp_path_factory, replayed, seed, players, layers, edition, matching, no_match, draw_two
):
    rules = {"edition": edition, "matching": matching, "no_match": no_match, "draw_two": draw_two}
    scenario = load_scenario("ideal", {"players": players, "tower.layers": layers, "rules": rules})
    record, path = stacko.play(scenario, seed=seed), tmp_path_factory.getbasetemp() / "game.json"
    path.write_text(record.to_json())
    verdict = {"legal": True, "winner": record.winner, "toppler": record.toppler}
    assert judge_case(path).verdict == verdict
    assert (record.ending == "collapse") == (record.moves[-1] == "fall")
    assert record.blocks_moved == sum(move.startswith("place") for move in record.moves)
    assert record == stacko.play(scenario, seed=seed) == replayed(load_record(path))


def test_plain_jenga():
    record = stacko.play("ideal", seed=0, settings={"tower.layers": 18, "rules.matching": False})
    assert {move.split()[0] for move in record.moves} == {"pull", "place", "fall"}
    assert (record.tower.height, record.cause) == (18, "no_safe_block")


def test_a_refused_move_changes_nothing():
    game = small_game()
    before = game.record()
    for move, error in [("pull 4a", IllegalMoveError), ("jump", InputError), (3, InputError)]:
        with pytest.raises(error):
            game.step(move)
    assert game.record() == before
    game.step("probe 1a")
    with pytest.raises(IllegalMoveError, match="tower itself"):
        game.step("fall")


def test_a_pull_that_is_given_up_is_a_probe_until_pulls_are_forced(tight_blocks, replayed):
    game, gently = small_game(**{"limits.free_moves": 2}), Technique(give_up_mm=1)
    assert game.step("pull 1a two-handed", gently).gave_up
    assert game.observation().felt == {Position(1, 0): (TIGHT, 0, True)}
    assert game.observation(2).felt == {}
    assert len(game.observation(2).legal_moves) == 4
    game.step("switch")
    assert {move.kind for move in game.legal_moves} == {"pull"}
    with pytest.raises(IllegalMoveError, match="free_moves"):
        game.step("straighten")
    game.step("pull 1a", gently)
    record = game.record()
    assert record.moves == ["probe 1a two-handed", "switch", "pull 1a"]
    assert "switch" in map(str, game.legal_moves)
    assert replayed(record_from_dict(json.loads(record.to_json()))) == record


def test_a_feel_ages_and_goes_with_its_block():
    game = small_game()
    for move in ("probe 1a", "probe 1c", "pull 1a", "place b"):
        game.step(move)
    assert {str(at): felt.age for at, felt in game.observation(1).felt.items()} == {"1c": 1}


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        (["pull 1a"], "dragged"),
        (["probe 1a"], "probe"),
        (["straighten"], "straighten"),
        (["pull 1a", "place a"], "placement"),
    ],
)
def test_a_clumsy_hand_is_named_as_the_cause(monkeypatch, moves, cause):
    monkeypatch.setattr(IdealEngine, moves[-1].split()[0], lambda *_: Effect(fell=True))
    game = small_game()
    for move in moves:
        game.step(move)
    assert (game.record().cause, game.record().moves) == (cause, [*moves, "fall"])


def test_passing_over_a_safe_block_is_named_as_the_cause():
    game = small_game()
    game.step("pull 2b")
    record = game.record()
    assert (record.cause, record.failed_layer, record.winner) == ("safe_passed_over", 2, None)
    assert game.legal_moves == ()


def test_games_that_end_without_a_fall():
    stuck = stacko.play("ideal", settings={"tower.start": "R1 G2 B3"})
    cut = stacko.play("ideal", seed=1, settings={"limits.max_blocks": 3})
    assert [(game.ending, game.blocks_moved, game.winner) for game in (stuck, cut)] == [
        ("no_reach", 0, None),
        ("limit", 3, None),
    ]


def test_a_closed_game_keeps_its_record_and_takes_no_move():
    with small_game() as game:
        game.step("pull 1a")
    assert game.record().ending == "unfinished"
    with pytest.raises(StackoError, match="closed"):
        game.step("place a")


def test_help_and_an_ideal_game_load_no_heavy_library():
    script = (
        "import sys, stacko, stacko.cli.app as app; app.build_app(); stacko.play('ideal', seed=1);"
        "print(*{'pybullet', 'scipy', 'matplotlib', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_every_public_name_resolves():
    assert [name for name in stacko.__all__ if not hasattr(stacko, name)] == []
