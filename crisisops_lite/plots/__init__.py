"""Tables to figures."""

from .curves import learning_curves
from .sweeps import sweep_plot
from .training import reward_curves, training_curves

__all__ = ["learning_curves", "reward_curves", "sweep_plot", "training_curves"]
