"""A game's course by the rules: the position, the log, the die, and whether it has ended."""

import numpy as np

from stacko.errors import IllegalMoveError
from stacko.game.observation import Touch
from stacko.game.record import Ending, MoveRecord
from stacko.game.scenario import Scenario
from stacko.game.seeding import DIE, generator
from stacko.rules import Move, Position, State, Tower
from stacko.rules.moves import FREE_KINDS, ROLLS
from stacko.rules.words import GAME_OVER, allowed


class Progress:
    """All that follows from a game's log and its seed, with no physics."""

    def __init__(self, scenario: Scenario, seed: int, start: Tower, log: list[MoveRecord]) -> None:
        self.state = State.start(start, len(scenario.players), scenario.rules)
        self.log = log
        self.ending: Ending = "unfinished"
        self.blocks_moved = 0
        self.free_moves_left = scenario.limits.free_moves
        self.touches: list[tuple[tuple[Position, Touch], ...]] = [()] * self.state.players
        self._limits, self._seed = scenario.limits, seed
        self._die: np.random.Generator | None = None

    def check(self, move: Move) -> None:
        """The referee's check, and what a played game adds to it."""
        state = self.state
        if self.ending != "unfinished" and not (move.kind == "uno" and state.foul):
            raise IllegalMoveError(f"{move}: {GAME_OVER}")
        if move.kind == "fall":
            raise IllegalMoveError("fall: in a played game, the tower itself says when it falls")
        state.check(move)
        if not self.free_moves_left and move.kind in FREE_KINDS:
            raise IllegalMoveError(
                f"{move}: limits.free_moves allows {self._limits.free_moves} probes, "
                f"switches and straightenings in a row; {allowed(state)}"
            )

    def add(self, entry: MoveRecord, after: State) -> None:
        """Log a move, which has led to the position `after`."""
        self.state, kind = after, entry.move.kind
        self.log.append(entry)
        self.blocks_moved += kind == "place"
        if kind in FREE_KINDS:
            self.free_moves_left = max(self.free_moves_left - 1, 0)
        elif entry.asked and kind != "uno":
            self.free_moves_left = self._limits.free_moves
        if kind == "probe" and entry.feel and entry.position and not entry.fell:
            touches = dict(self.touches[entry.seat - 1])
            touches[entry.position] = Touch(entry.feel, self.blocks_moved, entry.gave_up)
            self.touches[entry.seat - 1] = tuple(touches.items())

    @property
    def roll_is_due(self) -> bool:
        """The die waits while a foul can be called."""
        state = self.state
        return state.phase == "roll" and not (self._at_limit or state.before_placing)

    def roll(self) -> Move:
        self._die = self._die or generator(self._seed, DIE)
        return ROLLS[self._die.integers(len(ROLLS))]

    def notice_ending(self) -> None:
        """A call of UNO can also take an ending back."""
        state = self.state
        if state.outcome:
            self.ending = state.outcome.ending
        elif state.phase == "pull" and not state.pullable:
            self.ending = "no_reach"
        else:
            self.ending = "limit" if self._at_limit else "unfinished"

    @property
    def _at_limit(self) -> bool:
        return self.blocks_moved >= self._limits.max_blocks
