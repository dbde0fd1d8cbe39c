"""A run: a domain, the policy trained for it, and how that went."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from msgspec import Struct

from ..agent import Agent, BookingResult, Conversation, Policy
from ..agent.acts import Book
from ..kb.domain import Domain
from ..kb.errors import InputError
from ..nlu.language import English
from ..nlu.models.model import Model
from ..policies.networks.network import Weights
from ..simulator.settings import Settings
from ..simulator.users.own_user import UserClass
from .evaluation.evaluator import Evaluator
from .evaluation.measurement import Measurement
from .learners import RULE, find_learner, rule_for

FORMAT = 1


class CurvePoint(Struct, frozen=True):
    """A checkpoint's score on the validation goals, after so many training dialogues."""

    dialogues: int
    success: float
    turns: float
    reward: float
    failures: int | None = None  # among those training dialogues
    intervals: dict[str, tuple[float, float]] = {}  # as a measurement has them


class Manifest(Struct, frozen=True, kw_only=True):
    """What run.json holds."""

    rejoinder_run: int = FORMAT
    policy: str
    seed: int
    effort: float
    user: str | None  # for the record only: loading a run imports nothing
    interrupted: bool
    simulator: Settings
    learner: dict[str, Any]
    rule: dict[str, float]
    curve: list[CurvePoint]
    measurements: dict[str, Measurement]  # on the test goals, by policy
    files: dict[str, str] = {}  # the SHA-256 of each, as it was written


@dataclass(frozen=True)
class Run:
    domain: Domain
    manifest: Manifest
    weights: Weights | None
    language: Model | None = None

    @cached_property
    def rule(self) -> Policy:
        """The tuned rule policy, which every run keeps as its yardstick."""
        return rule_for(self.domain, self.manifest.rule)

    @cached_property
    def policy(self) -> Policy:
        if self.weights is None:
            return self.rule
        return find_learner(self.manifest.policy).policy(self.weights, self.domain)

    def policies(self, with_rule: bool = True) -> dict[str, Policy]:
        """Its policy by name, and then the rule."""
        return {self.manifest.policy: self.policy} | ({RULE: self.rule} if with_rule else {})

    @cached_property
    def agent(self) -> Agent:
        if self.weights and (own := find_learner(self.manifest.policy).language):
            return Agent(self.domain, self.policy, own(self.domain, self.language, self.weights))
        return Agent(self.domain, self.policy, English(self.domain, self.language))

    def conversation(
        self, saved: Any = None, *, book: Callable[[Book], BookingResult] | None = None
    ) -> Conversation:
        """Open a conversation, or take one up from `Conversation.save()`."""
        return Conversation(self.agent, saved, book=book)

    def evaluator(
        self,
        noise: float | None = None,
        user: str | UserClass | None = None,
        seed: int = 0,
        text: bool = False,
    ) -> Evaluator:
        """Users like those in training, with goals that were held out. With `text`, their wording is too."""
        users = Evaluator(self.domain, self.manifest.simulator.with_noise(noise), "test", user, seed)
        if not text:
            return users
        if noise is not None:
            raise InputError(
                "typing users are misheard by the parser alone; leave out either the noise or text"
            )
        from ..simulator.text import TextLevel

        return replace(users, text=TextLevel(self.agent.language))

    def evaluate(
        self,
        dialogues: int = 10_000,
        *,
        noise: float | None = None,
        user: str | UserClass | None = None,
        seed: int = 0,
        text: bool = False,
    ) -> Measurement:
        return self.evaluator(noise, user, seed, text).play(self.policy, dialogues).measurement()
