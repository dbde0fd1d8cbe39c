"""Guards on the acts that cannot be taken back. A doubt costs the user one turn, and a mistake far more."""

import re
from collections.abc import Mapping, Sequence

from ..agent import acts as a
from .lexicon import Scan, Sense
from .quantities import may_be_date, read_number
from .spans import Heard
from .tokens import is_familiar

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


def is_clear_yes(scan: Scan, labels: Mapping[str, float], found: Sequence[Heard]) -> bool:
    """The tagger must be sure, and no word may hedge, negate or ask. "Could you book it?" does not ask."""
    text = _IDIOMS.sub("", " ".join(scan.words))
    return (
        labels["affirm"] > 0.7
        and max(labels["unsure"], labels["deny"]) < 0.3
        and _RESERVATIONS.isdisjoint(text.split())
        and not _QUESTION.search(_REQUEST.sub("", text) if labels["book"] > 0.5 else text)
        and not any(isinstance(heard.act, a.Question | a.Aside) for heard in found)
        and not _has_unread_value(scan, found)
    )


def _has_unread_value(scan: Scan, found: Sequence[Heard]) -> bool:
    """If the tagger passed over the number in "yes, for three", the offer for two must not be booked."""
    read = {place for heard in found for place in range(heard.start, heard.stop)}
    unread = [word for place, word in enumerate(scan.words) if place not in read and word != "one"]
    values = (
        m for m in scan.mentions if m.start not in read and any(e.sense == Sense.VALUE for e in m.entries)
    )
    has_value = any(
        not is_familiar(word) for mention in values for word in scan.words[mention.start : mention.stop]
    )
    return has_value or any(read_number([word]) or ":" in word[1:] or may_be_date([word]) for word in unread)


def is_clear_way_out(scan: Scan) -> bool:
    """Whether a text that the tagger takes for a cancel or a restart says so. Either drops all the wishes."""
    return bool(_WAY_OUT.search(text := " ".join(scan.words))) and not _STAYING.search(text)
