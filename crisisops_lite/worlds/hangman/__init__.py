"""Hangman: a world so small that its figures can be worked out exactly.

After the word game in Module 4 of the OpenEnv course.
"""

from .world import HangmanWorld

WORLDS = (HangmanWorld(),)
