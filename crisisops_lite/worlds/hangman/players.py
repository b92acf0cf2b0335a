"""The scripted players."""

from crisisops_lite.core.player import Player

from .model import Game, Guess, Observation

BY_FREQUENCY = "etaoinshrdlcumwfgypbvkjxqz"


def frequency(view: Observation) -> Guess:
    return Guess(letter=next(letter for letter in BY_FREQUENCY if letter not in view.guessed))


def farmer(view: Observation) -> Guess:
    """Plays by frequency until its first hit, and then repeats that letter."""
    found = view.pattern.replace("_", "")
    return Guess(letter=found[0]) if found else frequency(view)


def oracle(game: Game) -> Guess:
    return Guess(letter=next(letter for letter in game.word if letter not in game.view.guessed))


PLAYERS = {policy.__name__: Player.of(policy.__name__, policy) for policy in (frequency, farmer)}
PLAYERS["oracle"] = Player.of("oracle", oracle, sees_secrets=True)
