"""Agents seated at a game: asking them for their moves, and naming the one at fault."""

import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from stacko.agents.names import agent_name, create_agent, one_to_a_seat
from stacko.errors import AgentError, IllegalMoveError, InputError, RulesError, StackoError
from stacko.game import Agent, Game, MoveRecord, Observation
from stacko.game.hands import split_player
from stacko.inputs.spelling import quoted
from stacko.physics.engine import Technique
from stacko.rules import Move
from stacko.rules.moves import as_move
from stacko.rules.referee import as_callers_see_it

AnyMove = TypeVar("AnyMove")


class PlayerLeftError(StackoError):
    """A person left the game. This is no fault of an agent's, so it passes through a Table."""

    exit_code = 2


class PlayerQuitError(PlayerLeftError):
    """A person chose to stop."""


class BaseTable(Generic[AnyMove]):
    """What the tables of both games share. `rng_of` gives a seat's generator for `reset`."""

    _parse: Callable[[Any], AnyMove]

    def __init__(
        self, names: Mapping[int, str], agents: Mapping[int, Any], rng_of: Callable[[int], object]
    ) -> None:
        self.names, self.agents = dict(names), dict(agents)
        for seat, agent in agents.items():
            if hasattr(agent, "reset"):
                self._ask(seat, "reset", rng_of(seat))

    def _first_reaction(
        self, seats: Iterable[int], observe: Callable[[int], object]
    ) -> tuple[int, AnyMove] | None:
        for seat in seats:
            if hasattr(self.agents.get(seat), "react"):
                answer = self._ask(seat, "react", observe(seat))
                if answer is not None:
                    return seat, self._read(seat, answer)
        return None

    def _ask(self, seat: int, method: str, given: object) -> Any:
        try:
            return getattr(self.agents[seat], method)(given)
        except (PlayerLeftError, RulesError, KeyboardInterrupt):
            raise
        except BaseException as error:  # SystemExit and asyncio's CancelledError too
            last = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"raised {type(error).__name__} in {method}: {error}"
            raise self._blame(seat, f"{fault} ({last.filename}, line {last.lineno})") from error

    def _read(self, seat: int, answer: object) -> AnyMove:
        try:
            return self._parse(answer)
        except InputError as error:
            raise self._blame(seat, f"did not return a move: {error}") from None

    def _blame(self, seat: int, fault: str) -> AgentError:
        return AgentError(f"agent {self.names[seat]} in seat {seat} {fault}")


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
