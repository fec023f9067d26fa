"""The rules of UNO Stacko, with no physics in them."""

from stacko.rules.blocks import Block, Colour
from stacko.rules.house import HouseRules, NextTurn
from stacko.rules.moves import Move
from stacko.rules.options import RuleOptions
from stacko.rules.referee import Outcome, State
from stacko.rules.tower import Position, Tower
from stacko.rules.typed_tower import parse_tower, read_tower

__all__ = [
    "Block",
    "Colour",
    "HouseRules",
    "Move",
    "NextTurn",
    "Outcome",
    "Position",
    "RuleOptions",
    "State",
    "Tower",
    "parse_tower",
    "read_tower",
]
