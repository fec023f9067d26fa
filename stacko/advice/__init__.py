"""Advice for a real game: the legal pulls, ranked, each with its risk and a reason."""

from stacko.advice.positions import joined_game
from stacko.advice.ranking import Advice, PullAdvice, advise
from stacko.advice.simulation import Simulated, simulate_pulls

__all__ = ["Advice", "PullAdvice", "Simulated", "advise", "joined_game", "simulate_pulls"]
