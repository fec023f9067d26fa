"""What else the loser could have done, chosen only by what they could see and had felt."""

from dataclasses import replace

from stacko.agents.risk import pull_risks
from stacko.agents.skills import technique_for
from stacko.explaining.explanation import Tried
from stacko.game import Game, Observation
from stacko.physics.abilities import abilities
from stacko.physics.engine import Style, Technique
from stacko.rules import Move, Position
from stacko.stability import margin_mm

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
