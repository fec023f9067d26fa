"""One test for each rule and ruling of a round, and for the ways in which they meet."""

import copy

import pytest

from stacko.cards import CardMove, CardRules
from stacko.cards.deck import Piles, parse_cards
from stacko.cards.round import Round
from stacko.errors import IllegalMoveError

PILE = "G1 G2 G4 G5 G6 G7 G8 G9 " * 2


def after(hands, moves="", *, discard="R1", draw=PILE, **rules):
    """Hands are set apart by `|` and moves by commas. A refill puts the oldest discard on top."""
    piles = Piles(parse_cards(discard), parse_cards(draw), list)
    played = Round([parse_cards(hand) for hand in hands.split("|")], piles, CardRules(**rules))
    for move in filter(None, moves.split(",")):
        played.step(CardMove.parse(move))
    return played


def state(played):
    """The seat to move, and the sizes of the hands."""
    return played.to_move, [len(hand) for hand in played.hands]


def refused(played, move, why):
    def everything():
        return [played.observe(seat + 1) for seat in range(len(played.hands))], played.piles.draw

    before = copy.deepcopy(everything())
    with pytest.raises(IllegalMoveError, match=why):
        played.step(CardMove.parse(move))
    assert everything() == before


def offered(played):
    return [str(move) for move in played.legal_moves()]


class TestATurn:
    @pytest.mark.parametrize(
        ("top", "move", "colour"),
        [
            ("R1", "play R5", "red"),
            ("Y5", "play R5", "red"),
            ("YD", "play BD", "blue"),
            ("Y9", "play W green", "green"),
            ("Y9", "play W yellow", "yellow"),
        ],
    )
    def test_a_card_fits_by_colour_or_face_or_as_a_wild(self, top, move, colour):
        assert after("R5 BD W|B1", move, discard=top).colour == colour

    def test_a_card_must_fit_and_be_held(self):
        refused(after("B5 RS|R2"), "play B5", "does not fit")
        refused(after("B5 RS|R2"), "play R2", "does not hold")

    def test_a_reverse_is_not_red_and_a_wild_four_is_not_a_four(self):
        refused(after("BR B3|R2"), "play BR", "does not fit")
        played = after("W4 B3 B5|Y1|G4 G3", "play W4 blue,accept")
        refused(played, "play G4", "does not fit")

    def test_after_a_wild_only_the_named_colour_counts(self):
        played = after("W B3 B4|R1 B9 W", "play W blue")
        refused(played, "play R1", "play a blue card or a Wild")
        assert offered(played)[:2] == ["play B9", "play W red"]

    def test_a_player_may_draw_while_holding_a_card_that_fits(self):
        assert state(after("R5 R6|B1", "draw")) == (1, [3, 1])

    def test_a_drawn_card_that_fits_may_be_played_or_kept(self):
        assert offered(after("R5 R6|B1", "draw")) == ["play G1", "pass"]
        assert state(after("R5 R6|B1", "draw,pass")) == (2, [3, 1])

    def test_a_drawn_card_that_does_not_fit_still_needs_a_pass(self):
        played = after("R5 R6|B1", "draw", draw="B9")
        assert (played.to_move, offered(played)) == (1, ["pass"])
        refused(played, "play B9", "does not fit")
        refused(played, "play R5", "only the drawn card")
        refused(played, "draw", "has drawn")

    def test_a_drawn_action_card_has_its_effect(self):
        assert state(after("B5 B6|B1|B2", "draw,play RD", draw="RD G2 G3")) == (3, [2, 3, 1])

    @pytest.mark.parametrize(
        ("move", "why"),
        [
            ("pass", "must draw before"),
            ("accept", "no Wild Draw Four"),
            ("challenge", "no Wild Draw Four"),
            ("colour red", "no opening Wild"),
            ("play W", "must name a colour"),
            ("play W4", "must name a colour"),
            ("play R7 red", "only a Wild"),
            ("play R7 swap 2", "only a 7 in Seven-O"),
            ("prompt 3", "no seat 3"),
            ("prompt 0", "no seat 0"),
            ("catch 3", "no seat 3"),
        ],
    )
    def test_missing_and_needless_parts_are_illegal(self, move, why):
        refused(after("R7 W W4|B1"), move, why)

    def test_a_needless_call_is_ignored_and_does_not_count_later(self):
        played = after("R5 R6 R7|R2 R3 R4", "play R5 uno,play R2,play R6,catch 1")
        assert state(played) == (2, [3, 2])
        assert after("R5|B1", "play R5 uno").outcome.winner == 1

    def test_each_choice_is_offered_once(self):
        assert offered(after("R5 B2 R5|B1")) == ["play R5", "draw"]
        assert offered(after("R5 B2|B1")) == ["play R5 uno", "draw"]


class TestAWildOnTop:
    def test_the_first_player_names_the_colour_and_then_plays(self):
        played = after("R5 W B3|B1", discard="W")
        assert played.colour is None
        for move in ("play R5", "play W red", "draw", "misplay B3"):
            refused(played, move, "must first name")
        played = after("R5 W B3|B1", "colour blue", discard="W")
        assert (played.to_move, played.colour) == (1, "blue")
        refused(played, "colour red", "no opening Wild")
        refused(played, "play R5", "does not fit")

    def test_a_prompt_may_come_first(self):
        assert state(after("R5|B1", "prompt 2,colour red", discard="W")) == (1, [1, 3])


class TestActionCards:
    def test_skip(self):
        assert after("RS B1 B2|B3|B4|B5", "play RS").to_move == 3
        assert after("RS B1 B2|B3", "play RS").to_move == 1

    def test_reverse_flips_the_direction_each_time(self):
        hands = "RR B1 B2|B3|B4|BR B5 B6"
        assert after(hands, "play RR").to_move == 4
        assert after(hands, "play RR,draw,pass").to_move == 3
        assert after(hands, "play RR,play BR").to_move == 1

    def test_reverse_is_a_skip_for_two(self):
        assert after("RR R5 B2|B3", "play RR").to_move == 1
        assert after("RR R5 B2|B3", "play RR,play R5").to_move == 2

    def test_action_cards_follow_the_direction(self):
        assert state(after("RR B1 B2|B3|B4|RD B5 B6", "play RR,play RD")) == (2, [2, 1, 3, 2])

    def test_draw_two_costs_two_cards_and_the_turn(self):
        assert state(after("RD B1 B2|YD|B4", "play RD")) == (3, [2, 3, 1])

    def test_draw_two_may_leave_the_turn_but_never_passes_on(self):
        hands = "RD B1 B2|YD|B4"
        assert state(after(hands, "play RD", draw_two_skips=False)) == (2, [2, 3, 1])
        assert state(after(hands, "play RD,play YD", draw_two_skips=False)) == (3, [2, 2, 3])


class TestWildDrawFour:
    def test_the_next_player_must_answer(self):
        played = after("W4 B5 B6|W4 B1 Y2|B2", "play W4 blue")
        assert state(played) == (2, [2, 3, 1])
        assert offered(played) == ["accept", "challenge"]
        for move in ("play W4 red", "play B1", "draw", "pass", "misplay Y2", "colour red"):
            refused(played, move, "must answer")

    @pytest.mark.parametrize("rest", ["B5 B6", "R5 B6"])
    def test_accepting_costs_four_and_the_turn_bluff_or_not(self, rest):
        played = after(f"W4 {rest}|B1|B2", "play W4 blue,accept", draw_two_skips=False)
        assert state(played) == (3, [2, 5, 1])

    @pytest.mark.parametrize(
        ("rest", "rule", "honest"),
        [
            ("B5 Y4", "colour_or_face", True),  # holding the named colour is no fault
            ("W W4", "colour_or_face", True),
            ("R5 B6", "colour_or_face", False),
            ("B1 B6", "colour_or_face", False),
            ("B1 W", "colour", True),
            ("R5 B6", "colour", False),
        ],
    )
    def test_a_challenge(self, rest, rule, honest):
        played = after(f"W4 {rest}|Y1|Y2", "play W4 blue,challenge", wild_four=rule)
        assert state(played) == ((3, [2, 7, 1]) if honest else (2, [6, 1, 1]))
        assert (played.top, played.colour) == ("W4", "blue")

    @pytest.mark.parametrize(("rest", "to_move"), [("W R5", 1), ("B5 R5", 3)])
    def test_on_a_wild_the_named_colour_decides(self, rest, to_move):
        played = after(f"W Y1 Y2|W4 {rest}|Y3", "play W blue,play W4 red,challenge")
        assert played.to_move == to_move

    def test_a_drawn_wild_four_is_judged_by_the_whole_hand(self):
        played = after("R5 B6|Y1|Y2", "draw,play W4 blue,challenge", draw="W4 " + PILE)
        assert state(played) == (2, [6, 1, 1])

    @pytest.mark.parametrize("fine", ["catch 1", "prompt 1"])
    def test_cards_taken_before_the_answer_do_not_make_it_a_bluff(self, fine):
        played = after("W4 B5|Y1|Y2", f"play W4 red,{fine},challenge", draw="R2 R3 " + PILE)
        assert state(played) == (3, [3, 7, 1])

    def test_only_the_challenger_is_shown_the_hand(self):
        played = after("W4 R5 B6|Y1|Y2", "play W4 blue,challenge")
        assert [played.observe(seat).shown for seat in (1, 2, 3)] == [None, ("R5", "B6"), None]
        assert after("W4 R5 B6|Y1|Y2", "play W4 blue,accept").observe(2).shown is None


class TestACulprit:
    """Seat 1 is caught bluffing, seat 2 plays B1, and seat 3 is to move."""

    def then(self, third_hand, moves, **rules):
        hands = f"W4 R5 R6|B1 Y1 Y2|{third_hand} Y8 Y9"
        return after(hands, f"play W4 blue,challenge,play B1,{moves}", **rules)

    def assert_has_paid(self, played):
        assert played.to_move == 2
        for move in ("draw", "pass") * 2:
            played.step(CardMove.parse(move))
        assert played.to_move == 1

    @pytest.mark.parametrize("moves", ["play B2", "draw,pass", "misplay Y8"])
    def test_misses_one_turn(self, moves):
        self.assert_has_paid(self.then("B2", moves))

    def test_a_skip_takes_the_same_turn(self):
        self.assert_has_paid(self.then("BS", "play BS"))

    @pytest.mark.parametrize("skips", [True, False])
    def test_takes_a_draw_two_and_loses_one_turn(self, skips):
        played = self.then("BD", "play BD", draw_two_skips=skips)
        assert state(played) == (2, [8, 2, 2])
        self.assert_has_paid(played)

    @pytest.mark.parametrize(("answer", "cards"), [("accept", 10), ("challenge", 12)])
    def test_answers_a_wild_four_and_loses_one_turn(self, answer, cards):
        assert self.then("W4", "play W4 red").to_move == 1
        played = self.then("W4", f"play W4 red,{answer}")
        assert state(played) == (2, [cards, 2, 2])
        self.assert_has_paid(played)

    def test_who_wins_a_challenge_still_misses_that_turn(self):
        played = self.then("W4 B2", "play W4 red,challenge")
        assert state(played) == (2, [6, 2, 7])
        played.step(CardMove.parse("draw"))
        played.step(CardMove.parse("pass"))
        assert played.to_move == 1  # seat 3 misses its own

    def test_the_debt_outlasts_a_reverse(self):
        assert self.then("BR", "play BR").to_move == 2
        assert self.then("BR", "play BR,draw,pass").to_move == 3

    def test_the_debt_stays_with_the_seat_when_hands_move(self):
        self.assert_has_paid(self.then("B7", "play B7 swap 1", seven_zero=True))

    @pytest.mark.parametrize("card", ["B1", "BS", "BR"])
    def test_with_two_players_the_challenger_moves_twice(self, card):
        hands, moves = f"W4 R5 R6|{card} B2 B3 B4", f"play W4 blue,challenge,play {card}"
        assert after(hands, moves).to_move == 2
        assert after(hands, moves + ",play B2").to_move == 1


class TestThePileRunsOut:
    def test_the_discards_less_the_top_card_refill_it(self):
        played = after("RD B1 B2|Y1", "play RD", discard="R1 R2 R3", draw="G5")
        assert played.hands[1] == ["Y1", "G5", "R3"]
        assert (played.piles.discard, sorted(played.piles.draw)) == (["RD"], ["R1", "R2"])

    def test_a_player_takes_what_there_is(self):
        assert state(after("W4 B1 B2|Y1|Y2", "play W4 red,accept", draw="G5")) == (3, [2, 3, 1])

    def test_with_nothing_to_draw_a_player_can_only_pass(self):
        played = after("R5 B1|Y1", "draw", draw="")
        assert (state(played), offered(played)) == ((1, [2, 1]), ["pass"])
        refused(played, "play R5", "no card to draw")

    def test_the_round_is_blocked_when_everybody_passes_with_nothing_to_draw(self):
        assert after("B1|B2|B3", "draw,pass," * 2, draw="").outcome is None
        assert after("B1|B2|B3", "draw,pass," * 3, draw="").outcome == (None, (), 0)

    def test_a_pass_after_a_real_draw_does_not_count(self):
        assert after("B1|B2", "draw,pass," * 2, draw="G5").outcome is None
        assert after("B1|B2", "draw,pass," * 3, draw="G5").outcome == (None, (), 0)

    def test_a_misplay_breaks_the_row_and_a_prompt_does_not(self):
        assert after("B2|B3", "draw,pass,misplay B3,draw,pass", draw="").outcome is None
        assert after("B2|B3", "draw,pass,prompt 1,draw,pass", draw="").outcome == (None, (), 0)

    def test_a_play_breaks_the_row(self):
        moves = "draw,pass,play R5,prompt 2,draw,pass"
        assert after("B2|R5 B3 B4|B6", moves + ",draw,pass", draw="").outcome is None

    def test_two_passes_by_one_seat_are_not_everybody(self):
        moves = "play W4 blue,challenge,draw,pass,draw,pass"
        assert after("W4 R5 R6|Y1", moves, draw="").outcome is None
        assert after("W4 R5 R6|Y1", moves + ",draw,pass", draw="").outcome == (None, (), 0)


class TestCallsAndFines:
    def test_a_forgotten_call_costs_two_cards_once(self):
        played = after("R5 G3|B1|B2", "play R5,catch 1")
        assert state(played) == (2, [3, 1, 1])
        refused(played, "catch 1", "cannot be caught")

    @pytest.mark.parametrize(
        ("hands", "moves", "seat"),
        [
            ("R5 G3|B1", "play R5 uno", 1),
            ("R5 G3 G4|B1", "play R5", 1),
            ("R5 G3|B1", "play R5", 2),
            ("R5|B1", "", 1),
            ("R5 G3|R2 B1 B2", "play R5,play R2", 1),
            ("R5 G3|B1", "play R5,draw", 1),
            ("R5 G3|B1", "play R5,misplay B1", 1),
            ("W4 G3|B1", "play W4 red,accept", 1),
            ("W4 G3|B1", "play W4 red,challenge", 1),
            ("RS G3|B1", "play RS,draw", 1),
            ("R5 G3|R2 B1", "play R5,play R2", 1),
        ],
    )
    def test_any_other_catch_is_illegal(self, hands, moves, seat):
        refused(after(hands, moves), f"catch {seat}", "cannot be caught")

    @pytest.mark.parametrize(("seat", "hands"), [(1, [5, 1]), (2, [3, 3])])
    def test_a_prompt_may_come_before_the_catch(self, seat, hands):
        assert state(after("R5 G3|B1", f"play R5,prompt {seat},catch 1")) == (2, hands)

    def test_a_skipped_turn_is_no_move(self):
        assert state(after("RD G3|B1|B2", "play RD,catch 1")) == (3, [3, 3, 1])
        assert state(after("RS G3|B1", "play RS,catch 1")) == (1, [3, 1])

    def test_playing_a_drawn_card_needs_the_call_again(self):
        assert state(after("B5|B1", "draw,play G1,catch 1")) == (2, [3, 1])

    def test_a_prompt_keeps_the_turn_and_the_drawn_card(self):
        played = after("B5 B6|B1", "draw,prompt 1", draw="R2 R3 R4")
        assert state(played) == (1, [5, 1])
        assert offered(played) == ["play R2", "pass"]
        refused(played, "play R4", "only the drawn card")

    def test_a_misplay_keeps_the_card_and_costs_two_and_the_turn(self):
        played = after("B5 R6|B1|B2", "misplay B5")
        assert (played.to_move, played.hands[0], played.top) == (2, ["B5", "R6", "G1", "G2"], "R1")

    def test_a_misplay_is_of_a_held_card_that_does_not_fit_before_any_draw(self):
        refused(after("B5 R6 W|B1"), "misplay R6", "fits")
        refused(after("B5 R6 W|B1"), "misplay W", "fits")
        refused(after("B5 R6 W|B1"), "misplay Y9", "does not hold")
        refused(after("B5 R6 W|B1", "draw"), "misplay B5", "has drawn")


class TestTheEnd:
    def test_the_winner_scores_the_other_hands(self):
        played = after("R5|B0 B9 YS|GR GD W W4", "play R5")
        assert played.outcome == (1, (1,), 0 + 9 + 20 + 20 + 20 + 50 + 50)

    @pytest.mark.parametrize("skips", [True, False])
    def test_a_last_draw_two_is_taken_and_scored(self, skips):
        played = after("RD|B9|B8", "play RD", draw_two_skips=skips)
        assert (state(played)[1], played.outcome.score) == ([0, 3, 1], 17 + 1 + 2)

    def test_a_last_wild_four_is_taken_with_no_challenge(self):
        played = after("RR B1 B2|B9|W4", "play RR,play W4 red")
        assert (state(played)[1], played.outcome.score) == ([2, 5, 0], 12 + 1 + 2 + 4 + 5)
        refused(played, "challenge", "over")

    def test_a_last_wild_still_names_a_colour(self):
        refused(after("W|B9"), "play W", "must name a colour")

    @pytest.mark.parametrize("move", ["draw", "pass", "play R9", "prompt 2", "catch 1", "accept"])
    def test_no_move_is_legal_afterwards(self, move):
        played = after("R5|R9", "play R5")
        assert offered(played) == []
        refused(played, move, "over")


class TestPairs:
    def test_partners_sit_opposite_and_score_only_their_opponents(self):
        assert after("R5|B1|W|B2", "play R5", partners=True).outcome == (1, (1, 3), 3)
        played = after("B1|W|B2|B4|G1|B8", "draw,pass," * 4 + "play G1", partners=True)
        assert played.outcome == (5, (2, 5), (1 + 1) + (2 + 4) + (4 + 5) + 8)


class TestSevenZero:
    def test_without_the_option_no_hand_moves(self):
        assert state(after("R0 B1 B2|R7 Y2 Y3 Y4|Y5", "play R0,play R7")) == (3, [2, 3, 1])

    def test_a_zero_passes_hands_in_the_direction_of_play(self):
        played = after("R0 B1|Y2|Y3", "play R0", seven_zero=True)
        assert (played.to_move, played.hands) == (2, [["Y3"], ["B1"], ["Y2"]])
        played = after("RR B1|Y2|R0 Y3", "play RR,play R0", seven_zero=True)
        assert (played.to_move, played.hands) == (2, [["Y2"], ["Y3"], ["B1"]])

    def test_a_seven_swaps_with_the_chosen_seat(self):
        played = after("R7 B1|Y2|Y3", "play R7 swap 3", seven_zero=True)
        assert (played.to_move, played.hands) == (2, [["Y3"], ["Y2"], ["B1"]])

    def test_a_drawn_seven_swaps_too(self):
        played = after("B1|Y2|Y3", "draw", draw="R7", seven_zero=True)
        assert offered(played) == ["play R7 swap 2 uno", "play R7 swap 3 uno", "pass"]

    @pytest.mark.parametrize(
        ("move", "why"),
        [
            ("play R7", "swaps hands"),
            ("play R7 swap 1", "with itself"),
            ("play R7 swap 4", "no seat 4"),
            ("play R7 swap 0", "no seat 0"),
            ("play R0 swap 2", "only a 7"),
            ("play R5 swap 2", "only a 7"),
        ],
    )
    def test_a_wrong_swap_is_illegal(self, move, why):
        refused(after("R7 R0 R5|Y2|Y3", seven_zero=True), move, why)

    @pytest.mark.parametrize("card", ["R0", "R7"])
    def test_a_last_card_wins_at_once(self, card):
        refused(after(f"{card}|Y2", seven_zero=True), f"play {card} swap 2", "only a 7")
        played = after(f"{card}|Y2", f"play {card}", seven_zero=True)
        assert (played.outcome, played.hands) == ((1, (1,), 2), [[], ["Y2"]])

    @pytest.mark.parametrize("move", ["play R0", "play R7 swap 2"])
    @pytest.mark.parametrize("seat", [1, 2])
    def test_nobody_is_caught_after_hands_move(self, move, seat):
        played = after(f"{move.split()[1]} B1|Y2", move, seven_zero=True)
        refused(played, f"catch {seat}", "cannot be caught")

    def test_other_cards_still_need_the_call(self):
        assert state(after("R5 B1|Y2", "play R5,catch 1", seven_zero=True)) == (2, [3, 1])
