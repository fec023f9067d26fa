"""Which moves to make again from the position before a fall, and how often to make each."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stacko.agents.risk import pull_risks
from stacko.agents.skills import technique_for
from stacko.explaining.explanation import Tried
from stacko.game import Game, Observation
from stacko.game.branching import try_move
from stacko.inputs.arguments import DRAWN_SEEDS
from stacko.physics.abilities import abilities
from stacko.physics.engine import Reason, Style, Technique
from stacko.rules import Move, Position
from stacko.stability import margin_mm

# What else the loser could have done, chosen only by what they could see and had felt.

# A tower whose weight is this far beyond its support falls, however the block is taken out.
_HOPELESS_MM = -2.0
# A block is seen to be safer if its risk is under this share of another's, and less by so much.
_SAFER_SHARE, _SAFER_BY = 0.5, 0.05
_SIDE_STYLES: tuple[Style, ...] = ("slide", "swing", "tap", "push")
_CENTRE_STYLES: tuple[Style, ...] = ("push", "tap")


def is_hopeless(game: Game, move: Move) -> bool:
    if move.kind != "pull" or move.position is None:
        return False
    return margin_mm(game.arrangement().without(move.position)) < _HOPELESS_MM


def other_ways(seen: Observation, last: Tried) -> list[Tried]:
    """With one hand, and never giving up: each way either gets on with the game or ends it.

    The evident ways come first, and among equals the ones that looked safest.
    """
    if seen.state.in_hand:
        ways = [Tried(Move.place(slot), Technique()) for slot in seen.state.open_slots]
    else:
        ways = _pulls(seen, last)
    forced = replace(last.technique, give_up_mm=None, give_up_n=None)
    by_technique = abilities(seen.scenario.physics).simulates
    first = {(way.move, way.technique): way for way in reversed(ways)}
    return [
        way
        for way in sorted(ways, key=lambda way: not way.evident)
        if first[way.move, way.technique] is way
        and (way.move != last.move or (by_technique and way.technique != forced))
    ]


def _pulls(seen: Observation, last: Tried) -> list[Tried]:
    """Each block as suits how it felt, and then the loser's block in every other way."""
    known, chosen = pull_risks(seen), last.move.position
    risks = {at: known[at].topple if at in known else 1.0 for at in seen.state.pullable}
    felt = {at: memory.feel for at, memory in seen.felt.items()}
    loose = {at for at, memory in seen.felt.items() if memory.feel.loose and not memory.age}
    # A probe or a straightening is no rash choice, so only a block that felt loose beats it.
    taken = risks[chosen] if chosen in risks and last.move.kind == "pull" else 0.0

    def evident(at: Position) -> bool:
        if risks[at] == 1:
            return False
        if at == chosen:
            return last.move.kind == "pull"
        looked_safer = risks[at] <= min(_SAFER_SHARE * taken, taken - _SAFER_BY)
        return taken == 1 or looked_safer or (at in loose and chosen not in loose)

    ways = [
        Tried(Move.pull(at), technique_for(at, felt.get(at), seen.scenario), evident=evident(at))
        for at in sorted(risks, key=lambda at: (risks[at], -at.layer))
    ]
    if chosen and risks.get(chosen, 1) < 1 and abilities(seen.scenario.physics).simulates:
        others = _techniques(chosen, last.technique)
        ways += [Tried(Move.pull(chosen), technique, evident=False) for technique in others]
    return ways


def _techniques(position: Position, used: Technique) -> list[Technique]:
    if position.slot != 1:
        return [Technique(style) for style in _SIDE_STYLES]
    back = Technique(used.style, -1 if used.direction == 1 else 1, used.speed_mm_s)
    return [*(Technique(style) for style in _CENTRE_STYLES), back]


# Sharing out the work among the moves.

# The default effort is counted in the engine's work rather than in seconds, so that a seed gives
# one answer on a fast machine and a slow one.
_WORK = 1.3e6
_USUAL_HZ = 2000
_LAST_SHARE, _FIRST_ROUND_SHARE = 0.5, 0.8
_GIVEN_UP_AT = 0.7  # which two falls in two trials exceed
_IF_HOPELESS, _MOST, _FINALISTS = 2, 8, 3


class Trials:
    """The nth trial of every move has the same seed. `tell` gets the share done, and the move."""

    def __init__(self, game: Game, seed: int, tell: Callable[[float, Tried], None]) -> None:
        self._game, self._seed, self._tell = game, seed, tell
        self._spent = 0.0  # as a share of the whole
        self._reasons: Counter[tuple[Move, Technique, Reason]] = Counter()

    def equally(self, ways: list[Tried], trials: int) -> list[Tried]:
        tried = list(ways)
        for done in range(trials * len(ways)):
            index = done // trials
            self._tell(done / (trials * len(ways)), tried[index])
            tried[index] = self._trial(tried[index])
        return tried

    def within_effort(self, last: Tried, others: list[Tried], *, hopeless: bool) -> list[Tried]:
        """The last move first, then each other once, and then the best of the evident ones."""
        while last.trials < (_IF_HOPELESS if hopeless else _MOST) and self._spent < _LAST_SHARE:
            last = self._announced_trial(last)
        tried: list[Tried] = []
        for way in others:
            if self._spent < _FIRST_ROUND_SHARE or not tried:
                tried.append(self._announced_trial(way))
        while self._spent < 1:
            finalists = sorted(tried, key=_priority)[:_FINALISTS]
            if not (way_due := next((way for way in finalists if way.trials < _MOST), None)):
                break
            tried[tried.index(way_due)] = self._announced_trial(way_due)
        return [last, *tried]

    def usual_reason(self, way: Tried) -> Reason | None:
        """The commonest among this way's falls."""
        found = (key for key, _ in self._reasons.most_common())
        return next((why for *made, why in found if made == [way.move, way.technique]), None)

    def _announced_trial(self, way: Tried) -> Tried:
        self._tell(min(self._spent, 1.0), way)
        return self._trial(way)

    def _trial(self, way: Tried) -> Tried:
        scenario = self._game.scenario
        seed = int(np.random.default_rng([self._seed, way.trials]).integers(DRAWN_SEEDS))
        entry, work, _ = try_move(self._game, way.move, way.technique, seed=seed)
        # An engine that takes longer steps divides them.
        work_per_step = _USUAL_HZ / (abilities(scenario.physics).base_hz or _USUAL_HZ)
        self._spent += work * work_per_step / _WORK
        if entry.reason:
            self._reasons[way.move, way.technique, entry.reason] += 1
        return way._replace(
            trials=way.trials + 1,
            falls=way.falls + entry.fell,
            gave_up=way.gave_up + (entry.gave_up and not entry.fell),
        )


def _priority(way: Tried) -> tuple[bool, float]:
    """An evident way decides the verdict, so it comes first for as long as it may be safe."""
    rate = likely_fall_rate(way)
    return not (way.evident and rate < _GIVEN_UP_AT), rate


def likely_fall_rate(way: Tried) -> float:
    """Laplace's rule, by which no fall in eight trials ranks before no fall in one."""
    return (way.falls + 1) / (way.trials + 2) if way.trials else 1.0
