"""Tables to figures."""

from .curves import learning_curves
from .sweeps import sweep_plot

__all__ = ["learning_curves", "sweep_plot"]
