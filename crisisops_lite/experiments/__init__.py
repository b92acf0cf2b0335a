"""From an idea for a reward to an answer with error bars: report cards and sweeps."""

from .card import Card
from .grading import report_card, rollout_card
from .sweeps import sweep

__all__ = ["Card", "report_card", "rollout_card", "sweep"]
