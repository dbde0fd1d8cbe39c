"""Cutting a message where a question starts or ends, and what the form of a clause tells."""

import re
from itertools import pairwise

from ...ontology.lexicon import Scan, Sense
from ...text.tokens import stem

_VERB = (
    r"(?:is|are|was|were|do|does|did|can|could|will|would|may|should|shall|must|am|has|have)(?:n['\u2019]?t)?"
)
_SUBJECT = r"(?:i|we|you|it|they|there|the|that|this|my|our|an?|any\w*|their|your)"
_ASKING = r"(?:what|which|who|whose|when|where|why|how)(?:['\u2019]?s)?"
_LINK = r"(?:(?:and|but|also|oh|so|btw|by the way)\b,? +)"
_BREAK = re.compile(
    rf"""(?<=[?!;]) +|(?<=\.)(?<!\b[ap]\.m\.)(?<!\b\w\.)(?<!\bst\.) +|\n+"""
    r"""|(?<=[a-z]{2}[.?])(?=(?-i:[A-Z]))"""
    rf"|(?:(?<=,) *| - )(?={_LINK}{{0,3}}(?:{_VERB}|{_ASKING}) )"
    r"|(?<=question[,:]) "
    rf"| (?={_LINK}{{1,3}}(?:{_VERB} {_SUBJECT}|{_ASKING})\b)",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    rf"\?\W*$|^\W*{_LINK}*(?:{_VERB}|{_ASKING}|any) |\b{_VERB} (?:i|we|they|there)\b"
    r"|\b(?:know|wonder(?:ing)?|ask|check|tell me|find out|see) (?:if|whether|what|when|where|how|about)\b",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(?i)\b(?:can|could|will|would) you (?:please |just )?(?:cancel|book|reserve|make|find|start|stop)\b"
)
_MIGHT_CANCEL = re.compile(
    r"(?i)\b(?:if|whether|should|(?:can|could|may|do) i|able|possible)\b[^.?!]*\bcancel"
)
_LEADS_IN = re.compile(r"(?i)(?:if|since|as|because|after|unlike|in case|given|according to)\b[^?]*,")
_PREAMBLE = r"(?:(?:i|have|got|just|a|one|another|more|other|last|quick) )*questions?\W*"
_SAYS_NOTHING = re.compile(rf"\W*{_LINK}*(?:{_PREAMBLE})?", re.IGNORECASE)


def clauses(text: str) -> list[str]:
    found: list[str] = []
    for part in map(str.strip, _BREAK.split(re.sub(r"[^\S\n]+", " ", text))):
        if found and _LEADS_IN.fullmatch(found[-1]) and not re.match(_LINK, part):
            found[-1] += f" {part}"
        elif not _SAYS_NOTHING.fullmatch(f"{part} "):
            found.append(part)
    return found


def is_question(clause: str) -> bool:
    return bool(_QUESTION.search(clause))


def is_request(clause: str) -> bool:
    """Whether a question asks the bot to do something."""
    return bool(_REQUEST.search(clause))


def asks_about_cancelling(clause: str) -> bool:
    """To take such a question for an order would drop all the user's wishes."""
    return bool(_MIGHT_CANCEL.search(clause)) and not is_request(clause)


def outline(scan: Scan) -> list[str]:
    """A clause's stems, alone and in pairs, and marks for its numbers and for the table's words."""
    marks = ["#" if word[0].isdigit() else stem(word) or word for word in scan.words]
    named = []
    for first, last, entries in scan.mentions:
        if (sense := min(entry.sense for entry in entries)) <= Sense.SYNONYM:
            named.append("<value>")
        elif sense in (Sense.OWN_NAME, Sense.NAME_WORD):
            named.append("<column>")
        elif sense == Sense.THING:
            marks[first:last] = ["<row>"] * (last - first)
    return [*marks, *map(" ".join, pairwise(["^", *marks])), *named]
