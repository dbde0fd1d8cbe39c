"""Guards on the acts that cannot be taken back. A doubt costs the user one turn, and a mistake far more."""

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
    hmm hm what which where how why who or cancel stop forget""".split()
)
_IDIOMS = re.compile(r"\b(why not|no (problem|doubt|worries)|ca n't wait|(just|exactly|is|'s) what)\b")
_REQUEST = re.compile(r"\b(can|could|will|would) you (please )?(go ahead and )?(book|reserve|make)\b[^?]*\??")
_QUESTION = re.compile(
    r"\?|^(would|does|did|is)\b|\bdo (i|you|they|we)\b|yeah (, )?right"
    r"|\b(is|are|does|did|can|could|will|would|should|shall) (i|it|that|you|they|there|we|this)\b"
)
_WAY_OUT = re.compile(
    r"cancel|stop|abort|never ?mind|forget|\boff\b|drop|undo|leave it|any ?more|longer|after all"
    r"|start|again|reset|\bnew\b|fresh|scratch|clear|wipe|begin|redo|scrap|erase|ignore|\btop\b|square one"
)
_STAYING = re.compile(r"(n't|\bnot|dont|no need)( \w+){0,2} (cancel|restart|start|stop|reset)")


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


def is_clear_way_out(scan: Scan) -> bool:
    """Whether a text that the tagger takes for a cancel or a restart says so. Either drops all the wishes."""
    return bool(_WAY_OUT.search(text := " ".join(scan.words))) and not _STAYING.search(text)
