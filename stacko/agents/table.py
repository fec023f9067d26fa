"""Agents seated at a game: the pieces from which every game loop is made."""

import traceback
from collections.abc import Sequence
from typing import Any

from stacko.agents.names import agent_name, create_agent, one_to_a_seat
from stacko.errors import AgentError, IllegalMoveError, InputError, StackoError
from stacko.game import Agent, Game, MoveRecord
from stacko.inputs.spelling import quoted
from stacko.physics.engine import Technique
from stacko.rules import Move
from stacko.rules.moves import as_move
from stacko.rules.seats import other_seats


class PlayerLeftError(StackoError):
    """A person left the game. This is no fault of an agent's, so it passes through a Table."""

    exit_code = 2


class PlayerQuitError(PlayerLeftError):
    """A person chose to stop."""


class Table:
    """Asks agents for their moves, and makes them.

    `players` has a name, an agent or None for each seat, and by default is the scenario's.
    The caller moves for the seats that are None, with `game.step`, and then calls `offer_call`.
    """

    def __init__(self, game: Game, players: Sequence[str | Agent | None] | None = None) -> None:
        players = game.scenario.players if players is None else players
        if len(players) != game.state.players:
            raise InputError(f"the game has {game.state.players} seats, not {len(players)}")
        self.game = game
        players = one_to_a_seat(players)
        seated = [(seat, who) for seat, who in enumerate(players, start=1) if who is not None]
        self.names = {seat: agent_name(who) for seat, who in seated}
        self.agents = {seat: create_agent(who) for seat, who in seated}
        for seat, agent in self.agents.items():
            if hasattr(agent, "reset"):
                self._ask(seat, "reset", game.agent_rng(seat))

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
        observation = game.observation()
        seat = observation.seat
        decision = self._ask(seat, "act", observation)
        technique = None
        if type(decision) in (tuple, list) and len(decision) == 2:
            decision, technique = decision
            if technique is not None and not isinstance(technique, Technique):
                raise self._blame(seat, f"returned {quoted(technique)} in place of a Technique")
        move = self._readable(seat, decision)
        if move.kind == "uno":
            raise self._blame(seat, f"returned {move}, but only another seat can call UNO")
        return self._step(seat, move, technique)

    def offer_call(self) -> MoveRecord | None:
        """After a foul, ask the other agents in the order of play, until one calls UNO."""
        game, state = self.game, self.game.state
        if game.over or not state.foul:
            return None
        for seat in other_seats(state.to_move, state.direction, state.players):
            if not hasattr(self.agents.get(seat), "react"):
                continue
            answer = self._ask(seat, "react", game.observation(seat))
            if answer is not None:
                call = self._readable(seat, answer)
                if call.caller != seat:
                    raise self._blame(seat, f"reacted with {call}, not uno {seat} COLOUR or None")
                return self._step(seat, call, None)
        return None

    def _ask(self, seat: int, method: str, argument: object) -> Any:
        try:
            return getattr(self.agents[seat], method)(argument)
        except (PlayerLeftError, KeyboardInterrupt):
            raise
        except BaseException as error:  # SystemExit and asyncio's CancelledError too
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise self._blame(
                seat,
                f"raised {type(error).__name__} in {method}: {error} "
                f"({place.filename}, line {place.lineno})",
            ) from error

    def _step(self, seat: int, move: Move, technique: Technique | None) -> MoveRecord:
        try:
            return self.game.step(move, technique)
        except IllegalMoveError as error:
            raise self._blame(seat, f"returned an illegal move, {error}") from None

    def _readable(self, seat: int, decision: Any) -> Move:
        try:
            return as_move(decision)
        except InputError as error:
            raise self._blame(seat, f"did not return a move: {error}") from None

    def _blame(self, seat: int, fault: str) -> AgentError:
        return AgentError(f"agent {self.names[seat]} in seat {seat} {fault}")
