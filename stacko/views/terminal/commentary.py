"""Watching a game in a terminal: a line for each move, above a tower that keeps up with them."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.text import Text

from stacko.agents.base_table import PlayerQuitError
from stacko.agents.table import Table
from stacko.game import Game, MoveRecord
from stacko.game.falls import WHOLE, fall_of
from stacko.game.hands import is_person
from stacko.inputs.spelling import printable
from stacko.rules import State
from stacko.views.move_words import action_in_words, move_in_words, result_in_words, seat_name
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
