"""Dialogues as a policy lived them. Logged and simulated ones have this one form, so they can be compared."""

from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...agent.core import records as r
from ...agent.observation import DIALOGUE_FACTS, SLOT_FACTS, SlotFact


class Ending(IntEnum):
    """All that a log shows of an outcome. Whether a booking was the right one is not among it."""

    BOOKED = 0
    NO_MATCH = 1  # the user left on hearing that nothing matches
    LEFT = 2


@dataclass(frozen=True)
class Steps:
    """The policy's decisions, one dialogue after another."""

    observations: NDArray[np.float32]
    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    chances: NDArray[np.float64]  # that each action had

    def __getitem__(self, chosen: NDArray) -> "Steps":
        return Steps(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def slots(self) -> NDArray[np.float32]:
        """[steps, slots, facts], as a view."""
        return self.observations[:, DIALOGUE_FACTS:].reshape(len(self.actions), -1, SLOT_FACTS)

    @property
    def moves(self) -> NDArray[np.int64]:
        """The kind of each action, such as OFFER."""
        on_slots = self.masks.shape[1] - r.TASK_MOVES
        return np.where(
            self.actions < on_slots, self.actions % r.SLOT_MOVES, r.OFFER + self.actions - on_slots
        )

    @cached_property
    def summaries(self) -> NDArray[np.float32]:
        """[steps, features]: each observation with its slots pooled, for models that judge a state."""
        slots = self.slots
        filled, care, confidence = (
            slots[..., f] for f in (SlotFact.FILLED, SlotFact.CARE, SlotFact.CONFIDENCE)
        )
        doubt, unknown = filled - confidence, care * (1 - filled) * (1 - slots[..., SlotFact.DONTCARE])
        risks = [doubt * (1 - slots[..., f]) for f in (SlotFact.ECHOED, SlotFact.SHOWN, SlotFact.REPEATED)]
        risks += [doubt * slots[..., f] for f in (SlotFact.FILLED, SlotFact.DETAIL, SlotFact.SCORED)]
        risks += [unknown * slots[..., f] for f in (SlotFact.NARROWING, SlotFact.DETAIL)]
        pooled = [slots.sum(1), *(risk.sum(1, keepdims=True) for risk in risks), doubt.max(1, keepdims=True)]
        return np.hstack([self.observations[:, :DIALOGUE_FACTS], *pooled])


@dataclass(frozen=True)
class Dialogues:
    steps: Steps
    lengths: NDArray[np.int64]  # this and the rest have an entry for each dialogue
    booked: NDArray[np.bool_]
    cancelled: NDArray[np.bool_]
    ratings: NDArray[np.float64]  # NaN where there is none

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, chosen: NDArray[np.bool_]) -> Self:
        kept = {field.name: getattr(self, field.name)[chosen] for field in fields(self)[1:]}
        return replace(self, steps=self.steps[chosen[self.owners]], **kept)

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """The dialogue of each step."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def lasts(self) -> NDArray[np.int64]:
        return self.lengths.cumsum() - 1

    @cached_property
    def firsts(self) -> NDArray[np.int64]:
        return self.lasts - self.lengths + 1

    @cached_property
    def turns(self) -> NDArray[np.int64]:
        """The place of each step in its dialogue, from 0."""
        return np.arange(len(self.owners)) - self.firsts[self.owners]

    @cached_property
    def endings(self) -> NDArray[np.int64]:
        at_no_match = self.steps.moves[self.lasts] == r.NOMATCH
        return np.where(self.booked, Ending.BOOKED, np.where(at_no_match, Ending.NO_MATCH, Ending.LEFT))

    @cached_property
    def explored(self) -> NDArray[np.bool_]:
        """Whether the policy might have done otherwise, wherever it had a choice."""
        is_certain = (self.steps.chances == 1) & (self.steps.masks.sum(1) > 1)
        return self.totals(is_certain.astype(int)) == 0

    def totals(self, by_step: NDArray) -> NDArray:
        return np.add.reduceat(by_step, self.firsts)

    def with_care(self, care: NDArray) -> Self:
        """As a domain would have shown them whose slots have this `care`."""
        steps = replace(self.steps, observations=self.steps.observations.copy())
        shown = steps.observations[:, DIALOGUE_FACTS + SlotFact.CARE :: SLOT_FACTS]
        shown[:] = np.where(steps.slots.any(2), care, 0)
        return replace(self, steps=steps)
