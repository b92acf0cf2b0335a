"""Learners, and reading what they logged. Only training a language model loads torch."""

from .bridge import Bridge
from .language import train_model
from .linear_run import train
from .logs import read_log
from .run import Run, load_run

__all__ = ["Bridge", "Run", "load_run", "read_log", "train", "train_model"]
