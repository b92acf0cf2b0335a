"""Dispatch: what becomes of a penalty when it is squashed through a sigmoid.

After AdityParbat/disaster-response-env on Hugging Face, from its description. The code is our own.
"""

from .city import TASKS
from .world import DispatchWorld

WORLDS = tuple(DispatchWorld(task) for task in TASKS)
