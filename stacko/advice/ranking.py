"""Ranking the pulls of a position, as the strategist would, with a reason for each."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from stacko.advice.positions import touches_of
from stacko.agents.risk import pull_risks
from stacko.agents.situations import FASTEST_MM_S, FATAL, Risk
from stacko.agents.skills import balanced_placing
from stacko.agents.strategist import best_colour, best_placing, pull_values
from stacko.errors import InputError
from stacko.game import Felt, Game, Observation, Scenario
from stacko.game.scenario import from_seat
from stacko.inputs.arguments import checked
from stacko.inputs.spelling import counted
from stacko.physics.abilities import abilities
from stacko.physics.ideal import IdealEngine
from stacko.rules import Block, Move, Position, State, Tower
from stacko.rules.house import STANDARD
from stacko.rules.seats import next_seat
from stacko.stability import Arrangement, margin_mm

NODES = 20_000
_FITTED_BLOCKS = range(40, 51)  # the fit used towers of 45
_SLOWEST_MM_S = 150  # of the hands in the fit
_CLEARLY_WORSE = 0.15  # in the search's value, against the best pull


class PullAdvice(NamedTuple):
    """One legal pull, with its risk and the reason for its place in the order."""

    position: Position
    block: Block
    risk: float  # the chance that probing, pulling and placing it topples the tower
    score: float  # from 0 to 1; it ranks the pulls, and is not a calibrated chance to win
    margin_mm: float  # of the tower without the block; not positive if it cannot stand
    reason: str


class Advice(NamedTuple):
    """What `advise` makes of a position."""

    state: State
    pulls: tuple[PullAdvice, ...]  # best first; empty while a block is in hand or a colour is due
    moves: tuple[Move, ...]  # the best way to go on, up to the next pull
    notes: tuple[str, ...]  # reasons for doubt

    def to_dict(self) -> dict[str, Any]:
        """The keys of `stacko advise --json`."""
        pulls = [
            pull._asdict() | {"position": str(pull.position), "block": str(pull.block)}
            for pull in self.pulls
        ]
        return {
            "to_move": self.state.to_move,
            "owed": self.state.owed,
            "moves": list(map(str, self.moves)),
            "pulls": pulls,
            "notes": list(self.notes),
        }


@checked
def advise(
    state: State | Game, scenario: Scenario | None = None, *, felt: Mapping[Any, Any] | None = None
) -> Advice:
    """Rank the legal pulls.

    Args:
        state: The position and its rules, from `joined_game` or a game. Given the `Game` itself,
            margins and placings follow its true poses, and the other two arguments default to its
            scenario and to what the seat to move has felt.
        scenario: The blocks, the table, the engine, and the hand of the seat to move.
        felt: How blocks felt when they were nudged, such as `{"3b": "tight", "3a": "loose"}`. A
            game's `observation().felt` will do too. Any block of a layer tells about the others.

    Raises:
        InputError: The game is over, the die is still to be rolled, the tower cannot stand, or
            `felt` names no block of the tower.
    """
    game = state if isinstance(state, Game) else None
    if isinstance(state, Game):
        felt = state.observation().felt if felt is None else felt
        scenario, state = scenario or state.scenario, state.state
    scenario = scenario or Scenario()
    if state.to_move <= len(scenario.players):
        scenario = from_seat(scenario, state.to_move)
    _require_a_choice(state)
    IdealEngine(state.tower, scenario.blocks, scenario.table)  # refuses a tower that cannot stand
    seen = Observation(state.to_move, state, scenario, touches=touches_of(felt or {}, state.tower))
    poses = (
        game.arrangement()
        if game
        else Arrangement.nominal(state.tower, scenario.blocks, scenario.table)
    )
    seen = seen._replace(shifted=game.observation().shifted) if game else seen
    risks = pull_risks(seen)
    pulls = _ranked(seen, risks, poses) if state.pullable else ()
    moves = [Move.pull(pull.position) for pull in pulls[:1]]
    if not pulls or pulls[0].risk < 1:
        moves += _finish(seen, state.after(moves[0]) if moves else state, risks)
    return Advice(state, pulls, tuple(moves), tuple(_doubts(state, scenario, bool(felt))))


def _require_a_choice(state: State) -> None:
    if state.outcome and state.outcome.ending == "no_match":
        raise InputError('the game is over: no block in reach fits, and rules.no_match is "lose"')
    if state.outcome:
        raise InputError("the game is over: the tower has fallen")
    if state.phase == "roll":
        raise InputError("the die has not been rolled, so no pull is open")
    if state.phase == "pull" and not state.pullable:
        why = "a pull must be below the highest complete layer"
        is_standard = state.rules.house == STANDARD
        raise InputError(
            f"no block is in reach: {why if is_standard else 'the house rules say so'}"
        )


def _ranked(
    seen: Observation, risks: dict[Position, Risk], poses: Arrangement
) -> tuple[PullAdvice, ...]:
    state = seen.state
    values = pull_values(seen, NODES, risks)
    best, pulls = max(values.values(), default=0.0), []
    for position in state.pullable:
        held = state.after(Move.pull(position))
        assert held.in_hand is not None
        margin = round(margin_mm(poses.without(position)), 2)
        risk = risks.get(position, FATAL) if margin > 0 else FATAL
        if risk == FATAL:
            score, reason = 0.0, _why_fatal(state.tower, position)
        else:
            score = values[position] * (1 - risk.topple)
            consequence = _consequence(state, _put_down(seen, held, risks))
            outlook = "; looks worse ahead" if values[position] < best - _CLEARLY_WORSE else ""
            reason = f"{_mechanics(state.tower, position, risk, seen.felt)}; "
            reason += f"{consequence}{outlook}."
        pulls.append(PullAdvice(position, held.in_hand, risk.topple, score, margin, reason))
    return tuple(sorted(pulls, key=lambda pull: (-pull.score, pull.risk, -pull.position.layer)))


def _put_down(seen: Observation, held: State, risks: dict[Position, Risk]) -> State:
    """By the standard rules any slot leaves the next pull the same, as the top is out of reach."""
    state = held.after(balanced_placing(seen._replace(state=held))) if held.in_hand else held
    if state.phase != "colour":
        return state
    return state.after(best_colour(state, NODES // max(len(seen.state.pullable), 1), risks))


def _finish(seen: Observation, state: State, risks: dict[Position, Risk]) -> Iterator[Move]:
    """The placing and the colour that are due."""
    if state.in_hand:
        yield (placing := best_placing(seen._replace(state=state), NODES // 4))
        state = state.after(placing)
    last_move = _put_down(seen, state, risks).last_move
    if last_move and last_move.kind == "colour":
        yield last_move


def _doubts(state: State, scenario: Scenario, has_felt: bool) -> Iterator[str]:
    if not abilities(scenario.physics).simulates:
        if has_felt:
            yield "On the ideal engine it makes no difference how a block feels."
        return
    speed = max(scenario.hand.max_speed_mm_s, _SLOWEST_MM_S)
    fitted = Scenario().with_settings({"hand.max_speed_mm_s": speed})
    if (scenario.blocks, scenario.hand) != (fitted.blocks, fitted.hand):
        yield (
            f"The risks were fitted to the default blocks and hand, at {_SLOWEST_MM_S} to "
            f"{FASTEST_MM_S} mm/s; --simulate uses your settings."
        )
    if scenario.table.tilt_deg:
        yield "The risks were fitted on a level table; they know a tilt only by its margins."
    blocks = sum(1 for _ in state.tower.items()) + (state.in_hand is not None)
    if blocks not in _FITTED_BLOCKS:
        yield f"The risks were fitted to towers of 45 blocks, and this one has {blocks}."


# The parts of the one line that explains a pull.


def _why_fatal(tower: Tower, position: Position) -> str:
    if tower.is_safe(position):
        return "The tower leans too far to stand without it."
    left = sum(map(bool, tower.without(position).layers[position.layer - 1]))
    return f"It leaves layer {position.layer} {'only a side block' if left else 'empty'}."


def _mechanics(tower: Tower, position: Position, risk: Risk, felt: Mapping[Position, Felt]) -> str:
    if position.slot == 1:
        kind = "Centre block"
    else:
        kind = "Side block" if all(tower.layers[position.layer - 1]) else "Last side block"
    above = sum(block is not None for layer in tower.layers[position.layer :] for block in layer)
    feel = f", tight {risk.tight:.0%} of the time" if risk.tight else ""
    if position in felt:
        feel = f", felt {_word(felt[position])}"
    others = sorted(at for at in felt if at.layer == position.layer and at != position)
    if others:
        feel += ", beside " + " and ".join(f"{_word(felt[at])} {at}" for at in others)
    return f"{kind} under {counted(above, 'block')}{feel}"


def _word(felt: Felt) -> str:
    return "loose" if felt.feel.loose and not felt.gave_up else "tight"


def _consequence(before: State, after: State) -> str:
    """What a pull leaves behind, once its block is placed and any colour named."""
    if after.phase == "roll":
        return "the die decides the next pull"
    named = f"with {after.named_colour} named, " if after.named_colour else ""
    safe = len(after.safe_pulls)
    choice = counted(safe, "safe block") if safe else "no safe block"
    if after.outcome:
        choice = "no block that fits"
    if after.to_move == before.to_move:
        return f"{named}leaves you {choice} for your next pull"
    if after.direction != before.direction:
        return f"reverses play, and leaves the player before you {choice}"
    if after.to_move != next_seat(before.to_move, before.direction, before.players):
        return f"skips a player, and leaves the one after {choice}"
    if after.owed > 1 and not after.outcome:
        owed = "two" if after.owed == 2 else after.owed
        return f"the next player owes {owed}, and has {choice} for the first"
    return f"{named}leaves the next player {choice}"
