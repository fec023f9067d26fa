"""The referee: where a game stands by the rules, and what each move does to that."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from stacko.errors import IllegalMoveError, InputError
from stacko.inputs.arguments import checked
from stacko.rules import matching
from stacko.rules.blocks import WILD, Block, Colour
from stacko.rules.house import (
    STANDARD,
    HouseRules,
    LoadedRules,
    blocks_act,
    loaded,
    standard_next_turn,
)
from stacko.rules.moves import COLOUR_MOVES, ROLLS, STRAIGHTEN, SWITCH, Move, as_move
from stacko.rules.options import RuleOptions, with_house
from stacko.rules.seats import CLOCKWISE, check_player_count, next_seat, other_seats
from stacko.rules.tower import Position, Tower, safe_among
from stacko.rules.words import objection, state_text

Phase = Literal["roll", "pull", "place", "colour", "over"]


class Outcome(NamedTuple):
    """How a game ended. `winner` and `toppler` are seats, from 1."""

    winner: int | None
    toppler: int
    ending: Literal["collapse", "no_match"]


class State(NamedTuple):
    """An immutable position. `State.start` makes the first, and `apply` returns the next."""

    tower: Tower
    players: int
    rules: RuleOptions
    phase: Phase = "pull"  # the kind of move that is due
    to_move: int = 1
    direction: int = CLOCKWISE
    pullable: tuple[Position, ...] = ()
    in_hand: Block | None = None
    last_block: Block | None = None
    named_colour: Colour | None = None  # binds while the last block is a Wild
    pulls_left: int = 1  # normal pulls that this turn has still to make
    turn_demand: matching.Demand | None = None  # from the die, or a `draw_two` option
    penalty_left: int = 0
    penalty_colour: Colour | None = None  # stays set until the turn ends
    last_move: Move | None = None
    last_toucher: int | None = None
    last_placers: tuple[int, ...] = ()  # the last two different seats to place, latest first
    outcome: Outcome | None = None
    turn_pulls: int = 1  # normal pulls that this turn began with
    before_placing: "State | None" = None  # kept while a two-handed placing can be called

    @classmethod
    def __init_subclass__(cls, *, _shown: bool = False) -> None:
        if not _shown:
            raise TypeError(
                "State cannot be subclassed, as no game would use the subclass. To change a rule, "
                "subclass stacko.rules.HouseRules; see docs/how-to/house-rules.md"
            )

    @staticmethod
    @checked
    def start(
        tower: Tower,
        players: int,
        rules: RuleOptions | type[HouseRules] | None = None,
        *,
        last_block: Block | None = None,
        named_colour: Colour | None = None,
        owed: int = 1,
    ) -> "State":
        """Seat 1 to move. The keywords join a game half way; without them the pull is free.

        Args:
            tower: The blocks, in any state.
            players: How many seats there are, from 2 to 10.
            rules: The options, or a HouseRules class. For both, give `RuleOptions(house=Class)`.
            last_block: The block that the pull must match.
            named_colour: The colour that was named, if that block is a Wild.
            owed: How many blocks the turn owes.

        Raises:
            InputError: An argument is bad, or `rules` has only the name of its house rules.
            RulesError: The house rules failed.
        """
        options = rules if isinstance(rules, RuleOptions) else with_house(RuleOptions(), rules)
        state = State(tower, check_player_count(players), options)
        if options.edition == "die":
            return _begin_turn(state, 1)
        if last_block == WILD and named_colour is None and state.rules.matching:
            raise InputError("the last block is a Wild, so its named colour is needed")
        return _pull_due(
            state._replace(
                last_block=last_block, named_colour=named_colour, pulls_left=owed, turn_pulls=owed
            )
        )

    @property
    def reachable(self) -> tuple[Position, ...]:
        """The blocks in reach, which may be probed. House rules have a say once a pull is due."""
        house = house_of(self)
        if house and self.phase == "pull":
            return house.reachable(self)
        return matching.in_reach(self.tower)

    @property
    def open_slots(self) -> tuple[int, ...]:
        """Where the block in hand may go. Unlike `tower.open_slots`, it follows house rules."""
        if self.rules.house == STANDARD or self.in_hand is None:
            return self.tower.open_slots
        return loaded(self.rules.house).open_slots(self)

    def fits(self, block: Block) -> bool:
        """Whether the pull that is due could take such a block. It follows house rules."""
        house = house_of(self)
        return bool(house.fitting(self, [block])) if house else block in self.demand.blocks

    @property
    def owed(self) -> int:
        """The blocks that this turn must still place, the one in hand included."""
        return self.pulls_left + self.penalty_left + (self.in_hand is not None)

    @property
    def foul(self) -> bool:
        """Whether the others may call UNO now."""
        move = self.last_move
        if move is None or not move.two_handed:
            return False
        turn = self.before_placing if move.kind == "place" else self
        return turn is not None and turn.penalty_colour is None

    @property
    def offender(self) -> int | None:
        """The seat whose foul may be called now. After a placing, it need not be `to_move`."""
        return self.last_toucher if self.foul else None

    @property
    def callers(self) -> tuple[int, ...]:
        """The seats that may call UNO now, in the order of play in the offender's turn."""
        if not self.foul:
            return ()
        turn = self.before_placing or self
        return tuple(other_seats(turn.to_move, turn.direction, turn.players))

    @property
    def safe_pulls(self) -> tuple[Position, ...]:
        """The legal pulls that leave a layer able to carry the tower."""
        tower = self.tower
        if self.rules.house == STANDARD:
            return safe_among(tower, self.pullable)
        # House rules can put the top layer in reach, and that has nothing to carry.
        below = [at for at in self.pullable if at.layer < tower.height]
        return safe_among(tower, below) + self.pullable[len(below) :]

    @property
    def demand(self) -> matching.Demand:
        """What the next pull must be by the standard rules, if any block in reach fits."""
        if not self.rules.matching:
            return matching.FREE
        if self.penalty_left and self.penalty_colour:
            return matching.penalty(self.penalty_colour)
        if self.turn_demand:
            return self.turn_demand
        if self.named_colour and self.last_block == WILD:
            return matching.named_colour(self.named_colour)
        return matching.matching(self.last_block) if self.last_block else matching.FREE

    @property
    def advancing_moves(self) -> tuple[Move, ...]:
        """The one-handed moves that advance the turn: pulls, placings, colours or rolls."""
        if self.phase == "pull":
            return tuple(map(Move.pull, self.pullable))
        if self.phase == "place":
            return tuple(map(Move.place, self.open_slots))
        return {"colour": COLOUR_MOVES, "roll": ROLLS, "over": ()}[self.phase]

    def legal_moves(self, seat: int | None = None, *, free: bool = True) -> tuple[Move, ...]:
        """All that a seat may do, by default the one to move. `fall` is no seat's move.

        `free=False` leaves out probes, switches and straightenings.
        """
        seat = self.to_move if seat is None else seat
        calls = tuple(Move.uno(seat, colour) for colour in Colour) if seat in self.callers else ()
        if seat != self.to_move:
            return calls
        moves = list(self.advancing_moves)
        if self.phase == "pull" and free:
            moves += [*map(Move.probe, self.reachable), STRAIGHTEN]
        if self.phase in ("pull", "place"):
            moves += [move._replace(two_handed=True) for move in moves]
        if free and self.phase != "over":
            moves.append(SWITCH)
        return (*moves, *calls)

    def check(self, move: Move | str) -> None:
        """If `move` is illegal, raise an IllegalMoveError naming the rule and what was allowed."""
        move = move if isinstance(move, Move) else as_move(move)
        if reason := objection(self, move):
            raise IllegalMoveError(f"{move}: {reason}")

    def apply(self, move: Move | str) -> "State":
        """The position after a move. Raises IllegalMoveError, or InputError for unreadable text."""
        move = as_move(move)
        self.check(move)
        return self.after(move)

    def after(self, move: Move) -> "State":
        """`apply` without the checks, for a move that is known to be legal."""
        if self[_BEFORE_PLACING] and move.kind != "uno":
            return foul_passed(self).after(move)
        return _EFFECTS[move.kind](self, move)

    def __repr__(self) -> str:
        return state_text(self)


def house_of(state: State) -> LoadedRules | None:
    """None under the standard rules. Raises InputError if only the rules' name is known."""
    return None if state.rules.house == STANDARD else loaded(state.rules.house)


_FIELD = {name: index for index, name in enumerate(State._fields)}
_BEFORE_PLACING = _FIELD["before_placing"]  # by index, as house rules may look ahead with `after`


def _changed(state: State, **changes: object) -> State:
    """`_replace` in half the time, for the steps that every block takes."""
    values: list[object] = [*state]
    for name, value in changes.items():
        values[_FIELD[name]] = value
    return tuple.__new__(State, values)


def _pull(state: State, move: Move) -> State:
    assert move.position is not None
    is_penalty = state.penalty_left > 0
    held = _changed(
        state,
        tower=state.tower.without(move.position),
        phase="place",
        pullable=(),
        in_hand=state.tower[move.position],
        pulls_left=state.pulls_left - (not is_penalty),
        penalty_left=state.penalty_left - is_penalty,
        last_move=move,
        last_toucher=state.to_move,
    )
    if state.rules.house != STANDARD:
        loaded(state.rules.house).open_slots(held)  # raises now if the block has nowhere to go
    return held


def _place(state: State, move: Move) -> State:
    placed = _put_down(state, move)
    if placed.phase != "colour":
        placed = _carry_on(placed)
    return _changed(placed, before_placing=state) if move.two_handed else placed


def _put_down(state: State, move: Move) -> State:
    block, seat, placers = state.in_hand, state.to_move, state.last_placers
    assert block is not None and move.slot is not None
    placed = _changed(
        state,
        tower=state.tower.with_block(state.tower.landing(move.slot), block),
        in_hand=None,
        last_block=block,
        named_colour=None,
        last_move=move,
        last_toucher=seat,
        last_placers=placers if placers[:1] == (seat,) else (seat, *placers[:1]),
    )
    if block == WILD and blocks_act(state.rules):
        return placed._replace(phase="colour")
    return placed


def _name_colour(state: State, move: Move) -> State:
    return _carry_on(state._replace(named_colour=move.colour, last_move=move))


def _call_uno(state: State, move: Move) -> State:
    before, foul = state.before_placing, state.last_move
    if before and foul:  # the call counts as if it had come just before the placing
        placed = _place(_call_uno(before, move), foul._replace(two_handed=False))
        return placed._replace(last_move=move)
    fined = state._replace(penalty_left=2, penalty_colour=move.colour, last_move=move)
    return fined if fined.in_hand else _pull_due(fined)


def foul_passed(state: State) -> State:
    """The position once nobody has called a two-handed placing, so that its effects stand."""
    return _changed(state, before_placing=None)


def as_callers_see_it(state: State) -> State:
    """A foul before its effects: the offender is to move, and the others can only call it."""
    before, foul = state.before_placing, state.last_move
    if not (before and foul):
        return state
    placed = _put_down(before, foul)
    phase = "colour" if placed.phase == "colour" else "pull"
    return _changed(placed, phase=phase, before_placing=before)


def _roll(state: State, move: Move) -> State:
    assert move.face is not None
    if move.face == "reverse":
        seat = next_seat(state.to_move, -state.direction, state.players)
        return state._replace(to_move=seat, direction=-state.direction, last_move=move)
    pulls = 2 if move.face == "draw-two" else 1
    demand = matching.die_face(move.face)
    return _pull_due(
        state._replace(pulls_left=pulls, turn_pulls=pulls, turn_demand=demand, last_move=move)
    )


def _touch(state: State, move: Move) -> State:
    return state._replace(last_move=move, last_toucher=state.to_move)


def _switch(state: State, move: Move) -> State:
    return state._replace(last_move=move)


def _fall(state: State, move: Move) -> State:
    assert state.last_toucher is not None
    return _lost(state._replace(last_move=move), state.last_toucher, "collapse")


_EFFECTS: dict[str, Callable[[State, Move], State]] = {
    "pull": _pull,
    "place": _place,
    "colour": _name_colour,
    "uno": _call_uno,
    "roll": _roll,
    "probe": _touch,
    "straighten": _touch,
    "switch": _switch,
    "fall": _fall,
}


def _carry_on(state: State) -> State:
    return _pull_due(state) if state.pulls_left or state.penalty_left else _end_turn(state)


def _end_turn(state: State) -> State:
    """Pass the turn on, as the last block placed says."""
    seat, direction, pulls = next_turn(state)
    return _begin_turn(state, pulls, seat, direction)


def next_turn(state: State) -> tuple[int, int, int]:
    if state.rules.house == STANDARD:
        return standard_next_turn(state)
    return loaded(state.rules.house).next_turn(state._replace(phase="pull"))


def _begin_turn(state: State, pulls: int, seat: int = 1, direction: int = CLOCKWISE) -> State:
    """The start of a seat's turn. In the die edition it is the roll that says what is owed."""
    if state.rules.edition == "die":
        house_of(state)  # missing rules are named at once
        pulls = 0
    begun = _changed(
        state,
        phase="pull" if pulls else "roll",
        to_move=seat,
        direction=direction,
        pulls_left=pulls,
        turn_pulls=pulls,
        turn_demand=_draw_two_demand(state) if pulls > 1 else None,
        penalty_colour=None,
    )
    return _pull_due(begun) if pulls else begun


def _draw_two_demand(state: State) -> matching.Demand | None:
    if state.rules.draw_two == "colour" and state.last_block and state.last_block.colour:
        return matching.draw_two_colour(state.last_block.colour)
    return matching.FREE if state.rules.draw_two == "any" else None


def _pull_due(state: State) -> State:
    if state.rules.house != STANDARD:
        return _house_pull_due(state._replace(phase="pull"), loaded(state.rules.house))
    demand = state.demand
    pullable = matching.in_reach(state.tower, demand)
    if not pullable:
        pullable = matching.in_reach(state.tower)
        if pullable and demand.can_lose and state.rules.no_match == "lose":
            return _lost(state, state.to_move, "no_match")
    return _changed(state, phase="pull", pullable=pullable)


def _house_pull_due(state: State, house: LoadedRules) -> State:
    blocks = {at: block for at in house.reachable(state) if (block := state.tower[at])}
    fitting = set(house.fitting(state, list(dict.fromkeys(blocks.values()))))
    # Under house rules, even a pull that would be free can find nothing that fits.
    can_lose = state.demand.can_lose or state.demand == matching.FREE
    if blocks and not fitting and can_lose and state.rules.no_match == "lose":
        return _lost(state, state.to_move, "no_match")
    pullable = tuple(at for at, block in blocks.items() if block in fitting or not fitting)
    return state._replace(pullable=pullable)


def _lost(state: State, toppler: int, ending: Literal["collapse", "no_match"]) -> State:
    winner = next((seat for seat in state.last_placers if seat != toppler), None)
    return state._replace(phase="over", pullable=(), outcome=Outcome(winner, toppler, ending))


def position(
    tower: Tower,
    players: int,
    rules: RuleOptions,
    *,
    to_move: int = 1,
    direction: int = CLOCKWISE,
    last: Block | None = None,
    colour: Colour | None = None,
    owed: int | None = None,
    placed_by: Sequence[int] | None = None,
) -> State:
    """A turn's start in mid-game. What is not given follows from `last` having ended the last."""
    state = State(tower, players, rules, last_block=last, named_colour=colour)
    if last and (owed is None or placed_by is None):
        placer, pulls = _turn_before(state._replace(pulls_left=0), to_move, direction)
        owed, placed_by = owed or pulls, (placer,) if placed_by is None else placed_by
    placers = tuple(placed_by or ())
    state = state._replace(last_placers=placers, last_toucher=placers[0] if placers else None)
    return _begin_turn(state, owed or 1, to_move, direction)


def _turn_before(ending: State, to_move: int, direction: int) -> tuple[int, int]:
    """The nearest seat whose last block would pass the turn here, and what that turn would owe."""
    players = ending.players
    seats = [next_seat(to_move, -direction, players, steps) for steps in range(1, players + 1)]
    for seat in seats:
        for way in (direction, -direction):
            *leads_to, pulls = next_turn(ending._replace(to_move=seat, direction=way))
            if leads_to == [to_move, direction]:
                return seat, pulls
    return seats[0], 1
