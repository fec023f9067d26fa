"""The built-in players. `BaseAgent` is a base for your own."""

from stacko.agents.base import BaseAgent
from stacko.agents.careful import Careful, Cheat
from stacko.agents.simple import Random, Safe
from stacko.agents.strategist import Strategist
from stacko.agents.table import Table

__all__ = ["BaseAgent", "Careful", "Cheat", "Random", "Safe", "Strategist", "Table"]
