"""A case that is cut from a record must end as the whole record does at that move."""

import json
import random

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import stacko
from stacko import cards
from stacko.cases import case_from_record, judge_case
from stacko.rules import State

quick = settings(
    max_examples=20,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
OPTIONS = st.fixed_dictionaries(
    {
        "edition": st.sampled_from(["blocks", "blocks", "die"]),
        "matching": st.sampled_from([True, True, False]),
        "draw_two": st.sampled_from(["chain", "colour", "any"]),
    }
)


def assert_same_end(record, move, folder):
    (folder / "case.toml").write_text(case_from_record(record, move))
    (folder / "whole.json").write_text(
        json.dumps(record.to_dict() | {"moves": record.moves[:move]})
    )
    case, whole = judge_case(folder / "case.toml"), judge_case(folder / "whole.json")
    assert case.passed, str(case)
    assert case.facts == {key: value for key, value in whole.facts.items() if key != "scores"}
    assert case.moves == whole.moves[-len(case.moves) :]
    return case


@given(st.integers(0, 2**32), st.integers(2, 6), OPTIONS)
@quick
def test_any_move_of_a_tower_game(tmp_path, seed, players, options):
    rng = random.Random(seed)
    scenario = stacko.load_scenario("ideal", {"players": players, "rules": options})
    game, made = stacko.Game(scenario, seed), 0
    while not game.over and (made := made + 1) < 40:  # with fouls, calls and free moves
        state = game.state
        safe = [f"pull {at}" for at in state.safe_pulls] or state.advancing_moves
        other = state.legal_moves(state.to_move % players + 1) or game.legal_moves
        game.step(rng.choice(rng.choice([safe, safe, [m for m in other if m.kind != "pull"]])))
    record = game.record()
    for move in {len(record.moves), *rng.choices(range(1, len(record.moves) + 1), k=4)}:
        case = assert_same_end(record, move, tmp_path)
        state, seats = State.start(record.tower, players, scenario.rules), []
        for text in record.moves[:move]:
            seats.append(state.offender if text.startswith("uno") else state.to_move)
            state = state.apply(text)
        assert len(set(seats[-len(case.moves) :])) == 1  # it is one turn long


@given(st.integers(0, 2**32), st.integers(2, 10), st.booleans())
@quick
def test_any_move_of_a_card_game(tmp_path, seed, players, seven_zero):
    options = {"rules.seven_zero": seven_zero, "forget_uno": 0.5}
    record = cards.play(seed=seed, players=["random"] * players, settings=options)
    moves = range(1, len(record.moves) + 1)
    for move in {moves[-1], *random.Random(seed).choices(moves, k=2)}:
        assert len(assert_same_end(record, move, tmp_path).moves) < 12


def test_the_move_that_refills_the_pile(tmp_path):
    records = (cards.play(seed=seed, players=["random"] * 10) for seed in range(20))
    record = next(record for record in records if record.rounds[0].refills)
    game, sizes = cards.CardGame(record.scenario, record.seed), []
    for text in record.moves:
        sizes.append(len(game.round.piles.draw))
        game.step(text)
    assert_same_end(record, next(n for n in range(1, 9999) if sizes[n] > sizes[n - 1]), tmp_path)
