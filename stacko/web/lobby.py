"""The games of one server, one after another, and the requests that drive them."""

import secrets
import threading
from collections.abc import Callable
from typing import Any

from pydantic import Field

from stacko.agents.names import BUILT_IN
from stacko.agents.skills import Choices, Speed
from stacko.errors import IllegalMoveError, InputError
from stacko.game import Record, Scenario
from stacko.game.hands import split_player, with_hand
from stacko.inputs.spelling import letters_in, printable, quoted, suggest
from stacko.inputs.validation import validate
from stacko.physics.engine import Style
from stacko.settings import Section
from stacko.web.hosted_game import HostedGame
from stacko.web.view import view_of

LONGEST_NAME = 24

OnRecord = Callable[[Record], None]


class _Request(Section):
    """Every request says what its screen is showing, so that an old screen cannot move."""

    game: str = ""
    moves: int = Field(0, ge=0)


class _MoveRequest(_Request):
    move: str
    style: Style | None = None
    speed: Speed | None = None
    gently: bool = False
    back: bool = False
    brace: bool | None = None


class _Seat(Section):
    player: str
    hand: str = ""
    name: str = ""


class _NewRequest(_Request):
    seats: list[_Seat] | None = None


_MODELS: dict[str, type[_Request]] = {"move": _MoveRequest, "new": _NewRequest}


class StaleScreenError(IllegalMoveError):
    """Another screen has moved first."""


class Lobby:
    """`on_record` is given each game that was begun, once it ends or is left."""

    ACTIONS = ("look", "move", "advance", "pass", "new", "explain")

    def __init__(self, scenario: Scenario, seed: int | None, on_record: OnRecord | None) -> None:
        # A request may seat only these, so it can never name code to import.
        agents = (split_player(player)[0] for player in scenario.players)
        own = [agent for agent in agents if agent.lower() not in BUILT_IN]
        self.players = list(dict.fromkeys(["human", *BUILT_IN, *own]))
        self._on_record = on_record
        self._lock = threading.Lock()
        self._seat(HostedGame(scenario, seed))

    def handle(self, action: str, body: object) -> dict[str, Any]:
        """Carry out one of `ACTIONS`, and return the view. A refusal changes nothing."""
        if not isinstance(body, dict):
            raise InputError(f"the request must be a JSON object, not {quoted(body)}")
        request = validate(_MODELS.get(action, _Request), body, "the request")
        with self._lock:
            if isinstance(request, _NewRequest):
                self._start_again(request)
            elif action == "explain":
                self._hosted.explain()
            elif action != "look":
                self._play(action, request)
            same_game = request.game == self._id
            view = view_of(self._hosted, request.moves if same_game else None)
            return {"game": self._id, **view}

    def finished_record(self) -> Record:
        """The record holds the seed and every feel, so it is kept back until the game is over."""
        with self._lock:
            if not self._hosted.over:
                raise IllegalMoveError("the record can be saved when the game is over")
            return self._hosted.live.recorder.record()

    def close(self) -> None:
        with self._lock:
            self._leave()

    def _seat(self, hosted: HostedGame) -> None:
        self._hosted, self._id, self._recorded = hosted, secrets.token_hex(6), False

    def _play(self, action: str, request: _Request) -> None:
        hosted = self._hosted
        if (request.game, request.moves) != (self._id, len(hosted.game.log)):
            raise StaleScreenError("the game has moved on since this screen last looked")
        if isinstance(request, _MoveRequest):
            choices = Choices(
                request.style, request.speed, request.gently, request.back, request.brace
            )
            hosted.play(request.move, choices)
        elif action == "advance":
            hosted.advance()
        else:
            hosted.let_pass()
        if hosted.over:
            self._hand_over_record()

    def _start_again(self, request: _NewRequest) -> None:
        scenario, names = self._hosted.game.scenario, self._hosted.names
        if request.seats is not None:
            for seat in request.seats:
                self._check(seat)
            players = [with_hand(seat.player, seat.hand) for seat in request.seats]
            scenario = scenario.with_settings({"players": players})
            names = [printable(" ".join(seat.name.split())) for seat in request.seats]
        hosted = HostedGame(scenario, None, names)
        try:
            self._leave()
        finally:  # even if the last game could not be saved
            self._seat(hosted)

    def _check(self, seat: _Seat) -> None:
        if seat.player.lower() not in BUILT_IN and seat.player not in self.players:
            advice = suggest(seat.player, self.players)
            raise InputError(f"there is no player {quoted(seat.player)}; {advice}")
        if letters_in(seat.name.strip()) > LONGEST_NAME:
            raise InputError(f"a name has at most {LONGEST_NAME} letters: {quoted(seat.name)}")

    def _leave(self) -> None:
        self._hosted.close()
        self._hand_over_record()

    def _hand_over_record(self) -> None:
        game = self._hosted.game
        if self._on_record and not self._recorded and any(entry.asked for entry in game.log):
            self._recorded = True
            self._on_record(self._hosted.live.recorder.record())
