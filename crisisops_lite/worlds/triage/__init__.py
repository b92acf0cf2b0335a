"""Ticket triage: a dense reward that answers questions.

After github.com/letsjoyn/meta-scalar-hack, from its description. The tickets and code are our own.
"""

from .tickets import TASKS
from .world import TriageWorld

WORLDS = tuple(TriageWorld(task) for task in TASKS)
