import os
import subprocess
import sys

import numpy as np
import pytest

import stacko
from stacko.agents.risk import pull_risks
from stacko.agents.strategist import Strategist
from stacko.errors import InputError
from stacko.game import Observation, Offset, Scenario
from stacko.game.observation import Touch
from stacko.physics import Feel
from stacko.rules import Move, Position, State, parse_tower

pytestmark = pytest.mark.usefixtures("round_weights")

IDEAL = stacko.load_scenario("ideal")
LOOSE, TIGHT = Feel(True, 0.03, 1.0, 0.0), Feel(False, 0.15, 0.1, 0.1)


def decide(state, scenario=IDEAL, felt=None, free_moves=20):
    agent = Strategist()
    agent.reset(np.random.default_rng(0))
    touches = tuple((at, Touch(feel, 0, False)) for at, feel in (felt or {}).items())
    decision = agent.act(Observation(state.to_move, state, scenario, 0, free_moves, touches))
    return decision if isinstance(decision, Move) else decision[0]


def test_it_leaves_the_next_player_only_a_fatal_block():
    # After G1 only the lone G4 fits.
    tower = parse_tower("Y3 Y3 Y3\nR2 B3 R2\nG1 Y2 -\n- G4 -\nB2 R3 B2")
    assert str(decide(State.start(tower, 2))) == "pull 3a"


def test_it_names_the_colour_that_has_only_fatal_blocks():
    tower = parse_tower("Y3 Y3 Y3\nR2 G3 Y2\nW Y2 G2\n- B4 -\nG2 R3 R1")
    state = State.start(tower, 3).apply("pull 3a").apply("place b")
    assert str(decide(state)) == "colour blue"


def test_it_plays_a_draw_two_whose_second_block_is_fatal():
    # RD forces R1, and after R1 only the lone B1 fits.
    tower = parse_tower("Y3 Y3 Y3\nG2 Y4 -\nG2 Y4 -\nRD G4 -\nR1 Y2 -\n- B1 -")
    assert str(decide(State.start(tower, 4))) == "pull 3a"


@pytest.mark.parametrize(("layers", "seat"), [(4, 1), (5, 1), (6, 2), (15, 2)])
def test_without_colours_it_wins_the_games_that_zwick_says_can_be_won(layers, seat):
    settings = {"rules.matching": False, "tower.layers": layers}
    players = [Strategist(nodes=50), Strategist(nodes=50)]
    assert stacko.play(IDEAL, seed=0, players=players, settings=settings).winner == seat


def test_it_probes_before_it_pulls_and_takes_the_loose_one_of_two_alike():
    state = State.start(parse_tower("Y3 Y3 Y3\n" + "- Y3 -\n" * 8 + "R1 G2 R1"), 2)
    state = state._replace(pullable=(Position(1, 0), Position(1, 2)))
    assert decide(state, Scenario()).kind == "probe"
    assert decide(state, Scenario(), free_moves=0).kind == "pull"
    for loose, tight in (state.pullable, state.pullable[::-1]):
        assert decide(state, Scenario(), {loose: LOOSE, tight: TIGHT}) == Move.pull(loose)


def test_it_takes_a_tight_block_that_wins_over_a_loose_one_that_does_not():
    state = State.start(parse_tower("Y3 Y3 Y3\nR2 B3 R2\nG1 Y2 -\n- G4 -\nB2 R3 B2"), 2)
    felt = dict.fromkeys(state.safe_pulls, LOOSE) | {Position(3, 0): TIGHT}
    assert str(decide(state, Scenario(), felt)) == "pull 3a"


def test_it_feels_beside_a_tight_centre_block_and_leaves_one_that_bears_alone():
    state = State.start(parse_tower("Y3 Y3 Y3\n" * 3 + "R1 G2 R1\nR1 G2 R1"), 2)
    state = state._replace(pullable=(Position(1, 1), Position(2, 1)))
    felt = dict.fromkeys(state.pullable, TIGHT)
    beside = decide(state, Scenario(), felt)
    assert (beside.kind, beside.position.slot) == ("probe", 0)
    for alone, shared in ((1, 2), (2, 1)):
        sides = {Position(n, s): LOOSE if n == alone else TIGHT for n in (1, 2) for s in (0, 2)}
        assert decide(state, Scenario(), felt | sides) == Move.pull(Position(shared, 1))


def test_a_lean_that_it_can_see_makes_a_pull_fatal():
    state = State.start(parse_tower("R1 R1 R1\nR1 R1 R1"), 2)
    leaning = tuple((Position(2, slot), Offset(y_mm=14)) for slot in range(3))
    risks = pull_risks(Observation(1, state, Scenario(), shifted=leaning))
    assert risks[Position(1, 2)].topple == 1
    assert risks[Position(1, 0)].topple < 1


@pytest.mark.parametrize("players", [2, 3, 10])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"rules.edition": "die"},
        {"rules.edition": "die", "rules.matching": False},
        {"rules.matching": False},
        {"rules.no_match": "lose"},
        {"rules.draw_two": "colour"},
        {"rules.draw_two": "any"},
        {"tower.set": ["W", "RD", "GS", "BR", "W", "Y1"] * 4},
    ],
    ids=str,
)
def test_it_never_passes_over_a_safe_block_under_any_rules(players, settings):
    seats = [Strategist(nodes=100) for _ in range(players)]
    record = stacko.play(
        IDEAL, seed=players, players=seats, settings={"tower.layers": 8} | settings
    )
    assert record.cause == "no_safe_block" or record.ending == "no_match"


def test_it_beats_safe():
    # An equal player would win 26 of 30 about once in 30,000 tries.
    wins = 0
    for seed in range(30):
        players = [Strategist(nodes=300), "safe"][:: -1 if seed % 2 else 1]
        wins += stacko.play(IDEAL, seed=seed, players=players).winner == seed % 2 + 1
    assert wins >= 26


def test_a_game_on_the_physics_repeats_with_the_same_agents(with_loose):
    players = [Strategist(nodes=200), Strategist(nodes=200)]
    settings = with_loose("R1 R2 R3\n" * 3, "1a", "1c", "2a", "2c") | {"limits.max_blocks": 2}
    first, again = (stacko.play(seed=1, players=players, settings=settings) for _ in "12")
    assert first.to_json() == again.to_json()
    assert {"probe", "pull", "place"} <= {entry.move.kind for entry in first.log}


SOME_GAMES = """
import stacko, sys
for seed in map(int, sys.argv[1:]):
    settings = {"rules.edition": ("blocks", "die")[seed % 2], "tower.layers": 6}
    record = stacko.play("ideal", seed=seed, players=["strategist"] * 3, settings=settings)
    print(seed, *(entry.move for entry in record.log))
"""


def test_a_game_repeats_whatever_the_hash_seed_and_the_games_before_it():
    def games(hash_seed, seeds):
        command = [sys.executable, "-c", SOME_GAMES, *seeds]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return sorted(subprocess.check_output(command, env=environment, text=True).splitlines())

    first = games("1", "0123")
    assert len(first) == 4
    assert first == games("2", "3210")


@pytest.mark.parametrize("nodes", [0, 2.5, True, "many"])
def test_a_budget_must_be_a_count(nodes):
    with pytest.raises(InputError, match="nodes"):
        Strategist(nodes=nodes)
