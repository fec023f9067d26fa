"""Agents seated at a game: the pieces from which every game loop is made."""

from collections.abc import Sequence
from functools import partial

from stacko.agents.base_table import BaseTable
from stacko.agents.names import agent_name, create_agent, one_to_a_seat
from stacko.errors import IllegalMoveError, InputError
from stacko.game import Agent, Game, MoveRecord, Observation
from stacko.game.hands import split_player
from stacko.inputs.spelling import quoted
from stacko.physics.engine import Technique
from stacko.rules import Move
from stacko.rules.moves import as_move
from stacko.rules.referee import as_callers_see_it


class Table(BaseTable[Move]):
    """Asks agents for their moves, and makes them.

    `players` has a name, an agent or None for each seat, and by default is the scenario's.
    The caller moves for the seats that are None, with `game.step`, and then calls `offer_call`.
    Whoever takes a seat plays with the hand that the game's scenario gives it.
    """

    _parse = staticmethod(as_move)

    def __init__(self, game: Game, players: Sequence[str | Agent | None] | None = None) -> None:
        players = game.scenario.players if players is None else players
        if len(players) != game.state.players:
            raise InputError(f"the game has {game.state.players} seats, not {len(players)}")
        self.game = game
        players = one_to_a_seat(players)
        seated = [(seat, who) for seat, who in enumerate(players, start=1) if who is not None]
        names = {seat: agent_name(who) for seat, who in seated}
        for seat, name in names.items():
            hand, given = (split_player(one)[1] for one in (name, game.scenario.players[seat - 1]))
            if hand and hand.casefold() != given.casefold():
                raise InputError(
                    f"seat {seat} of this game does not have the hand of {quoted(name)}; name it "
                    "in the scenario's players"
                )
        super().__init__(names, {seat: create_agent(who) for seat, who in seated}, game.agent_rng)

    @property
    def agent_to_move(self) -> bool:
        """Whether the game goes on, and waits for an agent rather than for the caller."""
        return not self.game.over and self.game.to_move in self.agents

    def advance(self) -> None:
        """Make the move of the agent whose turn it is, and let the others call a foul."""
        if self.move().move.two_handed:
            self.offer_call()

    def move(self) -> MoveRecord:
        """Ask the agent whose turn it is for one move, and make it."""
        game = self.game
        if game.state.before_placing:  # `offer_call` was left out
            game.let_pass()
            if not self.agent_to_move:
                return game.log[-1]
        observation = game.observation()
        seat = observation.seat
        decision = self._ask(seat, "act", observation)
        technique = None
        if type(decision) in (tuple, list) and len(decision) == 2:
            decision, technique = decision
            if technique is not None and not isinstance(technique, Technique):
                raise self._blame(seat, f"returned {quoted(technique)} in place of a Technique")
        move = self._read(seat, decision)
        if move.kind == "uno":
            raise self._blame(seat, f"returned {move}, but only another seat can call UNO")
        return self._step(seat, move, technique)

    def offer_call(self) -> MoveRecord | None:
        """After a foul, ask the other agents in the order of play, until one calls UNO."""
        call = self._ask_for_call()
        self.game.let_pass()
        return call

    def _ask_for_call(self) -> MoveRecord | None:
        callers, observe = self.game.state.callers, partial(view_of_foul, self.game)
        if not (reaction := self._first_reaction(callers, observe)):
            return None
        seat, call = reaction
        if call.caller != seat:
            raise self._blame(seat, f"reacted with {call}, not uno {seat} COLOUR or None")
        return self._step(seat, call, None)

    def _step(self, seat: int, move: Move, technique: Technique | None) -> MoveRecord:
        try:
            return self.game.step(move, technique)
        except IllegalMoveError as error:
            raise self._blame(seat, f"returned an illegal move, {error}") from None


def view_of_foul(game: Game, seat: int) -> Observation:
    """What a seat is shown when it is asked about a foul. Its only legal moves are the calls."""
    return game.observation(seat)._replace(state=as_callers_see_it(game.state))
