"""When a yes to an offer may book. A doubt costs the user one more turn, and a wrong booking far more."""

from collections.abc import Mapping, Sequence

from ..agent import acts as a
from .lexicon import Scan

_RESERVATIONS = frozenset(
    """not n't no never dont cant wont neither nor without maybe perhaps possibly probably guess suppose think
    might unsure doubt if unless provided providing assuming whether depends only but though although however
    except until once after before when later yet wait hold first kidding joking almost nearly said say saying
    kinda sorta hmm what which where how why who or cancel stop""".split()
)
_IDIOMS = (
    "why not",
    "no problem",
    "no doubt",
    "can n't wait",
    "ca n't wait",
    "just what",
    "exactly what",
    "'s what",
    "is what",
)
_ASKING = frozenset("is are does do did can could will would should shall".split())


def is_clear_yes(scan: Scan, labels: Mapping[str, float], acts: Sequence[a.UserAct]) -> bool:
    """The tagger must be sure, and no word may hedge, negate or ask. "Could you book it?" does not ask."""
    text = f" {' '.join(scan.words)} "
    for idiom in _IDIOMS:
        text = text.replace(f" {idiom} ", " ")
    words = text.split()
    is_request = labels["book"] > 0.9 and " you " in text and not {"book", "reserve"}.isdisjoint(words)
    asks = "?" in words or any(
        w in _ASKING and n in ("i", "it", "that", "you", "they", "there", "we", "this") and w != "do"
        for w, n in zip(words, words[1:], strict=False)
    )
    return (
        labels["affirm"] > 0.75
        and max(labels["unsure"], labels["deny"]) < 0.3
        and _RESERVATIONS.isdisjoint(words)
        and (is_request or not asks)
        and not any(isinstance(act, a.Question | a.Aside) for act in acts)
    )
