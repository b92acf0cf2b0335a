"""CrisisOps: command an emergency operations centre. The rules are in docs/worlds.md."""

from pathlib import Path

from .terms import TASKS
from .world import CrisisWorld, DrawnCrisis

WORLDS = tuple(DrawnCrisis(task) for task in TASKS)


def read_scenario(path: Path) -> CrisisWorld:
    from .written import WrittenCrisis  # YAML loads only when there is a file to read.

    return WrittenCrisis(path)
