"""Figures with their uncertainty: scoreboards, paired differences, advantages, speed."""

from .evaluation import scoreboard
from .groups import group_advantages, play_group

__all__ = ["group_advantages", "play_group", "scoreboard"]
