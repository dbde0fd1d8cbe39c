"""The soft lookup of `soft.py` in torch and in log space, so that a reward can train a tracker."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from .soft import SoftTable

_LEAST = 1e-12  # keeps a certainty's gradient finite


class DifferentiableTable:
    """Beliefs are laid out as `SoftTable.cells` lays the values out, with a batch's dialogues first."""

    def __init__(self, table: SoftTable, kind: torch.dtype = torch.float32) -> None:
        cells = table.cells
        self._places = torch.from_numpy(cells.places.T.astype(np.int64).copy())  # [rows, columns]
        self._by_value = torch.from_numpy(cells.places.ravel().argsort(kind="stable") % len(table))
        counts = np.bincount(cells.places.ravel(), minlength=len(cells.priors))
        self._offsets = torch.from_numpy(counts.cumsum() - counts)
        self._gaps = torch.from_numpy(cells.starts[:-1])
        self.columns = torch.from_numpy(np.repeat(np.arange(len(table.names)), np.diff(cells.starts)))
        self.priors = torch.tensor(cells.priors, dtype=kind)
        self._is_value = torch.ones_like(self.priors).index_fill(0, self._gaps, 0)

    def normalised(self, log_weights: Tensor) -> Tensor:
        """Log chances that sum to 1 in each column, from any log weights of [batch, values]."""
        stretches = log_weights.tensor_split(self._gaps[1:], 1)
        return torch.cat([stretch.log_softmax(1) for stretch in stretches], 1)

    def log_posterior(self, log_chances: Tensor, known: Tensor) -> Tensor:
        """From log p of [batch, values] and q of [batch, columns] to [batch, rows]."""
        log_known, log_unknown = (q.clamp(min=_LEAST).log()[:, self.columns] for q in (known, 1 - known))
        factors = torch.logaddexp(log_known + log_chances - self.priors.log(), log_unknown) * self._is_value
        return embedding_bag(self._places, factors.T.contiguous(), mode="sum").T.log_softmax(1)

    def summary(self, log_posterior: Tensor) -> Tensor:
        """[batch, columns + 1]: in bits, the entropy of each column's value and then of the row."""
        posterior = log_posterior.exp()
        masses = embedding_bag(self._by_value, posterior.T.contiguous(), self._offsets, mode="sum").T
        masses = (masses + self.priors * masses[:, self._gaps][:, self.columns]) * self._is_value
        by_value = -masses * masses.clamp(min=_LEAST).log()
        by_column = by_value.new_zeros(len(masses), len(self._gaps)).index_add(1, self.columns, by_value)
        return torch.cat([by_column, -(posterior * log_posterior).sum(1, keepdim=True)], 1) / math.log(2)


def sample_lists(log_posterior: Tensor, count: int, length: int, generator: torch.Generator) -> Tensor:
    """[batch, count, length]: lists of rows, each drawn without replacement by adding Gumbel noise."""
    noise = log_posterior.new_empty(len(log_posterior), count, log_posterior.shape[1])
    scores = log_posterior.detach()[:, None] - noise.exponential_(generator=generator).log()
    return scores.topk(min(length, scores.shape[2])).indices


def log_list_chances(log_posterior: Tensor, lists: Tensor) -> Tensor:
    """[batch, count]: the log chance of drawing each of those lists."""
    drawn = log_posterior.gather(1, lists.flatten(1)).view(lists.shape)
    left = 1 - (drawn.exp().cumsum(2) - drawn.exp())
    return (drawn - left.clamp(min=1e-5).log()).sum(2)
