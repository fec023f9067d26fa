"""Seating agents at a card game, and playing it out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from stacko.agents.names import agent_name, create_agent, load_agent_class, one_to_a_seat
from stacko.agents.table import BaseTable
from stacko.cards.game import AGENTS, FORGETTING, CardGame
from stacko.cards.moves import CardMove
from stacko.cards.record import CardRecord
from stacko.cards.scenario import CardScenario, load_scenario
from stacko.errors import IllegalMoveError
from stacko.game.seeding import generator
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.overrides import split_names
from stacko.inputs.spelling import quoted
from stacko.rules.seats import other_seats

BUILT_IN = {
    "random": "stacko.cards.agents:RandomCardAgent",
    "careful": "stacko.cards.agents:CarefulCardAgent",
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

    Args:
        scenario: A bundled name, a TOML file with `game = "cards"`, or a `CardScenario`.
        seed: Decides every chance in the game. Without it, one is drawn.
        players: A name or an agent for each seat.
        settings: Scenario keys to change, such as `{"rules.seven_zero": True}`.

    Raises:
        InputError: A setting or a player is refused.
        AgentError: An agent raised, or made an illegal move.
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


class CardTable(BaseTable[CardMove]):
    """Asks agents for their moves, and makes them. By default the players are the scenario's."""

    _parse = staticmethod(CardMove.parse)

    def __init__(self, game: CardGame, players: Sequence[Any] | None = None) -> None:
        self._game = game
        names = dict(enumerate(game.scenario.players, 1))
        self._people = {seat for seat, name in names.items() if name.lower() == "human"}
        self._forget_uno = game.scenario.forget_uno
        self._catch_offered = False
        agents = dict(enumerate(map(_create, one_to_a_seat(players or game.scenario.players)), 1))
        super().__init__(names, agents, partial(generator, game.seed, AGENTS))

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
        others = other_seats(offender, current.direction, len(self.agents))
        if not (reaction := self._first_reaction(others, current.observe)):
            return False
        seat, move = reaction
        if move.kind != "catch":
            raise self._blame(seat, f"reacted with {move}, not catch SEAT or None")
        self._step(seat, move)
        return True

    def _forgets(self, seat: int) -> bool:
        if not self._forget_uno or seat in self._people:
            return False
        return self._forgetting.random() < self._forget_uno

    @cached_property
    def _forgetting(self) -> np.random.Generator:
        return generator(self._game.seed, FORGETTING)

    def _step(self, seat: int, move: CardMove) -> None:
        try:
            if move.seat is not None:
                self._check_standing(seat, move)
            self._game.step(move)
        except IllegalMoveError as error:
            if seat not in self._people:
                raise self._blame(seat, f"returned an illegal move, {move}: {error}") from None
            self.agents[seat].try_again(str(error))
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
        return super()._read(seat, str(answer))
