"""Tables to figures."""

from .curves import learning_curves

__all__ = ["learning_curves"]
