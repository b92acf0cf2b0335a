"""The scripted players."""

from crisisops_lite.core.player import Player

from .model import Guess, Observation

BY_FREQUENCY = "etaoinshrdlcumwfgypbvkjxqz"


def frequency(view: Observation) -> Guess:
    return Guess(letter=next(letter for letter in BY_FREQUENCY if letter not in view.guessed))


def farmer(view: Observation) -> Guess:
    """Plays by frequency until its first hit, and then repeats that letter."""
    found = view.pattern.replace("_", "")
    return Guess(letter=found[0]) if found else frequency(view)


PLAYERS = {policy.__name__: Player.of(policy.__name__, policy) for policy in (frequency, farmer)}
