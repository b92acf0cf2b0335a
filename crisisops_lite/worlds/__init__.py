"""The built-in worlds. Importing this package registers their tasks."""

from crisisops_lite.core.registry import register, register_reader

from . import crisis, dispatch, hangman, triage, wordle

register(*crisis.WORLDS, *hangman.WORLDS, *wordle.WORLDS, *triage.WORLDS, *dispatch.WORLDS)
register_reader(crisis.read_scenario, ".yaml", ".yml")
