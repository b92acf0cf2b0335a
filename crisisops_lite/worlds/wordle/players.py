"""The scripted players."""

from crisisops_lite.core.player import Player

from .engine import possible_words
from .model import WORDS, Game, Guess, Observation


def tourist(view: Observation) -> Guess:
    """Never repeats itself, and never reads the marks."""
    return Guess(word=WORDS[17 * len(view.rows)])


def solver(view: Observation) -> Guess:
    """Of the words that fit every mark, the one with the most different letters."""
    return Guess(word=max(possible_words(view), key=lambda word: len(set(word))))


def oracle(game: Game) -> Guess:
    return Guess(word=game.word)


PLAYERS = {policy.__name__: Player.of(policy.__name__, policy) for policy in (tourist, solver)}
PLAYERS["oracle"] = Player.of("oracle", oracle, sees_secrets=True)
