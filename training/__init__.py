"""Training, saving, loading and measuring a run."""

from .folder import load
from .run import Run
from .trainer import Progress, train

__all__ = ["Progress", "Run", "load", "train"]
