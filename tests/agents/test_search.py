"""The search's own state against the referee, and its values against plain recursion."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stacko.agents import search
from stacko.agents.board import HORIZON, LABELS, Boards, cell_of, next_turns, turn_of
from stacko.agents.search import Search, move_values
from stacko.agents.situations import Risk
from stacko.rules import Colour, Move, Position, RuleOptions, State, Tower, parse_tower
from stacko.rules.blocks import BOXED_SET, WILD

RULES = st.builds(
    RuleOptions,
    edition=st.sampled_from(["blocks", "die"]),
    matching=st.sampled_from([True, True, False]),
    no_match=st.sampled_from(["any", "lose"]),
    draw_two=st.sampled_from(["chain", "colour", "any"]),
)


def shuffled(rng, layers):
    blocks = rng.sample([*BOXED_SET, WILD, WILD, WILD], 3 * layers)
    return Tower(tuple(zip(blocks[0::3], blocks[1::3], blocks[2::3], strict=True)))


def up_to_a_pull(state, rng):
    while state.phase in ("roll", "colour"):
        state = state.apply(rng.choice(state.advancing_moves))
    return state


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(2, 15), st.integers(2, 10), RULES, st.integers(0, 12))
def test_the_board_and_the_turns_follow_the_referee(seed, layers, players, rules, join_at):
    rng = random.Random(seed)
    state = up_to_a_pull(State.start(shuffled(rng, layers), players, rules), rng)
    for moved in range(join_at + HORIZON):
        if not state.safe_pulls:
            return
        if moved <= join_at:  # so that a search may start at any point of a turn or a layer
            if state.penalty_colour is None and rng.random() < 0.2:
                caller = state.to_move % players + 1
                state = state.apply("straighten two-handed").apply(Move.uno(caller, Colour.RED))
            boards = Boards(state.tower)
            board, turn = boards.start, turn_of(state)
            if not state.safe_pulls:
                return
        position, slots = rng.choice(state.safe_pulls), state.tower.open_slots
        board, label = boards.moved(board, cell_of(position))
        assert LABELS[label] == state.tower[position]
        state = state.apply(Move.pull(position)).apply(Move.place(1 if 1 in slots else slots[0]))
        state, following = up_to_a_pull(state, rng), turn.next_after[label].turns
        turn = turn_of(state._replace(phase="pull", outcome=None))
        assert turn in following
        assert turn.seat == state.to_move
        safe = sum(1 << cell_of(at) for at in state.safe_pulls)
        assert boards.safe_pulls(board, turn.plane, turn.must_fit) == safe
        toppled = state if state.outcome else state.apply("straighten").apply("fall")
        assert turn.winner_if_toppled == toppled.outcome.winner


def test_the_die_gives_the_pull_to_the_seat_before_once_in_seven():
    # After Reverse (1 in 6) the seat before rolls, so its share p = (1 - p) / 6.
    state = State.start(parse_tower("R1 G2 B3\nY4 R2 G1"), 4, RuleOptions(edition="die"))
    following, chances = next_turns(state)
    by_seat = dict.fromkeys((1, 4), 0.0)
    for turn, chance in zip(following, chances, strict=True):
        by_seat[turn.seat] += chance
    assert by_seat == pytest.approx({1: 6 / 7, 4: 1 / 7})


def plain_value(state, seat):
    """The same model of the game, on the referee's own states."""
    if state.phase == "place":
        slots = state.tower.open_slots
        return plain_value(state.apply(Move.place(1 if 1 in slots else slots[0])), seat)
    moves = state.advancing_moves if state.phase == "colour" else map(Move.pull, state.safe_pulls)
    values = [plain_value(state.apply(move), seat) for move in moves]
    if not values:
        ended = state if state.outcome else state.apply("straighten").apply("fall")
        return float(ended.outcome.winner == seat)
    if state.to_move == seat:
        return max(values)
    value = (1 - search.BEST_REPLY_RATE) * sum(values) / len(values) + search.BEST_REPLY_RATE * min(
        values
    )
    discount = search.DISCOUNT if state.phase == "pull" else 0
    return (1 - discount) * value + discount * state.players**-search.OPEN_GAME_EXPONENT


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(2, 5), RULES.filter(lambda one: one.edition == "blocks"))
def test_a_search_to_the_end_agrees_with_plain_recursion(seed, players, rules):
    state = State.start(shuffled(random.Random(seed), 3 if rules.matching else 2), players, rules)
    expected = {
        move: plain_value(state.apply(move), 1) for move in map(Move.pull, state.safe_pulls)
    }
    assert move_values(state, 10**15) == pytest.approx(expected)


@pytest.mark.parametrize("edition", ["blocks", "die"])
def test_the_budget_bounds_the_positions_visited(edition):
    rng = random.Random(1)
    state = up_to_a_pull(State.start(shuffled(rng, 15), 3, RuleOptions(edition=edition)), rng)
    visited = 0
    for nodes in (1000, 50_000):
        searcher = Search(state, {})
        searcher.move_values(nodes)
        assert visited < searcher.visited <= 1.1 * nodes
        visited = nodes


def test_leaving_an_opponent_a_tight_block_is_worth_more():
    # R1 forces the next player to take R3, and B4 forces B2.
    tower = parse_tower("Y3 Y3 Y3\nB2 Y1 -\nR3 G4 -\nR1 G2 B4")
    state = State.start(tower, 2)
    red, blue = Move.pull(Position(1, 0)), Move.pull(Position(1, 2))
    loose = {at: Risk(0, 0.5, 0) for at in state.safe_pulls}
    plain = move_values(state, 10**6, loose)
    tight_red = move_values(state, 10**6, loose | {Position(2, 0): Risk(1, 0.5, 0)})
    assert tight_red[red] == pytest.approx(0.5 + 0.5 * plain[red])
    assert tight_red[blue] == pytest.approx(plain[blue])
