"""E-mail addresses, phone numbers and references are read by their form, in any turn."""

import re
from collections.abc import Iterator, Sequence

from ...agent.bookings import REFERENCE_FORM
from ...kb.privacy.contacts import phones_in
from ..ontology.lexicon import Scan
from ..text.tokens import WORDS, commonness
from .labels import REFERENCE
from .tagger import Span

USUAL_REFERENCE = "K7Q2-MX9D"
_RARE = 3.5  # on the Zipf scale
_AT_SIGN = re.compile(
    r"(?<![^\s,;:<(\"])[^\s,;:<(\"]*[^\W\d][^\s,;:<(\"@]*@[^\s,;>)\"]*\w|\b\d+@[^\W\d]\S*\w"
)
_COUNT_BEFORE, _COUNT_AFTER = re.compile(r"[1-9]\d? (?=[0(])"), re.compile(r"(?<=\d{3}) \d\d?$")
_AT, _DOT = ("|".join(WORDS[sign]) for sign in ("@", "."))
_SPOKEN = re.compile(
    rf"(?i)(?<![\w.])[\w.+-]+(?: (?:{_DOT}) \w+){{0,3}} (?:{_AT}|@) "
    rf"[\w-]+(?:(?: (?:{_DOT}) |\.)[a-z]{{2,}}){{1,3}}\b"
)


def with_contacts(scan: Scan, spans: Sequence[Span], kinds: dict[str, str], asked: str | None) -> list[Span]:
    """The spans, with exact ones for whatever has the form of a contact detail that the booking needs."""
    spans = list(spans)
    for kind in ("email", "phone"):
        slots = sorted((name for name in kinds if kinds[name] == kind), key=lambda name: name != asked)
        found = []
        for start, stop in _found(kind, scan.text) if slots else ():
            if places := _places(scan, start, stop):
                inside = [span for span in spans if span.start <= places[-1] and places[0] < span.stop]
                own = next((span for span in inside if span.slot in slots), None)
                spans = [span for span in spans if span not in inside]
                names = (span for span in inside if kinds.get(span.slot) == "name" and span.start < places[0])
                spans += [span._replace(stop=places[0]) for span in names]  # it ran on into the address
                role, slot = (own.role, own.slot) if own else ("", slots[0])
                found.append((own, Span(places[0], places[-1] + 1, role, 1, {slot: 1})))
        # Of a new one and the one that it replaces, the tagger marks the new.
        spans += [span for own, span in found if own] or [span for _, span in found]
    return sorted(spans)


def with_usual_reference(text: str, is_expected: bool) -> tuple[str, list[str]]:
    """The text with one fixed reference for each, so that random letters cannot sway how the rest is read.

    Two words can have the form too, as "next-week" has, unless they hold a digit or are rare.
    """
    references = []

    def usual(found: re.Match[str]) -> str:
        halves, has_hyphen = (found[0][:4].lower(), found[0][-4:].lower()), "-" in found[0]
        has_a_word = any(commonness(half) > _RARE for half in halves if half.isalpha())
        is_a_code = not has_a_word or (has_hyphen and not "".join(halves).isalpha())
        if not (is_a_code and (is_expected or (has_hyphen and not "".join(halves).isdecimal()))):
            return found[0]
        references.append(found[0])
        return USUAL_REFERENCE

    return REFERENCE_FORM.sub(usual, text), references


def with_reference(scan: Scan, spans: list[Span]) -> list[Span]:
    for found in re.finditer(USUAL_REFERENCE, scan.text):
        if places := _places(scan, *found.span()):
            others = [span for span in spans if span.stop <= places[0] or places[-1] < span.start]
            spans = sorted([*others, Span(places[0], places[-1] + 1, "", 1, {REFERENCE: 1})])
    return spans


def _places(scan: Scan, start: int, stop: int) -> list[int]:
    return [n for n, token in enumerate(scan.tokens) if token.start < stop and start < token.end]


def written_out(address: str) -> str:
    """An e-mail address with its signs, if they were typed as words."""
    return re.sub(f"(?i) ({_AT}|@) ", "@", re.sub(f"(?i) ({_DOT}) ", ".", address))


def _found(kind: str, text: str) -> Iterator[tuple[int, int]]:
    if kind == "email":
        yield from (one.span() for one in list(_AT_SIGN.finditer(text)) or _SPOKEN.finditer(text))
        return
    for run in phones_in(text):
        start, stop = run.span()
        start += len(count[0]) if (count := _COUNT_BEFORE.match(run[0])) else 0  # "for 2 020 7946 0321"
        stop -= len(count[0]) if (count := _COUNT_AFTER.search(run[0])) and text[stop:].strip(".! ") else 0
        yield start, stop
