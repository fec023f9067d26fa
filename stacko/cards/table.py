"""Seating agents at a card game, and playing it out."""

import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from stacko.agents.names import agent_name, create_agent, one_to_a_seat
from stacko.agents.table import PlayerLeftError
from stacko.cards.game import AGENTS, FORGETTING, CardGame, stream
from stacko.cards.moves import CardMove
from stacko.cards.record import CardRecord
from stacko.cards.scenario import CardScenario, load_scenario
from stacko.errors import AgentError, IllegalMoveError, InputError
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.overrides import split_names
from stacko.inputs.plugins import load_agent_class
from stacko.inputs.spelling import quoted
from stacko.rules.seats import other_seats

BUILT_IN = {
    "random": "stacko.cards.agents:RandomCardAgent",
    "careful": "stacko.cards.careful:CarefulCardAgent",
    "human": "stacko.views.terminal.cards:HumanCardAgent",
}
_NAMES = {reference: name for name, reference in BUILT_IN.items()}


@checked
def play(
    scenario: CardScenario | PathLike = "cards",
    *,
    seed: int | None = None,
    players: Sequence[Any] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> CardRecord:
    """Play a round or a match, and return its record.

    `players` has a name or an agent for each seat. `settings` changes scenario keys, as in
    `{"rules.seven_zero": True}`.
    """
    overrides = dict(settings or {})
    if players is not None:
        players = split_names(players) if isinstance(players, str) else list(players)
        overrides["players"] = [_NAMES.get(name, name) for name in map(agent_name, players)]
    game = CardGame(load_scenario(scenario, overrides), seed)
    table = CardTable(game, players)
    while game.ending is None:
        table.advance()
    return game.record()


def agent_class(name: str) -> Any:
    """The class behind a built-in name or `module:Class`. Raises InputError if there is none."""
    return load_agent_class(name, BUILT_IN)


def _create(player: Any) -> Any:
    built_in = isinstance(player, str) and ":" not in player
    return agent_class(player)() if built_in else create_agent(player)


class CardTable:
    """Asks agents for their moves, and makes them. By default the players are the scenario's."""

    def __init__(self, game: CardGame, players: Sequence[Any] | None = None) -> None:
        self._game = game
        self._names = game.scenario.players
        self._people = {seat for seat, name in enumerate(self._names, 1) if name.lower() == "human"}
        self._forget_uno = game.scenario.forget_uno
        self._catch_offered = False
        self._agents = [_create(player) for player in one_to_a_seat(players or self._names)]
        for seat, agent in enumerate(self._agents, 1):
            if hasattr(agent, "reset"):
                self._ask(seat, "reset", stream(game.seed, AGENTS, seat))

    def advance(self) -> None:
        """Make one move: a catch, if one is open and wanted, or that of the seat to move."""
        current = self._game.round
        if current.catchable and not self._catch_offered:
            self._catch_offered = True
            if self._somebody_catches(current.catchable):
                return
        seat = current.to_move
        answer = self._ask(seat, "act", current.observe())
        move = answer if isinstance(answer, CardMove) else self._read(seat, answer)
        if move.uno and self._forgets(seat):
            move = replace(move, uno=False)
        self._step(seat, move)

    def _somebody_catches(self, offender: int) -> bool:
        current = self._game.round
        for seat in other_seats(offender, current.direction, len(self._agents)):
            if not hasattr(self._agents[seat - 1], "react"):
                continue
            answer = self._ask(seat, "react", current.observe(seat))
            if answer is not None:
                move = self._read(seat, answer)
                if move.kind != "catch":
                    raise self._blame(seat, f"reacted with {move}, not catch SEAT or None")
                self._step(seat, move)
                return True
        return False

    def _forgets(self, seat: int) -> bool:
        if not self._forget_uno or seat in self._people:
            return False
        return self._forgetting.random() < self._forget_uno

    @cached_property
    def _forgetting(self) -> np.random.Generator:
        return stream(self._game.seed, FORGETTING)

    def _step(self, seat: int, move: CardMove) -> None:
        try:
            if move.seat is not None:
                self._check_standing(seat, move)
            self._game.step(move)
        except IllegalMoveError as error:
            if seat not in self._people:
                raise self._blame(seat, f"returned an illegal move, {move}: {error}") from None
            self._agents[seat - 1].try_again(str(error))
        else:
            # A prompt leaves a catch open, and those who let it go are not asked again.
            self._catch_offered = self._catch_offered and move.kind == "prompt"

    def _check_standing(self, seat: int, move: CardMove) -> None:
        """The notation does not say who catches or fines, so the rules cannot check it."""
        if move.kind == "catch" and move.seat == seat:
            raise IllegalMoveError("only another player can catch you")
        if move.kind == "prompt" and seat not in self._people:
            raise IllegalMoveError("only a person can fine a seat for prompting")

    def _read(self, seat: int, answer: object) -> CardMove:
        if not isinstance(answer, CardMove | str):
            raise self._blame(seat, f"did not return a move, but {quoted(answer)}")
        try:
            return CardMove.parse(str(answer))
        except InputError as error:
            raise self._blame(seat, f"did not return a move: {error}") from None

    def _ask(self, seat: int, method: str, given: object) -> Any:
        try:
            return getattr(self._agents[seat - 1], method)(given)
        except (PlayerLeftError, KeyboardInterrupt):
            raise
        except BaseException as error:  # SystemExit and asyncio's CancelledError too
            last = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"raised {type(error).__name__} in {method}: {error}"
            raise self._blame(seat, f"{fault} ({last.filename}, line {last.lineno})") from error

    def _blame(self, seat: int, fault: str) -> AgentError:
        return AgentError(f"agent {self._names[seat - 1]} in seat {seat} {fault}")
