import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from stacko.errors import IllegalMoveError
from stacko.rules import Colour, Move, Position, RuleOptions, State, Tower
from stacko.rules.blocks import BOXED_SET
from stacko.rules.moves import COLOUR_MOVES, FALL, ROLLS, STRAIGHTEN, SWITCH

OPTIONS = st.builds(
    RuleOptions,
    edition=st.sampled_from(["blocks", "blocks", "die"]),
    matching=st.sampled_from([True, True, False]),
    no_match=st.sampled_from(["any", "lose"]),
    draw_two=st.sampled_from(["chain", "colour", "any"]),
)
GAMES = given(st.integers(0, 2**32), st.integers(2, 10), OPTIONS)


def random_game(seed, players, rules, length=80):
    """Each state and the move made in it, with fouls, calls and free moves among them."""
    rng = random.Random(seed)
    blocks = rng.sample(BOXED_SET, 3 * rng.randint(3, 15))
    layers = zip(blocks[::3], blocks[1::3], blocks[2::3], strict=True)
    state = State.start(Tower(tuple(layers)), players, rules)
    for _ in range(length):
        if not state.advancing_moves:
            return
        calls = [Move.uno(seat, colour) for seat in state.callers for colour in Colour]
        move = rng.choice(rng.choice([state.advancing_moves, calls or state.legal_moves()]))
        yield state, move
        state = state.apply(move)


def all_blocks(state):
    return Counter(filter(None, [state.in_hand, *(block for _, block in state.tower.items())]))


@GAMES
@settings(max_examples=60)
def test_no_block_is_made_or_lost_and_a_turn_ends_only_when_paid(seed, players, rules):
    for before, move in random_game(seed, players, rules):
        after = before.apply(move)
        assert all_blocks(after) == all_blocks(before)
        assert 1 <= after.to_move <= players
        assert 0 <= after.owed <= 4
        if move.kind == "uno" and before.before_placing:
            assert after.to_move == before.offender
            assert after.owed == before.before_placing.owed + 2 - 1
        elif after.to_move != before.to_move:
            assert before.owed == (move.kind == "place")
        elif move.kind != "roll":
            assert after.owed - before.owed == {"place": -1, "uno": 2}.get(move.kind, 0)


@GAMES
@settings(max_examples=60)
def test_pulls_match_the_last_block_whenever_one_can(seed, players, rules):
    rules = RuleOptions(no_match=rules.no_match)
    last = named = None
    for state, move in random_game(seed, players, rules):
        if state.phase == "pull" and not state.penalty_left:
            complete = max(n for n, layer in enumerate(state.tower.layers, 1) if all(layer))
            reach = {at: block for at, block in state.tower.items() if at.layer < complete}
            fits = [
                at
                for at, block in reach.items()
                if last is None
                or block.face in ("W", last.face)
                or block.colour == (last.colour or named)
            ]
            assert list(state.pullable) == (fits or list(reach))
            assert fits or rules.no_match == "any"
        last = state.in_hand if move.kind == "place" else last
        named = move.colour if move.kind == "colour" else named


@GAMES
@settings(max_examples=15)
def test_the_moves_on_offer_are_exactly_those_that_are_accepted(seed, players, rules):
    for state, _ in random_game(seed, players, rules, length=20):
        cells = [Position(n, slot) for n in range(state.tower.height + 2) for slot in range(3)]
        touches = [*map(Move.pull, cells), *map(Move.probe, cells), STRAIGHTEN]
        touches += map(Move.place, range(3))
        candidates = [
            *touches,
            *(move._replace(two_handed=True) for move in touches),
            *(Move.uno(seat, colour) for seat in range(players + 2) for colour in Colour),
            *COLOUR_MOVES,
            *ROLLS,
            SWITCH,
        ]
        offered = {move for seat in range(1, players + 1) for move in state.legal_moves(seat)}
        assert {move for move in candidates if accepts(state, move)} == offered


@GAMES
@settings(max_examples=25)
def test_a_two_handed_placing_is_a_plain_one_unless_it_is_called(seed, players, rules):
    for state, move in random_game(seed, players, rules, length=40):
        if move.kind == "place":
            plain, foul = (Move.place(move.slot, two_handed=both) for both in (False, True))
            fouled = state.apply(foul)
            assert fouled._replace(last_move=plain, before_placing=None) == state.apply(plain)
            others = {*range(1, players + 1)} - {state.to_move}
            assert set(fouled.callers) == (set() if state.penalty_colour else others)
            for call in (Move.uno(seat, Colour.BLUE) for seat in fouled.callers):
                # Had the pull been the foul, the same call would have come just before the placing.
                early = state._replace(last_move=Move.pull(Position(1, 0), two_handed=True))
                assert fouled.apply(call) == early.apply(call).apply(plain)._replace(last_move=call)


def accepts(state, move):
    try:
        state.check(move)
    except IllegalMoveError:
        return False
    return True


@GAMES
@settings(max_examples=40)
def test_a_fall_at_any_moment_goes_to_the_last_other_placer(seed, players, rules):
    placers, toucher = [], None
    for state, move in random_game(seed, players, rules):
        if toucher:
            winner = next((seat for seat in reversed(placers) if seat != toucher), None)
            assert state.apply(FALL).outcome == (winner, toucher, "collapse")
        if move.kind in ("pull", "probe", "place", "straighten"):
            toucher = state.to_move
        if move.kind == "place":
            placers.append(state.to_move)


@GAMES
@settings(max_examples=20)
def test_notation_round_trips(seed, players, rules):
    for _, move in random_game(seed, players, rules):
        assert Move.parse(str(move)) == move
        assert Move.parse(f" {move} ".upper().replace(" ", "  ").replace("OUR", "OR")) == move
