"""CrisisOps: command an emergency operations centre. The rules are in docs/world.md."""

from .terms import TASKS
from .world import CrisisWorld

WORLDS = tuple(CrisisWorld(task) for task in TASKS)
