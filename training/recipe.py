"""From a policy as users name it, such as `dqn:network=flat`, to a learner with its settings and start."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import msgspec

from ..kb.domain import Domain
from ..kb.errors import InputError, brief, suggest
from ..kb.spec.yaml_files import parse_yaml
from ..policies.learner import Learner
from ..policies.networks.network import Weights, for_domain, is_flat, starter_for
from .learners import ADOPTED, RULE, default_policy, find_learner
from .run import Run

_SHAPING = {"network", "slot_width", "context_width", "flat_width"}  # settings that no given weights can obey


@dataclass(frozen=True)
class Recipe:
    name: str
    learner: Learner | None = None  # None for the rule
    settings: Any = None
    start: Weights | None = None


def recipe_for(
    policy: str | None, domain: Domain, effort: float, from_scratch: bool = False, earlier: Run | None = None
) -> Recipe:
    """Raises InputError for anything that would stop the learner later."""
    name, changes = _parsed(policy or (earlier.manifest.policy if earlier else default_policy(domain)))
    if earlier and from_scratch:
        raise InputError("training cannot start both from a run and from scratch; choose one")
    if name == RULE:
        return Recipe(name, settings=_changed(name, None, changes))
    if name == ADOPTED:
        raise InputError(f"only your own code trains an {name}, as docs/python.md shows; name another policy")
    learner, start = find_learner(name), None
    if not learner.suits(domain):
        raise InputError(f"the policy {name!r} is not for this kind of domain; use {default_policy(domain)}")
    if earlier and earlier.weights:
        if shaping := _SHAPING & set(changes):
            raise InputError(f"the earlier run's network fixes {min(shaping)}; leave that setting out")
        start = _carried(name, learner, earlier.weights, earlier, domain)
    elif learner.starter and not (from_scratch or _SHAPING & set(changes)):
        start = starter_for(domain, learner.starter)
    start = start and for_domain(start, domain)
    settings = learner.settings(start) if learner.settings else None
    if settings and earlier and earlier.weights:
        settings = dataclasses.replace(settings, **learner.carrying_on)
    if settings and hasattr(settings, "updates"):
        settings = dataclasses.replace(settings, updates=max(1, round(settings.updates * effort)))
    return Recipe(name, learner, _changed(name, settings, changes), start)


def _parsed(policy: str) -> tuple[str, dict[str, Any]]:
    name, _, listed = policy.partition(":")
    try:
        return name, msgspec.convert(parse_yaml("{" + listed.replace("=", ": ") + "}", name), dict[str, Any])
    except (InputError, msgspec.ValidationError):
        raise InputError(
            f"cannot read the policy {brief(policy)}; write it as NAME or NAME:SETTING=VALUE,SETTING=VALUE"
        ) from None


def _changed(name: str, settings: Any, changes: dict[str, Any]) -> Any:
    if not changes:
        return settings
    if not settings:
        raise InputError(f"the policy {name!r} has no settings; give its name alone")
    usual = dataclasses.asdict(settings)
    if unknown := next((key for key in changes if key not in usual), None):
        raise InputError(f"the policy {name!r} has no setting {brief(unknown)}; {suggest(unknown, usual)}")
    try:
        return msgspec.convert(usual | changes, type(settings), strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("$.", "")
        raise InputError(f"in the settings of {name!r}, {cause}; see docs/commands.md") from None


def _carried(name: str, learner: Learner, weights: Weights, earlier: Run, domain: Domain) -> Weights:
    """The earlier run's weights, fitted to this domain's slots."""
    was = earlier.manifest.policy
    if not learner.grow:
        raise InputError(f"the policy {name!r} cannot carry on from a run; train it without --from")
    if find_learner(was).policy != learner.policy:
        raise InputError(f"{name!r} cannot carry on from what {was!r} learned; leave out --policy")
    if is_flat(weights) and (domain.is_composite or earlier.domain.is_composite):
        raise InputError("a flat network cannot carry on with several tasks; train it without --from")
    return learner.grow(weights, slot_places(earlier.domain, domain))


def slot_places(earlier: Domain, domain: Domain) -> list[int]:
    """For each tracked slot, its place in the earlier domain, or -1."""
    places = {slot: place for place, slot in enumerate(earlier.tracked)}
    return [places.get(slot, -1) for slot in domain.tracked]
