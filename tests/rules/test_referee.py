import pytest

from stacko.errors import IllegalMoveError, InputError
from stacko.rules import Colour, Position, RuleOptions, State, parse_tower
from stacko.rules.blocks import BLOCKS_BY_TOKEN

TOWER = """
R1 G2 B3
Y4 RS G1
B2 GR YD
R3 W  Y1
G4 B1 RD
"""
NUMBERS = "R1 G2 B3\nY4 R2 G1\nB2 G3 Y3\nR3 B4 Y1"


def after(moves, *, tower=TOWER, players=3, **rules):
    state = State.start(parse_tower(tower), players, RuleOptions(**rules))
    for move in filter(None, moves.split(", ")):
        state = state.apply(move)
    return state


def pullable(state):
    return " ".join(map(str, state.pullable))


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("pull 2c, place a, pull 3a", "match the last block placed, Y1.*1b, 2b, 3c, 4a or 4c"),
        ("pull 9a", "no layer 9"),
        ("pull 0a", "no layer 0"),
        ("pull 2c, place a, probe 2c", "2c is empty"),
        ("probe 5a", "highest complete layer"),
        ("place a", "no block is in hand"),
        ("pull 2c, straighten", "empty hand.*must place Y1"),
        ("pull 2b, place a, probe 1a", "colour is named before"),
        ("colour red", "only for a Wild"),
        ("fall", "before anyone has touched"),
        ("switch, fall", "before anyone has touched"),
        ("probe 1a, fall, switch", "over"),
        ("probe 1a, fall, fall", "over"),
        ("pull 2c two-handed, uno 1 red", "only another seat"),
        ("pull 2c two-handed, uno 4 red", "no seat 4"),
        ("pull 2c two-handed, switch, uno 2 red", "straight after"),
        ("pull 2c two-handed, uno 2 red, uno 3 red", "straight after"),
        ("probe 1a two-handed, uno 2 red, probe 1a two-handed, uno 2 red", "at most one penalty"),
        ("pull 4b, place a two-handed, uno 1 red", "only another seat"),
        ("pull 4b, place a two-handed, switch, uno 2 red", "straight after"),
        ("pull 2b, place a two-handed, colour red, uno 2 red", "straight after"),
        ("pull 2c two-handed, uno 2 red, place a two-handed, uno 2 red", "at most one penalty"),
        ("pull 4b, place a two-handed, fall, uno 2 red", "over"),
        ("roll R1", "no die"),
    ],
)
def test_an_illegal_move_names_its_rule(moves, reason):
    legal, _, last = moves.rpartition(", ")
    state = after(legal)
    with pytest.raises(IllegalMoveError, match=reason):
        state.apply(last)


@pytest.mark.parametrize(
    ("top", "slots"),
    [
        ("R1 R1 R1", (0, 1, 2)),
        ("R1 - -", (1,)),
        ("- R1 -", (0, 2)),
        ("- - R1", (1,)),
        ("R1 R1 -", (2,)),
        ("- R1 R1", (0,)),
        ("R1 - R1", (1,)),
    ],
)
def test_a_block_goes_beside_another(top, slots):
    assert parse_tower(top).open_slots == slots


def test_safe_pulls_are_those_that_leave_one_of_zwicks_five_layers():
    carrying = {"abc", "ab-", "-bc", "a-c", "-b-"}
    for pattern in (*carrying, "a--", "--c"):
        tower = parse_tower(" ".join("-" if slot == "-" else "R1" for slot in pattern))
        for position, _ in tower.items():
            left = pattern[: position.slot] + "-" + pattern[position.slot + 1 :]
            assert tower.is_safe(position) == (left in carrying)


def test_penalty_blocks_come_before_the_normal_pull():
    fined = "probe 1a two-handed, uno 2 blue"
    assert (after(fined).owed, pullable(after(fined))) == (3, "1b 2b 3a")
    paid = after(f"{fined}, pull 1b, place a, pull 3a, place b")
    assert (paid.to_move, paid.owed, pullable(paid)) == (1, 1, "2b")  # after B2, only the Wild


def test_a_penalty_keeps_the_callers_colour_after_a_wild():
    state = after("pull 2c two-handed, uno 2 blue, place a, pull 2b, place b, colour green")
    assert (state.owed, pullable(state)) == (1, "1b 3a")


@pytest.mark.parametrize(
    ("pull", "uncalled"), [("4b", (3, 1, 1)), ("3b", (3, -1, 1)), ("3c", (2, 1, 2))]
)
def test_a_call_on_a_placing_stops_a_skip_a_reverse_and_a_draw_two(pull, uncalled):
    fouled = after(f"pull {pull}, place a two-handed")
    assert (fouled.to_move, fouled.direction, fouled.owed) == uncalled
    assert (fouled.offender, fouled.callers) == (1, (2, 3))
    called = fouled.apply("uno 3 blue")
    assert (called.to_move, called.direction, called.owed) == (1, 1, 2)


def test_a_call_on_placing_a_wild_comes_before_its_colour():
    called = after("pull 2b, place a two-handed, uno 2 blue")
    assert (called.phase, called.to_move) == ("colour", 1)
    assert pullable(called.apply("colour green")) == "1b 3a"


def test_the_last_placing_of_a_fined_turn_cannot_be_called():
    fined = "pull 2c two-handed, uno 2 blue, place a, pull 1b, place b, pull 3a"
    state = after(f"{fined}, place c two-handed")
    assert (state.to_move, state.foul, state.callers) == (2, False, ())


def test_a_call_on_a_placing_comes_before_the_next_roll():
    fouled = "roll R1, pull 1a, place a two-handed"
    called = after(f"{fouled}, uno 2 green", tower=NUMBERS, edition="die")
    assert (called.phase, called.to_move, called.owed, pullable(called)) == ("pull", 1, 2, "2b 3c")
    with pytest.raises(IllegalMoveError, match="straight after"):
        after(f"{fouled}, roll reverse, uno 2 green", tower=NUMBERS, edition="die")


def test_the_next_turn_can_be_fined_again():
    paid = "pull 2c two-handed, uno 2 blue, place a, pull 1b, place b, pull 3a, place c"
    assert after(f"{paid}, straighten two-handed, uno 1 red").owed == 3


def test_a_penalty_that_nothing_fits_is_free_and_never_loses():
    state = after("straighten two-handed, uno 2 blue", tower="R1 R1 R1\nG1 - G2", no_match="lose")
    assert pullable(state) == "1a 1c"


def test_a_wild_in_the_middle_of_a_turn_is_named_and_binds():
    waiting = after("pull 3c, place a, pull 2b, place b")
    assert (waiting.to_move, waiting.owed, waiting.phase) == (2, 1, "colour")
    assert pullable(waiting.apply("colour blue")) == "1b 3a"


def test_without_matching_a_wild_names_nothing_and_a_penalty_is_free():
    assert after("pull 2b, place a", matching=False).to_move == 2
    assert len(after("probe 1a two-handed, uno 2 red", matching=False).pullable) == 12


def test_a_fall_is_charged_to_the_last_toucher_after_the_turn_has_passed():
    assert after("pull 2c, place a, pull 1b, place b, switch, fall").outcome[:2] == (1, 2)


def test_the_winner_is_another_player_after_a_turn_of_two_blocks():
    moves = "pull 3c, place a, pull 4a, place b, pull 1a, place c, fall"
    assert after(moves).outcome[:2] == (1, 2)


def test_a_placing_that_topples_comes_before_the_lack_of_a_match():
    lost = after("pull 1b, place b", tower="R2 R3 R4\nG2 R1 B3", no_match="lose")
    assert lost.outcome == (1, 2, "no_match")
    assert lost.apply("fall").outcome == (None, 1, "collapse")
    with pytest.raises(IllegalMoveError):
        lost.apply("switch")


def test_nothing_is_in_reach_without_a_complete_layer():
    assert after("", tower="R1 G2 -\n- B3 -", no_match="lose").pullable == ()


def test_a_game_can_be_joined_half_way():
    tower = parse_tower(TOWER)
    state = State.start(tower, 2, last_block=BLOCKS_BY_TOKEN["W"], named_colour=Colour.BLUE)
    assert state.pullable == (Position(1, 1), Position(2, 1), Position(3, 0))
    with pytest.raises(InputError, match="named colour"):
        State.start(tower, 2, last_block=BLOCKS_BY_TOKEN["W"])


def with_die(moves, **options):
    return after(moves, **{"tower": NUMBERS, "edition": "die", **options})


def test_a_die_turn_starts_with_one_roll():
    for moves in ("pull 1a", "probe 1a", "roll R1, roll R1"):
        with pytest.raises(IllegalMoveError, match="roll"):
            with_die(moves)


def test_the_die_asks_for_its_colour_or_number_whatever_was_placed():
    assert pullable(with_die("roll R1")) == "1a 1c 3b 3c"
    assert pullable(with_die("roll R1, pull 1a, place a, roll B2")) == "1b 2a 3b"


def test_the_dies_draw_two_takes_any_two_blocks():
    state = with_die("roll draw-two, pull 1b, place a")
    assert (state.to_move, state.owed, len(state.pullable)) == (1, 1, 8)


@pytest.mark.parametrize("players", [2, 4])
def test_the_dies_reverse_passes_the_turn_back(players):
    state = with_die("roll reverse", players=players)
    assert (state.to_move, state.phase, state.direction) == (players, "roll", -1)


def test_action_blocks_do_nothing_in_the_die_edition():
    assert with_die("roll R1, pull 4b, place a", tower=TOWER).to_move == 2
