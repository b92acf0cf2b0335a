"""The built-in worlds. Importing this package registers their tasks."""

from crisisops_lite.core.registry import register, register_reader

from . import crisis, hangman

register(*crisis.WORLDS, *hangman.WORLDS)
register_reader(crisis.read_scenario, ".yaml", ".yml")
