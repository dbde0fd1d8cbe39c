"""The two things that an agent is given: a policy and a language."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..kb.constraints import Constraint
from .acts import ActLike, AgentAct
from .replies import History, Notice


class Policy(Protocol):
    def act(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Choose an allowed action for each of [dialogues, facts], given masks of [dialogues, actions]."""
        ...


class Listener(Protocol):
    def parse(self, text: str, context: Sequence[AgentAct]) -> Sequence[ActLike]:
        """The acts in a user's text, given the agent's last acts."""
        ...


class Language(Listener, Protocol):
    def parse(
        self, text: str, context: Sequence[AgentAct], is_alone: bool = True, held: Sequence[Constraint] = ()
    ) -> Sequence[ActLike]:
        """`is_alone` is false if the reply held more than its question, so that "ok" may be to the rest.

        `held` are the wishes and details so far, which words such as "an hour later" count from.
        """
        ...

    def say(self, acts: Sequence[AgentAct], notices: Sequence[Notice], history: History) -> str: ...

    def answer(self, question: str, rows: Sequence[str]) -> Notice:
        """What the owner has written on a side question, in general or about the rows with these names."""
        ...
