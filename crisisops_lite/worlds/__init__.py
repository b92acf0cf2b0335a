"""The built-in worlds. Importing this package registers their tasks."""

from crisisops_lite.core.registry import register

from . import crisis, hangman

register(*crisis.WORLDS, *hangman.WORLDS)
