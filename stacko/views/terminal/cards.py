"""Card UNO in a terminal: a commentary, and a seat for a person."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from rich.columns import Columns
from rich.console import Console
from rich.text import Text

from stacko.agents.table import PlayerLeftError, PlayerQuitError
from stacko.cards import (
    Card,
    CardAgent,
    CardGame,
    CardMove,
    CardObservation,
    CardRecord,
)
from stacko.cards.agents import catch_opponent
from stacko.cards.deck import CARDS
from stacko.cards.round import Round
from stacko.cards.table import CardTable
from stacko.errors import InputError
from stacko.inputs.spelling import counted
from stacko.rules.blocks import WILD, Block
from stacko.views.palette import block_text
from stacko.views.terminal.tower import plain_console

HELP = """\
Type the number of a choice, or a move such as play R5, r5, w blue or draw.
Add uno when you play your last card but one.
You may also type catch SEAT, prompt SEAT, misplay CARD or quit.
S is Skip, R Reverse, D Draw Two, W Wild and W4 Wild Draw Four."""
_SAID = {
    "draw": "draws",
    "pass": "passes",
    "accept": "accepts",
    "challenge": "challenges",
    "catch": "is caught without calling UNO",
    "prompt": "is fined for prompting",
}
_NO_WINNER = {
    "blocked": "Nobody wins: everybody passed with nothing to draw",
    "limit": "Nobody wins: the game reached limits.moves",
    "unfinished": "The game was left unfinished",
}


def play_in_terminal(game: CardGame, *, quiet: bool = False) -> None:
    """Seat the scenario's players and tell the game. If `quiet`, only people at it are told."""
    names = game.scenario.players
    people = [seat for seat, name in enumerate(names, 1) if name.lower() == "human"]
    players = [
        HumanCardAgent(shared_screen=len(people) > 1) if seat in people else name
        for seat, name in enumerate(names, 1)
    ]
    table, console = CardTable(game, players), plain_console()
    commentary = Commentary(game, console) if people or not quiet else None
    with suppress(PlayerQuitError):
        while not game.over:
            table.advance()
            if commentary:
                commentary.catch_up()
    if commentary:
        console.print(result_in_words(game.record()), style="bold")


def _cards(cards: Iterable[Card]) -> Text:
    # A card is coloured like the block of its colour.
    return Text(" ").join(
        block_text(Block(card.colour, card.face) if card.colour else WILD, str(card))
        for card in cards
    )


def _numbers(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))


class Commentary:
    """Tells what everyone at the table can see."""

    def __init__(self, game: CardGame, console: Console) -> None:
        self._game, self._console = game, console
        seats = enumerate(game.scenario.players, 1)
        console.print(", ".join(f"Seat {seat}: {name}" for seat, name in seats))
        self._tell_deal()

    def catch_up(self) -> None:
        """Call this after each move."""
        if len(self._round.log) > self._moves_told:
            self._moves_told += 1
            self._tell_move(self._round, self._game)
        if self._game.round is not self._round:
            self._tell_deal()

    def _tell_deal(self) -> None:
        game = self._game
        self._round, self._moves_told = game.round, 0
        opening = f"Round {len(game.rounds)}. Seat {game.dealer} deals, and turns up"
        self._console.print(opening, _cards([game.round.top]))

    def _tell_move(self, played: Round, game: CardGame) -> None:
        seat, move = played.log[-1]
        line = Text(f"Seat {move.seat if move.kind in ('catch', 'prompt') else seat} ")
        line += _in_words(move)
        line.pad_right(max(1, 44 - len(line)))
        self._console.print(line.append(f"hands {_numbers(map(len, played.hands))}", "dim"))
        if played.outcome and game.scenario.mode == "match":
            winner, _, score = played.outcome
            result = f"Seat {winner} goes out and scores {score}" if winner else "Blocked"
            self._console.print(f"{result}. Scores: {_numbers(game.scores)}\n", style="bold")


def _in_words(move: CardMove) -> Text:
    if move.card is None:
        return Text(_SAID.get(move.kind, f"names {move.colour}"))
    words = Text(f"{move.kind}s ") + _cards([move.card])
    if move.colour:
        words.append(f", naming {move.colour}")
    if move.seat:
        words.append(f", swapping with seat {move.seat}")
    return words.append(": UNO!" if move.uno else "")


def result_in_words(record: CardRecord) -> str:
    moves = counted(record.length, "move")
    if record.winner is None:
        return f"{_NO_WINNER[record.ending]}, after {moves}."
    names = " and ".join(f"{seat} ({record.settings.players[seat - 1]})" for seat in record.winners)
    who = f"Seats {names} win" if len(record.winners) > 1 else f"Seat {names} wins"
    points = record.scores[record.winner - 1]
    return f"{who} the {record.settings.mode} with {counted(points, 'point')}, after {moves}."


class HumanCardAgent(CardAgent):
    """Asks a person. With `shared_screen`, a hand shows only while its player has the keyboard."""

    def __init__(self, *, shared_screen: bool = False) -> None:
        self._console = plain_console(stderr=True)
        self._shared_screen = shared_screen
        self._last_shown: tuple[Card, ...] | None = None
        self._knows_help = False
        self._refusal: str | None = None

    def act(self, observation: CardObservation) -> CardMove:
        refusal, self._refusal = self._refusal, None
        has_keyboard = refusal is not None or observation.phase == "drawn"
        if self._shared_screen and not has_keyboard:
            self._ask(f"Seat {observation.seat}: take the keyboard, and press Enter. ")
        # The choices leave out the call: remembering it is the player's job.
        choices = [replace(move, uno=False) for move in observation.legal_moves]
        with_privacy = self._shared_screen and self._console.set_alt_screen(True)
        try:
            self._show(observation, choices)
            if refusal:
                self._console.print(f"Not allowed: {refusal}.", style="bold")
            return self._choose(choices)
        finally:
            if with_privacy:
                self._console.set_alt_screen(False)

    def react(self, observation: CardObservation) -> CardMove | None:
        catch = catch_opponent(observation)
        if catch is None:
            return None
        question = f"Seat {observation.seat}: catch seat {catch.seat} for not calling UNO? [Y/n] "
        return None if self._ask(question).startswith("n") else catch

    def try_again(self, reason: str) -> None:
        """The reason may name a hidden card, so it waits until the hand is shown again."""
        self._refusal = reason

    def _show(self, seen: CardObservation, choices: list[CardMove]) -> None:
        say = self._console.print
        if not self._knows_help:
            self._knows_help = True
            say(HELP)
        if seen.shown and seen.shown is not self._last_shown:
            self._last_shown = seen.shown
            say("Your challenge showed", _cards(sorted(seen.shown)))
        way = "clockwise" if seen.direction > 0 else "anticlockwise"
        state = f"({seen.colour or 'no colour yet'}), {way}, hands {_numbers(seen.hand_sizes)}"
        say("\nOn top:", _cards([seen.top]), state)
        say(f"Seat {seen.seat}, you hold", _cards(sorted(seen.hand)))
        say(Columns([Text(f"[{n}] {move} ") for n, move in enumerate(choices, 1)]), soft_wrap=False)

    def _choose(self, choices: list[CardMove]) -> CardMove:
        numbered = {str(number): str(move) for number, move in enumerate(choices, 1)}
        while True:
            first, _, rest = self._ask("> ").partition(" ")
            if first in ("", "?", "help"):
                self._console.print(HELP)
            elif first.isdigit() and first not in numbered:
                self._console.print(f"The choices are 1 to {len(choices)}.")
            else:
                start = f"play {first}" if first.upper() in CARDS else numbered.get(first, first)
                try:
                    return CardMove.parse(f"{start} {rest}".strip())
                except InputError as error:
                    self._console.print(str(error))

    def _ask(self, question: str) -> str:
        try:
            answer = " ".join(self._console.input(Text(question)).lstrip("\ufeff").lower().split())
        except (EOFError, UnicodeError):
            self._console.print()
            raise PlayerLeftError("the input ended while a human player was to answer") from None
        if answer in ("quit", "exit", "q"):
            raise PlayerQuitError("a player left the game")
        return answer
