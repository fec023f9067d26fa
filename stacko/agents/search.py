"""Looking ahead with colours: expectimax against opponents who mostly do not look ahead.

A value is the chance that the searching seat wins, if the game goes as this model says.
"""

from collections.abc import Mapping, Sequence

from stacko.agents.board import (
    HORIZON,
    Board,
    Boards,
    HouseBoards,
    NextTurns,
    Turn,
    cell_of,
    house_next_turns,
    label_of,
    next_turns,
    turn_of,
    without_tower,
)
from stacko.agents.situations import NO_RISK, Risk
from stacko.rules import Move, Position, State
from stacko.rules.referee import house_of

# Assumed. On the ideal engine the win rate changes little over a wide range of each.
BEST_REPLY_RATE = 0.2  # how often an opponent finds the move that is worst for us
# A game that is still open is worth players ** -exponent, so 1 would be a fair share.
OPEN_GAME_EXPONENT = 0.35
DIE_OPEN_GAME_EXPONENT = 0.9  # with the die nobody is led into a trap, so it is nearly even
LONE_PULL_WORTH = 0.1  # of a lone safe pull to whoever wins by a fall, beyond an open game
DISCOUNT = 0.005  # each opponent's pull draws a value this far towards open, so quick wins lead

_TAKES_TIGHT = 0.1  # assumed: how readily an opponent takes a tight block, where a loose one is 1.1


def move_values(
    state: State,
    nodes: int,
    risks: Mapping[Position, Risk] | None = None,
    exponent: float = OPEN_GAME_EXPONENT,
) -> dict[Move, float]:
    """The value of each safe pull, placing or colour, provided that the tower survives it.

    The search visits about `nodes` positions at most. `risks` are those of later pulls.
    """
    return Search(state, risks or {}, exponent).move_values(nodes)


class Search:
    """Each position shares its budget among its moves, so narrow lines are followed farthest."""

    def __init__(
        self, state: State, risks: Mapping[Position, Risk], exponent: float = OPEN_GAME_EXPONENT
    ) -> None:
        self.visited = 0
        self._state, self._seat = state, state.to_move
        self._has_house_rules = house_of(state) is not None
        kind = HouseBoards if self._has_house_rules else Boards
        self._boards = boards = kind(state.tower)
        self._safe_pulls, self._moved = boards.safe_pulls, boards.moved
        self._last_top = boards.start[2] + HORIZON
        self._open: float = state.players**-exponent
        self._breadth = 10 if state.rules.edition == "die" else 1  # five faces, for two seats
        typical = sorted(risks.values(), key=lambda risk: risk.topple)
        self._risks = [typical[len(typical) // 2] if typical else NO_RISK] * boards.cells
        for position, risk in risks.items():
            self._risks[cell_of(position)] = risk
        self._survivals = [1 - risk.topple for risk in self._risks]

    def move_values(self, nodes: int) -> dict[Move, float]:
        state = self._state
        moves = [*map(Move.pull, state.safe_pulls)] or state.advancing_moves
        if state.phase == "pull" and not state.safe_pulls:
            return {}
        # An equal share each, or the last move would look best for having been searched deepest.
        return {move: self._value(*self._after(move), nodes // len(moves), True) for move in moves}

    def _after(self, move: Move) -> tuple[Board, NextTurns]:
        state, boards = self._state, self._boards
        if self._has_house_rules:
            return boards.start, house_next_turns(state.after(move))
        if move.position is not None:
            board, label = boards.moved(boards.start, cell_of(move.position))
            return board, turn_of(state).next_after[label]
        following = next_turns(without_tower(state).after(move))
        if move.slot is not None and state.in_hand is not None:
            return boards.placed(boards.start, label_of(state.in_hand), move.slot), following
        return boards.start, following

    def _value(self, board: Board, coming: NextTurns, nodes: int, ours: bool) -> float:
        following, chances = coming
        if len(following) == 1:
            return self._pull(board, following[0], nodes)
        if chances:
            return sum(
                chance * self._pull(board, turn, int(chance * nodes))
                for turn, chance in zip(following, chances, strict=True)
            )
        values = [self._pull(board, turn, nodes // len(following)) for turn in following]
        return max(values) if ours else _imperfect(sum(values) / len(values), min(values))

    def _pull(self, board: Board, turn: Turn, nodes: int) -> float:
        self.visited += 1
        pulls = self._safe_pulls(board, turn.plane, turn.must_fit)
        if_toppled = 1.0 if turn.winner_if_toppled == self._seat else 0.0
        if not pulls:
            return if_toppled
        count = pulls.bit_count()
        if nodes <= count * self._breadth or board[2] >= self._last_top:
            return self._open + (if_toppled - self._open) * LONE_PULL_WORTH / count
        ours, limit = turn.seat == self._seat, self.visited + nodes - 1
        cells, values = [], []
        while pulls:
            cell = pulls.bit_length() - 1
            pulls ^= 1 << cell
            after, label = self._moved(board, cell)
            value = self._value(
                after, turn.next_after[label], (limit - self.visited) // count, ours
            )
            if ours and value * self._survivals[cell] == 1:
                return 1.0
            count -= 1
            cells.append(cell)
            values.append(value * self._survivals[cell] if ours else value)
        return max(values) if ours else self._theirs(cells, values, if_toppled)

    def _theirs(self, cells: Sequence[int], values: Sequence[float], if_toppled: float) -> float:
        """An opponent prefers loose blocks, and so runs a risk only if every block is tight."""
        total = weights = 0.0
        all_tight = least = 1.0
        for cell, value in zip(cells, values, strict=True):
            tight, if_tight, _ = self._risks[cell]
            weight = 1 - tight + _TAKES_TIGHT
            total, weights = total + weight * value, weights + weight
            all_tight *= tight
            least = if_tight if if_tight < least else least
        value = _imperfect(total / weights, min(values))
        value += DISCOUNT * (self._open - value)
        return value + all_tight * least * (if_toppled - value)


def _imperfect(usual: float, worst: float) -> float:
    return usual + BEST_REPLY_RATE * (worst - usual)
