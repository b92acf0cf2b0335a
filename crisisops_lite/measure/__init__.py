"""Figures with their uncertainty: scoreboards, paired differences, advantages, speed."""
