"""Training, saving, loading and measuring a run."""

from .run import Run, load
from .trainer import Progress, train

__all__ = ["Progress", "Run", "load", "train"]
