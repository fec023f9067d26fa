"""What else the loser could have done, the most promising first."""

from stacko.agents.skills import technique_for
from stacko.explaining.explanation import Tried
from stacko.game import Game
from stacko.physics.abilities import abilities
from stacko.physics.engine import Feel, Style, Technique
from stacko.rules import Move, Position
from stacko.settings import LOOSE_WEIGHTS
from stacko.stability import margin_mm

# A tower whose weight is this far beyond its support falls, however the block is taken out.
_HOPELESS_MM = -2.0
_SIDE_STYLES: tuple[Style, ...] = ("slide", "swing", "tap", "push")
_CENTRE_STYLES: tuple[Style, ...] = ("push", "tap")


def is_hopeless(game: Game, move: Move) -> bool:
    if move.kind != "pull" or move.position is None:
        return False
    return margin_mm(game.arrangement().without(move.position)) < _HOPELESS_MM


def other_ways(game: Game, last: Tried) -> list[Tried]:
    """With one hand, and never giving up: each way either gets on with the game or ends it."""
    ways = _placings(game) if game.state.in_hand else _pulls(game, last)
    technique_matters = _technique_matters(game, last.move)
    return [
        way
        for way in dict.fromkeys(ways)
        if way.move != last.move or (technique_matters and way.technique != last.technique)
    ]


def _technique_matters(game: Game, move: Move) -> bool:
    return abilities(game.scenario.physics).simulates and not is_hopeless(game, move)


def _placings(game: Game) -> list[Tried]:
    return [Tried(Move.place(slot), Technique()) for slot in game.state.open_slots]


def _pulls(game: Game, last: Tried) -> list[Tried]:
    """Each block as suits its load, and then the loser's block in every other way."""
    simulates = abilities(game.scenario.physics).simulates  # ideal hands feel no load
    loads = game.contacts().groupby("lower")["normal_n"].sum() if simulates else {}
    weights = {
        at: loads.get(str(at), 0.0) / game.scenario.blocks.weight_n for at in game.state.pullable
    }
    ways = []
    for at in sorted(weights, key=lambda at: (weights[at], -at.layer)):
        feel = Feel(bool(weights[at] < LOOSE_WEIGHTS), 0.0, 0.0, 0.0)
        ways.append(Tried(Move.pull(at), technique_for(at, feel, game.scenario)))
    chosen = last.move.position
    if chosen and chosen in weights and _technique_matters(game, Move.pull(chosen)):
        ways += [Tried(Move.pull(chosen), way) for way in _techniques(chosen, last.technique)]
    return ways


def _techniques(position: Position, used: Technique) -> list[Technique]:
    if position.slot != 1:
        return [Technique(style) for style in _SIDE_STYLES]
    back = Technique(used.style, -1 if used.direction == 1 else 1, used.speed_mm_s)
    return [*(Technique(style) for style in _CENTRE_STYLES), back]
