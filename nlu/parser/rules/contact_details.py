"""E-mail addresses and phone numbers are read by their form, in any turn. The agent then checks them."""

import re
from collections.abc import Iterator

from ....agent import acts as a
from ....kb.domain import Domain
from ....kb.privacy.contacts import DIGIT_RUN, phones_in

_IS = r"(?:['\u2019]s| is| was| to| should be| would be| it['\u2019]?s)?[\s:,-]*"
_OWN = r"(?:\b(?:change|update|use|here['\u2019]s|here is) )?(?:\b(?:my|our|the) (?:\w+ )?)?"
_REACH = r"(?:\byou can )?\b(?:reach|contact|call|ring|text|e-?mail|mail) (?:me|us) (?:on|at) "
_NAMED = {
    "email": re.compile(rf"(?i)(?:{_OWN}\b(?:e-?mail|mail)(?: address| id)?{_IS}|{_REACH})$"),
    "phone": re.compile(
        rf"(?i)(?:{_OWN}\b(?:(?:tele|cell ?)?phone|tel\.?|mobile|cell|contact)(?: number| no\.?)?{_IS}"
        rf"|\b(?:my|our) number{_IS}|{_REACH})$"
    ),
}
_AT_SIGN = re.compile(r"(?<![^\s,;:<(\"])[^\s,;:<(\"]*[^\W\d][^\s,;:<(\"@]*@[^\s,;>)\"]*|\b\d+@[^\W\d]\S*")
_DOTTED = re.compile(r"\b[\w+-]+(?:\.[\w-]{2,})+")
_SPOKEN = re.compile(
    r"(?i)(?<![\w.])[\w.+-]+(?: dot \w+){0,3} (?:at|@) [\w-]+(?:(?: dot |\.)[a-z]{2,}){1,3}\b"
)
_COUNT_BEFORE, _COUNT_AFTER = re.compile(r"[1-9]\d? (?=[0(])"), re.compile(r"(?<=\d{3}) \d\d?$")
_LITTLE = "and|or|but|not|also|oh|sorry|actually|use|try|it['\u2019]?s|it is|that['\u2019]s"
_FILLER = rf"(?:[\s,.;:!<>()\"-]|\b(?:{_LITTLE})\b)"
_AROUND = re.compile(rf"(?i)^{_FILLER}+|(?<!\W){_FILLER}+$")
_LEAD_IN = 60  # characters


class Contacts:
    def __init__(self, domain: Domain) -> None:
        self._slots = {kind: [name for name in domain.kinds if domain.kinds[name] == kind] for kind in _NAMED}

    def take_out(self, text: str, asked: str | None) -> tuple[list[a.UserAct], str]:
        """The contact details in a text, and the rest of it."""
        acts: dict[str, a.UserAct] = {}
        for kind, slots in self._slots.items():
            rest, end = [], 0
            for start, stop, value in _found(kind, text, asked in slots) if slots else ():
                before = text[end:start]
                if not re.search(r"(?i)\b(not|instead of) $", before):
                    slot = asked if asked in slots else next((s for s in slots if s not in acts), slots[-1])
                    acts[slot] = a.Inform(slot, value, confidence=0.99)
                rest.append(before[:-_LEAD_IN] + _NAMED[kind].sub("", before[-_LEAD_IN:]))
                end = stop
            if end:
                text = ", ".join(filter(None, (_AROUND.sub("", part) for part in (*rest, text[end:]))))
        return list(acts.values()), text


def _found(kind: str, text: str, is_asked: bool) -> Iterator[tuple[int, int, str]]:
    """What has only some of the form counts if the user says what it is, or says nothing else when asked."""

    def is_meant(found: re.Match[str]) -> bool:
        before, after = text[: found.start()], text[found.end() :]
        is_all = is_asked and len(before + after) < _LEAD_IN and not _AROUND.sub("", before + after)
        return is_all or bool(_NAMED[kind].search(before[-_LEAD_IN:]))

    if kind == "email":
        spoken = [one for one in _SPOKEN.finditer(text) if is_asked or " dot " in one[0] or is_meant(one)]
        for one in list(_AT_SIGN.finditer(text)) or spoken or filter(is_meant, _DOTTED.finditer(text)):
            value = re.sub("(?i) (at|@) ", "@", re.sub("(?i) dot ", ".", one[0]))
            yield *one.span(), value.strip(".!?'")
        return
    for run in list(phones_in(text)) or filter(is_meant, DIGIT_RUN.finditer(text)):
        start, stop = run.span()
        start += len(count[0]) if (count := _COUNT_BEFORE.match(run[0])) else 0  # "for 2 020 7946 0321"
        stop -= len(count[0]) if (count := _COUNT_AFTER.search(run[0])) and text[stop:].strip(".! ") else 0
        yield start, stop, text[start:stop]
