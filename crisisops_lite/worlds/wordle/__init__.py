"""Wordle: four reward components, and a curve that is easy to misread.

After a published GRPO run on TextArena's Wordle. The words and the code are our own.
"""

from .world import WordleWorld

WORLDS = (WordleWorld(),)
