"""Why a game was lost: its last move made again, beside the others that were open."""

from stacko.explaining.explanation import Explanation, MarginLoss, Tried
from stacko.explaining.investigation import explain

__all__ = ["Explanation", "MarginLoss", "Tried", "explain"]
