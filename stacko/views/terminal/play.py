"""A game in a terminal: a line for each move, a tower that keeps up, and a seat for a person."""

import re
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Self, TypeVar, get_args

import numpy as np
from rich.console import Console
from rich.live import Live
from rich.text import Text

from stacko.agents.skills import SPEEDS_MM_S, Choices
from stacko.agents.table import PlayerLeftError, PlayerQuitError, Table
from stacko.errors import IllegalMoveError, InputError
from stacko.game import Game, MoveRecord, Observation
from stacko.game.falls import WHOLE, fall_of
from stacko.game.hands import is_person
from stacko.game.observation import Decision
from stacko.inputs.spelling import printable
from stacko.physics.engine import Style, Technique
from stacko.rules import Colour, Move, State
from stacko.rules.moves import FREE_KINDS
from stacko.rules.words import allowed, pull_rule
from stacko.views.move_words import (
    action_in_words,
    feel_in_words,
    move_in_words,
    result_in_words,
    seat_name,
)
from stacko.views.terminal.tower import plain_console, tower_text

_ROWS_FOR_MOVES = 10
_MARGIN_COLUMN = 44


def people_among(game: Game) -> set[int]:
    """The seats of the human players."""
    seats = enumerate(game.scenario.players, start=1)
    return {seat for seat, name in seats if is_person(name)}


def play_in_terminal(
    game: Game,
    *,
    quiet: bool = False,
    pace_s: float = 0.0,
    after_move: Callable[[], object] = lambda: None,
) -> None:
    """Seat the scenario's players at a new game, and tell it as they play."""
    table = Table(game)
    if quiet:
        while not game.over:
            table.advance()
            after_move()
        return
    with Commentary(game, plain_console(), pace_s) as commentary, suppress(PlayerQuitError):
        while not game.over:
            table.move()
            after_move()
            commentary.catch_up()  # a person must hear of a foul before being asked to call it
            table.offer_call()
            commentary.catch_up()


class Commentary:
    """Tells the moves of a new game whenever `catch_up` is called, and its result at the end."""

    def __init__(self, game: Game, console: Console, pace_s: float = 0.0) -> None:
        self._game, self._console = game, console
        self._people = people_among(game)
        self._pace_s = pace_s if console.is_terminal else 0.0
        self._state = State.start(game.tower, game.state.players, game.scenario.rules)
        self._told, self._told_at = 0, time.monotonic()
        self._name_width = max(len(printable(name)) for name in game.scenario.players) + 5
        # A tower that redraws itself would overwrite a person's typing.
        animated = console.is_terminal and not console.is_dumb_terminal and not self._people
        self._live = Live(console=console, auto_refresh=False, transient=True) if animated else None

    def __enter__(self) -> Self:
        scenario = self._game.scenario
        title = f"{printable(scenario.name)}, seed {self._game.seed}"
        self._console.print(f"UNO Stacko: {title}, {scenario.physics.engine} engine", style="bold")
        if self._live:
            self._live.start()
        elif not self._people:
            self._console.print(self._picture(), "\n")
        self.catch_up()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        if self._live:
            self._live.stop()
        if error_type is None:
            if self._game.state.outcome and self._game.state.outcome.ending == "collapse":
                self._console.print("\nThe tower as the game was lost:", end="")
            self._console.print(self._picture(), "\n")
            self._console.print(result_in_words(self._game.record()), style="bold")

    def catch_up(self) -> None:
        for entry in self._game.log[self._told :]:
            time.sleep(max(0.0, self._told_at + self._pace_s - time.monotonic()))
            before, self._state = self._state, self._state.after(entry.move)
            if self._live:
                self._live.update(self._picture())
            self._console.print(self._line(entry))
            if action := action_in_words(before, self._state):
                self._console.print(" " * (self._name_width + 6) + action, style="italic")
            if self._live:
                self._live.refresh()
            self._told, self._told_at = self._told + 1, time.monotonic()

    def _line(self, entry: MoveRecord) -> Text:
        name = seat_name(entry.seat, self._game.scenario.players)
        # People at the table must not learn what the others felt.
        with_feel = not self._people or entry.seat in self._people
        fall = fall_of(self._game.record()) if entry.move.kind == "fall" else WHOLE
        words = move_in_words(entry, with_feel=with_feel, fall=fall)
        if entry.move.kind == "place" and entry.margin_mm is not None:
            words.pad_right(max(1, _MARGIN_COLUMN - self._name_width - len(words)))
            words.append(f"margin {entry.margin_mm:.1f} mm", "dim")
        return Text.assemble(f"Seat {name:<{self._name_width}} ", words)

    def _picture(self) -> Text:
        console = self._console
        rows = max(console.height - _ROWS_FOR_MOVES, 12) if console.is_terminal else None
        return Text("\n") + tower_text(self._state.tower, max_rows=rows)


# A seat for a person. Prompts go to stderr, and answers come from stdin.

HELP = """\
  pull 3b, or 3b         pull a block; a star marks each one that you may pull
  probe 3b               feel whether a block is loose, and push it back
  place a, or a          put the block in your hand on top
  colour red, or red     name the colour of a Wild
  straighten, switch     square the tower; change hands
  tower, help, quit
After a pull you may add: push, tap, slide or swing; slow, steady or fast; back, to go
the other way; gently, to give up if the tower follows.
After a pull or a probe, brace rests a spare finger on the layer above; unbraced does not.
Adding two-handed steadies the tower more, and is a foul."""

_Word = TypeVar("_Word", bound=str)
_LONGEST_LINE = 1000
_BRACES = {"brace": True, "unbraced": False}
_MANNERS = (*get_args(Style), *SPEEDS_MM_S, *_BRACES, "back", "gently")
_ADVERBS = {
    "slowly": "slow",
    "steadily": "steady",
    "quickly": "fast",
    "quick": "fast",
    "braced": "brace",
}


class Human:
    """Shows the tower, and asks until the answer is a legal move."""

    def __init__(self) -> None:
        self._console = plain_console(stderr=True)
        self._shown: object = None

    def reset(self, rng: np.random.Generator) -> None:
        self._shown = None

    def act(self, observation: Observation) -> Decision:
        if self._shown is None:
            self._console.print(HELP)
        if observation.state.phase == "pull":
            self._show_if_changed(observation)
        self._brief(observation)
        while True:
            answer = self._ask(observation.seat)
            if answer in ("", "?", "help"):
                self._console.print(HELP)
            elif answer == "tower":
                self._show(observation)
            else:
                try:
                    return _decision(answer, observation)
                except (InputError, IllegalMoveError) as error:
                    self._console.print(f"Not allowed: {error}", style="bold")

    def react(self, observation: Observation) -> Move | None:
        seat = observation.seat
        while True:
            self._console.print(
                f"Seat {observation.state.to_move} used both hands. To call UNO, type the colour "
                "of their penalty (red, yellow, green or blue); to let it pass, press Enter."
            )
            answer = self._ask(seat)
            if answer in ("", "n", "no", "pass"):
                return None
            colour = re.sub(rf"^uno ({seat} )?", "", answer)
            if colour in tuple(Colour):
                return Move.uno(seat, Colour(colour))

    def _show_if_changed(self, observation: Observation) -> None:
        view = (observation.tower, observation.state.pullable)
        if view != self._shown:
            self._show(observation)

    def _show(self, observation: Observation) -> None:
        self._shown = (observation.tower, observation.state.pullable)
        self._console.print()
        self._console.print(tower_text(observation.tower, marked=observation.state.pullable))

    def _brief(self, observation: Observation) -> None:
        state, say = observation.state, self._console.print
        if state.phase == "pull":
            say(f"You owe {state.owed}; {pull_rule(state)}.")
            for position, felt in observation.felt.items():
                if position in state.pullable or felt.age == 0:
                    when = f" (blocks moved since: {felt.age})" if felt.age else ""
                    say(f"{position} felt {feel_in_words(felt.feel)}{when}.")
        say(f"Now {allowed(state)}.")

    def _ask(self, seat: int) -> str:
        self._console.print(f"seat {seat}> ", end="")
        try:
            line = sys.stdin.readline(_LONGEST_LINE) if sys.stdin else ""
        except UnicodeError:
            raise PlayerLeftError(f"the input for seat {seat} is not text") from None
        if not (line and sys.stdin.isatty()):
            self._console.print()  # nobody's Enter key has ended the prompt's line
        if not line:
            raise PlayerLeftError(f"the input ended while seat {seat} (human) was to answer")
        answer = " ".join(line.lstrip("\ufeff").lower().split())
        if answer in ("quit", "exit", "q"):
            raise PlayerQuitError(f"seat {seat} left the game")
        return answer


def _decision(answer: str, observation: Observation) -> Decision:
    words = [_ADVERBS.get(word, word) for word in answer.split()]
    manners = [word for word in words if word in _MANNERS]
    move = Move.parse(_in_full(" ".join(word for word in words if word not in manners)))
    _require_offered(move, observation)
    brace = _BRACES.get(_one_of(_BRACES, words) or "")
    if move.kind == "probe" and brace is not None:
        manners = [word for word in manners if word not in _BRACES]
        if not manners:
            return move, Technique(brace=brace)
    if move.kind != "pull" or move.position is None:
        if manners:
            raise InputError(f"{manners[0]} goes with a pull, as in pull 3b {manners[0]}")
        return move
    style, speed = _one_of(get_args(Style), words), _one_of(SPEEDS_MM_S, words)
    choices = Choices(style, speed, "gently" in words, "back" in words, brace)
    return move, choices.technique(move.position, observation)


def _one_of(options: Iterable[_Word], words: list[str]) -> _Word | None:
    given = [option for option in options if option in words]
    if len(given) > 1:
        raise InputError(f"a pull is {given[0]} or {given[1]}, not both")
    return given[0] if given else None


def _in_full(short: str) -> str:
    if short[:1].isdigit():
        return f"pull {short}"
    if short.partition(" ")[0] in ("a", "b", "c"):
        return f"place {short}"
    return f"colour {short}" if short in tuple(Colour) else short


def _require_offered(move: Move, observation: Observation) -> None:
    observation.state.check(move)
    if move in observation.legal_moves:
        return
    why = "you have used up your free moves" if move.kind in FREE_KINDS else "that is not up to you"
    raise IllegalMoveError(f"{move}: {why}; {allowed(observation.state)}")
