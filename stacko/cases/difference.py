"""Searching seeded games for a position on which two sets of rules disagree."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from stacko.cases.excerpts import as_toml, restated, starts_a_turn, tower_case_text
from stacko.errors import InputError
from stacko.game import Scenario, load_scenario
from stacko.game.judge import facts_of
from stacko.game.seeding import starting_tower
from stacko.inputs.arguments import checked, seed_or_random
from stacko.inputs.files import PathLike
from stacko.inputs.validation import validate
from stacko.rules import Colour, Move, Position, RuleOptions, State, Tower
from stacko.rules.house import RulesLike
from stacko.rules.options import with_house
from stacko.rules.seats import MAX_PLAYERS, MIN_PLAYERS, check_player_count

Rules = RuleOptions | Mapping[str, Any] | RulesLike

GAMES = 200
MAX_GAMES = 1_000_000
_LONGEST_GAME = 400  # moves; house rules can make a game endless
_FOULS = 0.05  # the share of moves that are two-handed, so that penalties are tried too
# What one rule can change. The rest, such as safe_pulls, follows from these.
_COMPARED = (
    *("phase", "to_move", "direction", "owed", "pullable", "in_reach", "slots"),
    *("winner", "toppler"),
)


class _Found(NamedTuple):
    """Moves that both sets of rules allow from the start of a turn, and what each says then."""

    start: State
    moves: tuple[Move, ...]
    facts: tuple[dict[str, Any], dict[str, Any]]

    @property
    def keys(self) -> list[str]:
        first, second = self.facts
        return [key for key in _COMPARED if first.get(key) != second.get(key)]

    @property
    def size(self) -> tuple[int, int, int]:
        return len(self.moves), self.start.tower.height, self.start.players

    @property
    def is_stuck(self) -> bool:
        return any(facts["phase"] == "pull" and not facts["pullable"] for facts in self.facts)


@checked
def find_difference(
    first: Rules,
    second: Rules,
    *,
    games: int = GAMES,
    seed: int | None = None,
    players: int | None = None,
    scenario: Scenario | PathLike = "ideal",
) -> str | None:
    """The text of the shortest case found on which two sets of rules disagree, or None.

    The case has the second set's rules, and expects what they say. Its notes give the first's
    answer. None does not prove that the rules agree: the games are a sample.

    Args:
        first: A HouseRules class, its `module:Class` or "standard"; or a dict of options, such as
            `{"no_match": "lose", "house": YourRules}`; or a whole RuleOptions.
        second: The same, for the other set.
        games: How many games of random safe moves to play, by the rules alone. Every other one
            has only the upper part of its tower.
        seed: Repeats a search. By default a random one.
        players: How many seats. By default the games take each number from 2 to 10 in turn.
        scenario: It gives the towers, and the options that neither set changes.

    Raises:
        InputError: An argument is bad, or a class cannot be imported.
        RulesError: The house rules failed.
    """
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"games must be from 1 to {MAX_GAMES:,}, not {games}")
    counts = range(MIN_PLAYERS, MAX_PLAYERS + 1) if players is None else [players]
    scenario, seed = load_scenario(scenario), seed_or_random(seed)
    pair = _options(first, scenario.rules), _options(second, scenario.rules)
    best: _Found | None = None
    for game in range(games):
        shuffle, choices = np.random.SeedSequence(seed, spawn_key=(game,)).spawn(2)
        tower = starting_tower(scenario.model_copy(update={"rules": pair[1]}), shuffle)
        seats = check_player_count(counts[game % len(counts)])
        rng = np.random.default_rng(choices)
        if game % 2 and tower.height > 2:  # it takes a low tower to run out of blocks that fit
            tower = Tower(tower.layers[-int(rng.integers(2, tower.height)) :])
        found = _play(tower, seats, pair, rng)
        if found and (best is None or len(found.moves) <= len(best.moves)):
            best = min(best or found, _shrunk(found, pair), key=lambda one: one.size)
    return None if best is None else _text(best, pair[0], seed)


def _options(given: Rules, base: RuleOptions) -> RuleOptions:
    if isinstance(given, Mapping):
        given = validate(RuleOptions, dict(base) | dict(given), "rules")
    if isinstance(given, RuleOptions):
        return with_house(given, given.house)
    return with_house(base, given)


def _play(
    tower: Tower, players: int, pair: Sequence[RuleOptions], rng: np.random.Generator
) -> _Found | None:
    """Play under both sets at once, and cut the game to its last turn when they part."""
    one, other = (State.start(tower, players, rules) for rules in pair)
    states: list[State] = []
    moves: list[Move] = []
    while len(moves) < _LONGEST_GAME:
        states.append(other)
        if _compared(one) != _compared(other):
            starts = [
                n for n, state in enumerate(states) if n == 0 or starts_a_turn(state, moves[n:])
            ]
            tried = (_tried(states[n], moves[n:], pair) for n in reversed(starts))
            return next(filter(None, tried), None)
        if not (choices := _choices(other, rng)):
            break
        moves.append(choices[int(rng.integers(len(choices)))])
        one, other = one.after(moves[-1]), other.after(moves[-1])
    return None


def _compared(state: State) -> tuple[object, ...]:
    reachable = state.reachable if state.phase == "pull" else ()
    turn = (state.to_move, state.direction, state.owed, state.pullable, reachable, state.open_slots)
    return (state.outcome,) if state.outcome else (state.phase, *turn)


def _choices(state: State, rng: np.random.Generator) -> Sequence[Move]:
    if state.foul:
        return [Move.uno(state.callers[0], colour) for colour in Colour]
    if state.phase not in ("pull", "place"):
        return state.advancing_moves
    two_handed = bool(rng.random() < _FOULS)
    if state.phase == "place":
        return [Move.place(slot, two_handed=two_handed) for slot in state.open_slots]
    return [Move.pull(at, two_handed=two_handed) for at in state.safe_pulls]


def _tried(start: State, moves: Sequence[Move], pair: Sequence[RuleOptions]) -> _Found | None:
    """The case with these keys, up to where the rules part; None if they do not."""
    one, other = (restated(start, rules) for rules in pair)
    start = other
    for made in range(len(moves) + 1):
        if _compared(one) != _compared(other):
            return _Found(start, tuple(moves[:made]), (facts_of(one), facts_of(other)))
        if made == len(moves) or moves[made] not in other.legal_moves(moves[made].caller):
            break
        one, other = one.after(moves[made]), other.after(moves[made])
    return None


def _shrunk(found: _Found, pair: Sequence[RuleOptions]) -> _Found:
    """Take out each foul and each layer that the difference can do without."""
    for start, moves in chain(_without_a_foul(found), _without_a_layer(found)):
        smaller = _tried(start, moves, pair)
        # A tower with nothing to pull would show less of what the rule does.
        if smaller and smaller.keys == found.keys and smaller.is_stuck <= found.is_stuck:
            return _shrunk(smaller, pair)
    return found


def _without_a_foul(found: _Found) -> Iterator[tuple[State, list[Move]]]:
    for n, move in enumerate(moves := found.moves):
        if move.two_handed:
            yield found.start, [*moves[:n], move._replace(two_handed=False), *moves[n + 1 :]]


def _without_a_layer(found: _Found) -> Iterator[tuple[State, list[Move]]]:
    layers = found.start.tower.layers
    touched = {move.position.layer for move in found.moves if move.position}
    for gone in sorted(set(range(1, len(layers))) - touched):  # the top has the last block
        tower = Tower(layers[: gone - 1] + layers[gone:])
        yield found.start._replace(tower=tower), [_lowered(move, gone) for move in found.moves]


def _lowered(move: Move, gone: int) -> Move:
    if move.position is None or move.position.layer < gone:
        return move
    return move._replace(position=Position(move.position.layer - 1, move.position.slot))


def _text(found: _Found, first: RuleOptions, seed: int) -> str:
    theirs, ours = ({key: said[key] for key in found.keys if key in said} for said in found.facts)
    options = first.model_dump(mode="json", exclude_defaults=True)
    name = ", ".join(f"{key} = {as_toml(value)}" for key, value in options.items())
    notes = [
        f"The shortest difference found with seed {seed}. This case expects what its rules say.",
        f"Under {name or 'the standard rules'}, the same moves give:",
        *(f"{key} = {as_toml(value)}" for key, value in theirs.items()),
    ]
    return tower_case_text(notes, found.start, found.moves, {"legal": True} | ours)
