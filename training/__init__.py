"""Training, saving, loading and measuring a run."""

from .folder import load
from .run import Run
from .train_run import adopt, train
from .trainer import Progress

__all__ = ["Progress", "Run", "adopt", "load", "train"]
