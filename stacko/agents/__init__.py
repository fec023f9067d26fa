"""The built-in players. `BaseAgent` is a base for your own."""

from stacko.agents.simple import BaseAgent, Careful, Cheat, Random, Safe
from stacko.agents.strategist import Strategist
from stacko.agents.table import Table

__all__ = ["BaseAgent", "Careful", "Cheat", "Random", "Safe", "Strategist", "Table"]
