"""Training, saving, loading and measuring a run."""

from .coach import Progress
from .folder import load
from .run import Run
from .trainer import adopt, train

__all__ = ["Progress", "Run", "adopt", "load", "train"]
