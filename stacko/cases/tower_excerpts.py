"""One moment of a tower game as a case."""

from collections.abc import Sequence

from stacko.cases.writing import case_text, tower_keys
from stacko.game.judge import FURTHER_KEYS, Case, facts_of, follow
from stacko.rules import Move, RuleOptions, State
from stacko.rules.positions import position


def tower_excerpt(case: Case, number: int, note: str) -> str:
    """The case that ends with move `number`. The moves before that one must be legal."""
    states, _ = follow(case._replace(moves=case.moves[: number - 1]))
    # The start of a game, or of a case, is one that a file can give.
    starts = (n for n in range(number - 1, 0, -1) if starts_a_turn(states[n], case.moves[n:number]))
    first = next(starts, 0)
    excerpt = Case(states[first], case.moves[first:number])
    reached, illegal = follow(excerpt)
    notes = [note]
    if illegal:
        notes.append(f"It is illegal: {illegal['reason']}.")
        expect = {"legal": False, "move": illegal["move"]}
    else:
        facts = facts_of(reached[-1])
        expect = {key: facts[key] for key in facts if key not in FURTHER_KEYS or key == "direction"}
    if case.is_record and illegal and not follow(case._replace(moves=case.moves[:number]))[1]:
        notes.append("In the record it stands, as a placing that topples the tower comes first.")
    return tower_case_text(notes, excerpt.start, excerpt.moves, expect)


def tower_case_text(
    notes: Sequence[str], start: State, moves: Sequence[Move], expect: dict[str, object]
) -> str:
    return case_text(notes, tower_keys(start, moves), start.rules, expect)


def starts_a_turn(state: State, moves: Sequence[Move]) -> bool:
    """Whether the keys of a case file can give this very position, for the moves that follow."""
    if state.phase not in ("pull", "roll") or not any(state.tower.layers[-1]):
        return False
    if state.last_move and state.last_move.two_handed and moves and moves[0].kind == "uno":
        return False
    return restated(state, state.rules) == state._replace(last_move=None, before_placing=None)


def restated(state: State, rules: RuleOptions) -> State:
    """What a case file gives that has the keys of `state`, under any rules."""
    return position(
        state.tower,
        state.players,
        rules,
        to_move=state.to_move,
        direction=state.direction,
        last=state.last_block,
        colour=state.named_colour,
        owed=state.owed,
        placed_by=state.last_placers,
    )
