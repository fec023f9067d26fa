"""Where the rules meet the physics: scenarios, games, observations and records."""

from stacko.game.game import Game
from stacko.game.observation import Agent, Decision, Felt, Observation, Offset
from stacko.game.record import CAUSES, MoveRecord, Record
from stacko.game.record_file import load_record
from stacko.game.scenario import Scenario, load_scenario

__all__ = [
    "CAUSES",
    "Agent",
    "Decision",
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
