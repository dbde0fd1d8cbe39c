"""When a yes to an offer may book. A doubt costs the user one more turn, and a wrong booking far more."""

import re
from collections.abc import Mapping, Sequence

from ..agent import acts as a
from .lexicon import Scan

_RESERVATIONS = frozenset(
    """not n't no nope nah never dont cant wont didnt isnt neither nor without hardly barely maybe
    perhaps possibly probably likely guess suppose think reckon believe might may unsure doubt if
    unless provided providing assuming whether depends pending subject conditional only but though
    although however except until till once after before when later yet wait hold hang first kidding
    joking jk lol psych almost nearly tempted tentatively said say saying kinda sorta sort kind ish
    hmm hm um what which where how why who or cancel stop forget""".split()
)
_IDIOMS = re.compile(r"\b(why not|no (problem|doubt|worries)|ca n't wait|(just|exactly|is|'s) what)\b")
_REQUEST = re.compile(r"\b(can|could|will|would) you (please )?(go ahead and )?(book|reserve|make)\b[^?]*\??")
_QUESTION = re.compile(
    r"\?|^(would|does|did|is)\b|\bdo (i|you|they|we)\b"
    r"|\b(is|are|does|did|can|could|will|would|should|shall) (i|it|that|you|they|there|we|this)\b"
)


def is_clear_yes(scan: Scan, labels: Mapping[str, float], acts: Sequence[a.UserAct]) -> bool:
    """The tagger must be sure, and no word may hedge, negate or ask. "Could you book it?" does not ask."""
    text = _IDIOMS.sub("", " ".join(scan.words))
    return (
        labels["affirm"] > 0.7
        and max(labels["unsure"], labels["deny"]) < 0.3
        and _RESERVATIONS.isdisjoint(text.split())
        and not _QUESTION.search(_REQUEST.sub("", text) if labels["book"] > 0.5 else text)
        and not any(isinstance(act, a.Question | a.Aside) for act in acts)
    )
