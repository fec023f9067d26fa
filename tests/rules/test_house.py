"""The referee under house rules. Expected values are worked out from each rule."""

import copy
import pickle
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stacko.agents.search import move_values
from stacko.errors import IllegalMoveError, InputError, RulesError
from stacko.rules import (
    HouseRules,
    Move,
    NextTurn,
    Position,
    RuleOptions,
    State,
    Tower,
    parse_tower,
)
from stacko.rules.blocks import BOXED_SET

TOWER = parse_tower("R1 G2 B3\nY4 RS G1\nB2 GR YD\nR3 W Y1\nG4 B1 RD")
OPTIONS = st.fixed_dictionaries(
    {
        "edition": st.sampled_from(["blocks", "blocks", "die"]),
        "matching": st.sampled_from([True, True, False]),
        "no_match": st.sampled_from(["any", "lose"]),
        "draw_two": st.sampled_from(["chain", "colour", "any"]),
    }
)
GAMES = given(st.integers(0, 2**32), st.integers(2, 10), OPTIONS)


def rules_with(**methods):
    """A class whose methods are these functions of the state and the choice."""
    return type("Mine", (HouseRules,), {name: staticmethod(f) for name, f in methods.items()})


def after(rules, moves="", **options):
    state = State.start(TOWER, 3, RuleOptions(house=rules, **options))
    for move in filter(None, moves.split(", ")):
        state = state.apply(move)
    return state


def texts(items):
    return " ".join(map(str, items))


def shuffled(rng, most_layers=8):
    blocks = rng.sample(BOXED_SET, 3 * rng.randint(3, most_layers))
    return Tower(tuple(zip(blocks[::3], blocks[1::3], blocks[2::3], strict=True)))


def some_move(state, rng):
    calls = state.legal_moves(state.to_move % state.players + 1)
    return rng.choice(rng.choice([state.advancing_moves, calls or state.legal_moves()]))


class AsUsual(HouseRules):
    def in_reach(self, state, position):
        return super().in_reach(state, position)

    def fits(self, state, block):
        return super().fits(state, block)

    def may_place(self, state, slot):
        return super().may_place(state, slot)

    def next_turn(self, state):
        return super().next_turn(state)


@GAMES
@settings(max_examples=60)
def test_super_gives_the_standard_game(seed, players, options):
    rng = random.Random(seed)
    usual = State.start(shuffled(rng), players, options)
    ours = State.start(usual.tower, players, options | {"house": AsUsual})
    for _ in range(60):
        assert ours._replace(rules=usual.rules, before_placing=usual.before_placing) == usual
        assert ours.callers == usual.callers
        assert ours.legal_moves() == usual.legal_moves()
        if not usual.advancing_moves:
            break
        move = some_move(usual, rng)
        usual, ours = usual.apply(move), ours.apply(move)


@GAMES
@settings(max_examples=25)
def test_the_search_through_the_referee_gives_the_quick_ones_values(seed, players, options):
    rng = random.Random(seed)
    usual = State.start(shuffled(rng, 5), players, options)
    ours = State.start(usual.tower, players, options | {"house": AsUsual})
    # The die's faces share the budget in another way, so only the first turns can be compared.
    nodes = 1 if options["edition"] == "die" else 150
    for _ in range(6):
        if usual.phase != "roll":
            assert move_values(ours, nodes) == pytest.approx(move_values(usual, nodes))
        moves = [*map(Move.pull, usual.safe_pulls)] or usual.advancing_moves
        if not moves or (usual.phase == "pull" and not usual.safe_pulls):
            break
        move = rng.choice(moves)
        usual, ours = usual.apply(move), ours.apply(move)


@GAMES
@settings(max_examples=25)
def test_under_arbitrary_rules_the_moves_on_offer_are_those_they_allow(seed, players, options):
    rng = random.Random(seed)
    cells = [Position(layer, slot) for layer in range(1, 30) for slot in range(3)]
    reach, labels = set(rng.sample(cells, 60)), set(rng.sample(BOXED_SET, 12))
    rules = rules_with(
        in_reach=lambda state, at: at in reach,
        fits=lambda state, block: block in labels,
        may_place=lambda state, slot: slot == state.tower.free_slots[-1],
    )
    state = State.start(shuffled(rng), players, options | {"house": rules, "no_match": "any"})
    for _ in range(25):
        near = {at: block for at, block in state.tower.items() if at in reach}
        expected = set()
        if state.phase == "pull":
            pulls = [at for at, block in near.items() if block in labels] or near
            expected = {*map(Move.pull, pulls), *map(Move.probe, near)}
        elif state.phase == "place":
            top = state.tower.layers[-1]
            expected = {Move.place(max(s for s in range(3) if all(top) or not top[s]))}
        tried = {*map(Move.pull, cells[:33]), *map(Move.probe, cells[:33])}
        tried |= {*map(Move.place, range(3)), *expected}
        assert {move for move in tried if accepts(state, move)} == expected
        assert tried & set(state.legal_moves()) == expected
        if not state.advancing_moves:
            break
        state = state.apply(some_move(state, rng))


def accepts(state, move):
    try:
        state.check(move)
    except IllegalMoveError:
        return False
    return True


@pytest.mark.parametrize(
    ("name", "moves", "refusal"),
    [
        ("NoBlue", "pull 1b", "B1 does not fit under the house rules NoBlue (Blue blocks stay"),
        ("ThreeDown", "pull 3a", "3a is out of reach under the house rules ThreeDown; seat 1 may"),
        ("ThreeDown", "probe 3a", "3a is out of reach"),
        ("FromTheRight", "pull 1a, place b", "FromTheRight; seat 1 must place G4 in slot c"),
        ("FromTheRight", "pull 1a, place c, pull 4c, place c", "that slot is taken"),
    ],
)
def test_a_refusal_names_the_house_rule(family, name, moves, refusal):
    with pytest.raises(IllegalMoveError, match=re.escape(refusal)):
        after(family(name), moves)


def test_rules_can_allow_more_than_the_standard_ones(family):
    state = after(family("Loose"), "pull 5a, place a")  # R1 goes back, and a 1 goes again
    assert (state.tower, state.to_move) == (TOWER, 1)
    assert Position(5, 0) in state.safe_pulls
    state = after(family("Loose"), "pull 1a, place a, pull 4c, place c")
    assert str(state.tower).startswith("G4 -  G1")


def test_a_turn_owes_what_the_last_block_says(family):
    state = after(family("FoursOweThree"), "pull 1a, place b")
    assert (state.to_move, state.owed, state.turn_pulls) == (2, 3, 3)
    state = state.apply("pull 4c").apply("place a")
    assert (state.to_move, state.owed, state.turn_pulls) == (2, 2, 3)


def test_with_nothing_that_fits_the_option_decides():
    nothing = rules_with(fits=lambda state, block: False)
    assert len(after(nothing).pullable) == 12
    assert after(nothing, no_match="lose").outcome == (None, 1, "no_match")


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"fits": lambda state, block: 1 / 0}, r"ZeroDivisionError in fits: .*test_house.py, line"),
        ({"fits": lambda block: True}, "TypeError in fits"),
        ({"fits": lambda state, block: None}, "returned None from fits for G4"),
        ({"fits": lambda state, block: "no"}, "returned 'no' from fits for G4, not True or False"),
        ({"fits": lambda state, block: block.colour}, "returned <Colour.GREEN.* from fits"),
        ({"fits": lambda state, block: state.fits}, "returned <bound method .* from fits"),
        ({"fits": lambda state, block: np.array([True])}, r"returned array\(.* from fits"),
        ({"in_reach": lambda state, at: at.layer % 2}, "returned 1 from in_reach for 1a"),
        ({"may_place": lambda state, slot: [slot]}, r"returned \[0\] from may_place"),
        ({"next_turn": lambda state: NextTurn(2, True)}, "a NextTurn of whole numbers"),
        ({"fits": lambda state, block: state.last_move is None}, "cannot read state.last_move"),
        ({"fits": lambda state, block: not state.foul}, "cannot read .*state.foul"),
        ({"next_turn": lambda state: NextTurn(state.last_toucher or 1, 1)}, "read state.last_touc"),
        ({"in_reach": lambda state, at: at not in state.safe_pulls}, "cannot read .*safe_pulls"),
        ({"in_reach": lambda state, at: at in state.reachable}, "RecursionError in in_reach"),
        ({"may_place": lambda state, slot: False}, "leave seat 1 nowhere to place G4"),
        ({"next_turn": lambda state: 2}, "returned 2 from next_turn; it must be a NextTurn"),
        ({"next_turn": lambda state: NextTurn(4, 1)}, "seat must be from 1 to 3"),
        ({"next_turn": lambda state: NextTurn(2, 0)}, "direction must be 1 or -1"),
        ({"next_turn": lambda state: NextTurn(2, 1, 0)}, "pulls must be at least 1"),
    ],
)
def test_a_faulty_class_is_named_with_its_fault(methods, message):
    with pytest.raises(RulesError, match=f"^the house rules [^ ]+:Mine .*{message}"):
        after(rules_with(**methods), "pull 1a, place b")


def test_a_rule_may_answer_with_numpy_print_the_position_and_look_ahead():
    def in_reach(state, at):
        assert isinstance(state, State) and "seat 1 of 3" in repr(state)
        return np.int64(at.layer) == 2

    def next_turn(state):
        return NextTurn(state.after(Move("switch")).to_move + 2, 1)

    assert set(map(str, after(rules_with(in_reach=in_reach), "").pullable)) == {"2a", "2b", "2c"}
    assert after(rules_with(next_turn=next_turn), "pull 1a, place b").to_move == 3


def test_a_placing_can_be_called_though_house_rules_give_the_offender_the_next_turn():
    again = rules_with(next_turn=lambda state: NextTurn(state.to_move, -1, 3))
    fouled = after(again, "pull 1a, place b two-handed")
    assert (fouled.to_move, fouled.owed, fouled.callers) == (1, 3, (2, 3))
    called = fouled.apply("uno 2 red")
    assert (called.direction, called.owed, called.penalty_left) == (1, 2, 2)


def test_the_die_says_what_is_owed(family):
    with pytest.raises(RulesError, match="pulls must be 1"):
        after(family("FoursOweThree"), "roll G3, pull 1a, place b", edition="die")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (rules_with(fit=lambda state, block: True), "did you mean fits?"),
        (rules_with(allows=lambda state, block: True), "the rules are in_reach, fits"),
        (AsUsual(), "give the class AsUsual itself"),
        (dict, "dict is not a subclass"),
        ("my rules", "house rules are module:Class"),
        (type("Needy", (HouseRules,), {"__init__": lambda self, depth: None}), "could not be cre"),
    ],
)
def test_what_is_no_use_as_rules_is_refused(rules, message):
    with pytest.raises(InputError, match=re.escape(message)):
        State.start(TOWER, 3, {"house": rules})


def test_a_name_alone_is_never_imported():
    with pytest.raises(InputError, match="needs the house rules no_such_module:Rules"):
        State.start(TOWER, 3, {"house": "no_such_module:Rules"})


def test_a_subclass_of_state_is_sent_to_house_rules():
    with pytest.raises(TypeError, match="HouseRules"):
        type("Mine", (State,), {})


def test_a_copy_of_a_state_keeps_its_rules(family):
    state = after(family("NoBlue"), "pull 2c")
    for twin in (copy.deepcopy(state), pickle.loads(pickle.dumps(state))):
        assert texts(twin.apply("place b").pullable) == "2b 3c 4a 4c"  # not B1
