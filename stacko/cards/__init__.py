"""Classic card UNO: its rules, its agents and its records."""

from stacko.cards.agents import CardAgent
from stacko.cards.deck import Card
from stacko.cards.game import CardGame
from stacko.cards.judge import check
from stacko.cards.moves import CardMove
from stacko.cards.record import CardRecord, load_record
from stacko.cards.round import CardObservation
from stacko.cards.scenario import CardRules, CardScenario, load_scenario
from stacko.cards.table import play

__all__ = [
    "Card",
    "CardAgent",
    "CardGame",
    "CardMove",
    "CardObservation",
    "CardRecord",
    "CardRules",
    "CardScenario",
    "check",
    "load_record",
    "load_scenario",
    "play",
]
