"""What a learner is given, and what it gives back. This imports no torch, so serving can read it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from gymnasium.vector import VectorEnv

from ..agent.protocols import Language, Policy
from ..kb.domain import Domain
from .networks.network import Weights


@dataclass(frozen=True)
class Checkpoint:
    weights: Weights
    dialogues: int  # finished so far
    progress: float  # from 0 to 1; the last checkpoint has 1


@dataclass(frozen=True, kw_only=True)
class Job:
    """One training of one learner."""

    env: Callable[[int], VectorEnv]  # of so many copies, on the training goals; it resets in the next step
    rule: Policy  # tuned for these users
    settings: Any  # the learner's own, with the effort and the user's changes applied
    seed: int
    effort: float = 1.0
    start: Weights | None = None  # the starter's weights, or an earlier run's
    device: str = "cpu"


@dataclass(frozen=True, kw_only=True)
class Learner:
    """A way to learn arrays, and to act by them.

    `learn` yields checkpoints on its way. `policy` raises ValueError if the arrays do not fit the domain.
    `settings` gives a dataclass of defaults for learning from some weights, or from nothing. The effort
    scales its `updates`, if it has any. `grow` fits an earlier run's arrays to a changed domain: it gets each
    tracked slot's place in the earlier one, or -1 if it is new. Without it there is no `train --from`.
    `carrying_on` holds the settings that are different then.
    """

    learn: Callable[[Job], Iterator[Checkpoint]]
    policy: Callable[[Weights, Domain], Policy]
    settings: Callable[[Weights | None], Any] | None = None
    grow: Callable[[Weights, Sequence[int]], Weights] | None = None
    carrying_on: Mapping[str, Any] = field(default_factory=dict)
    starter: Path | None = None
    suits: Callable[[Domain], bool] = lambda _: True
    language: Callable[[Domain, Any, Weights], Language] | None = None  # if it learns to hear too


def later(module: str, function: str) -> Callable[..., Any]:
    """A function in policies/ that is imported when it is called, and torch with it."""
    return lambda *given: getattr(import_module(f".{module}", __package__), function)(*given)
