"""A replay buffer of a vector env's steps. Each observation is stored once, in half precision."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..agent.observation import DIALOGUE_FACTS, SLOT_FACTS
from .network import Packed, live_slots
from .trainable import to_torch


class Transitions(NamedTuple):
    before: Packed
    actions: Tensor
    returns: Tensor  # the discounted rewards of up to `steps` turns
    discounts: Tensor  # of the value after them; 0 if the dialogue ended
    after: Packed


class Replay:
    """A ring of steps. Entry `step * copies + copy` is followed, in its dialogue, by that plus `copies`."""

    def __init__(self, capacity: int, copies: int, facts: int, actions: int) -> None:
        self._copies, self._size = copies, max(16, capacity // copies) * copies
        self._slot_count = (facts - DIALOGUE_FACTS) // SLOT_FACTS
        self._dialogues = np.zeros((self._size, DIALOGUE_FACTS), np.float16)
        self._slots = np.zeros((self._size, self._slot_count * SLOT_FACTS), np.float16)
        self._live = np.zeros((self._size, self._slot_count), bool)
        self._masks = np.zeros((self._size, actions), bool)
        self._actions = np.zeros(self._size, np.int64)
        self._rewards = np.zeros(self._size, np.float32)
        self._ended = np.zeros(self._size, bool)
        self._added = 0

    def add(self, observations: NDArray, masks: NDArray, actions: NDArray, rewards: NDArray, ended: NDArray) -> None:
        """Store what the copies saw, what they did, and what came of it."""
        at = slice(self._added % self._size, self._added % self._size + self._copies)
        facts = torch.from_numpy(observations)  # torch converts to half precision many times faster
        torch.from_numpy(self._dialogues[at]).copy_(facts[:, :DIALOGUE_FACTS])
        torch.from_numpy(self._slots[at]).copy_(facts[:, DIALOGUE_FACTS:])
        self._live[at], self._masks[at] = live_slots(observations, masks), masks
        self._actions[at], self._rewards[at], self._ended[at] = actions, rewards, ended
        self._added += self._copies

    def sample(self, count: int, steps: int, discount: float, random: np.random.Generator) -> Transitions:
        """`count` transitions of `steps` turns each, or fewer turns where the dialogue ended."""
        oldest = max(0, self._added - self._size + self._copies)
        drawn = random.integers(oldest, self._added - steps * self._copies, 2 * count)
        # The step after an ending only resets its copy.
        entries = drawn[~self._ended[(drawn - self._copies) % self._size]][:count] % self._size
        returns, discounts = np.zeros(len(entries), np.float32), np.ones(len(entries), np.float32)
        later = entries
        for _ in range(steps):
            returns += discounts * self._rewards[later]
            discounts *= np.float32(discount) * ~self._ended[later]
            later = (later + self._copies) % self._size
        actions, returns, discounts = map(torch.from_numpy, (self._actions[entries], returns, discounts))
        return Transitions(self._packed(entries), actions, returns, discounts, self._packed(later, discounts.numpy() > 0))

    def _packed(self, entries: NDArray, needed: NDArray | None = None) -> Packed:
        live = self._live.take(entries, 0)
        places = np.flatnonzero(live if needed is None else live & needed[:, None])
        owners, slots = np.divmod(places, self._slot_count)
        rows = self._slots.reshape(-1, SLOT_FACTS).take(entries[owners] * self._slot_count + slots, 0)
        return to_torch(Packed(self._dialogues.take(entries, 0), rows, owners, places, self._masks.take(entries, 0)))
