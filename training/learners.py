"""The learners by name: those built in, and those that installed packages register. This imports no torch."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any

from ..agent.protocols import Policy
from ..kb.domain import Domain
from ..kb.errors import InputError, brief, suggest
from ..policies.finding.rules import AskingRule
from ..policies.hierarchy import HierarchicalPolicy
from ..policies.learner import Checkpoint, Learner, later
from ..policies.networks.mlp import MLPPolicy
from ..policies.networks.network import STARTER, NetworkPolicy, ValuePolicy, grown
from ..policies.rule import RulePolicy
from .finding import FINDERS

ENTRY_POINTS = "rejoinder.learners"
RULE = "rule"  # it has no learner, since every run tunes it
ADOPTED = "mlp"  # a network from the user's own training


def _learner(module: str, **rest: Any) -> Learner:
    rest = {"suits": lambda domain: not domain.task.finds} | rest
    return Learner(learn=later(module, "run"), settings=later(module, "usual_settings"), **rest)


# A new slot shifts every value, which the starter's gentle fine-tuning cannot follow in so few dialogues.
_CARRYING_ON = {"updates": 3000, "updates_per_turn": 2, "learning_rate": 2e-3, "target_rate": 0.06}
_OF_VALUES = {"policy": ValuePolicy.fitted, "grow": grown, "starter": STARTER, "carrying_on": _CARRYING_ON}

# A domain's default is the first that suits it.
BUILT_IN = FINDERS | {
    "hrl": _learner(
        "hrl",
        policy=HierarchicalPolicy.fitted,
        grow=grown,
        starter=STARTER,
        suits=lambda domain: domain.is_composite,
    ),
    "dqn": _learner("dqn", **_OF_VALUES),
    "bbqn": _learner("bbqn", **_OF_VALUES),
    "reinforce": _learner("reinforce", policy=NetworkPolicy.fitted, grow=grown),
    "ppo": _learner("ppo", policy=NetworkPolicy.fitted, grow=grown),
    ADOPTED: Learner(learn=lambda job: iter([Checkpoint(job.start or {}, 0, 1)]), policy=MLPPolicy.fitted),
}


def rule_for(domain: Domain, thresholds: Mapping[str, float] | None = None) -> Policy:
    """The yardstick for this kind of domain."""
    return AskingRule() if domain.task.finds else RulePolicy(thresholds)


def default_policy(domain: Domain) -> str:
    return next(name for name, learner in BUILT_IN.items() if learner.suits(domain))


def find_learner(name: str) -> Learner:
    """Raises InputError. Only a package that is installed is ever imported, whatever a run's files say."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    installed = entry_points(group=ENTRY_POINTS)
    if name not in installed.names:
        remedy = suggest(name, [*BUILT_IN, RULE, *sorted(installed.names)])
        raise InputError(f"there is no policy {brief(name)}, built in or from an installed package; {remedy}")
    source = installed[name]
    try:
        learner = source.load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"cannot load the policy {name!r} ({error}); install its package again") from None
    if not isinstance(learner, Learner):
        raise InputError(f"{source.value}, the policy {name!r}, is not a Learner; see docs/python.md")
    return learner
