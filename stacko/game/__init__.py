"""Where the rules meet the physics: scenarios, games, observations and records."""

from stacko.game.game import Game
from stacko.game.observation import Agent, Felt, Observation, Offset
from stacko.game.record import CAUSES, MoveRecord, Record, load_record
from stacko.game.scenario import Scenario, load_scenario

__all__ = [
    "CAUSES",
    "Agent",
    "Felt",
    "Game",
    "MoveRecord",
    "Observation",
    "Offset",
    "Record",
    "Scenario",
    "load_record",
    "load_scenario",
]
