"""Numbers and times that belong to a remark about something else, such as "my son is 12"."""

import re

from ...ontology.lexicon import Scan
from ...text.quantities import MONEY, read_number
from .parties import is_companion

_SUBJECT = re.compile(
    r"(?:(?:and|but|oh|so|well|btw|also) )*(?:my|our|his|her|their|your|the) ((?:[a-z]+ ){1,2}?)"
    r"(?:is|'s|was|are|were|has|had|[a-z]+s|[a-z]+ed|left|ran|got|took|went|came|began)\b"
)
_OF_THE_TASK = re.compile(
    r"\b(booking|reservation|request|order|table|total|limit|max\w*|min\w*|most|least|ceiling|cap|range|number|"
    r"answer|plan|idea|choice|target|family|team|\w+est|best|ideal|right|correct|first|last|one|"
    r"want\w*|prefer\w*|like[sd]?|need\w*|join\w*|coming|suggest\w*|says|asks|rather|would|suits?|works)\b"
)
_NOT_COUNTED = frozenset(
    "thanks cheers pls plus tops works suits sounds seems looks fits does was yes perhaps unless onwards "
    "upwards downwards less always hours ours this".split()
)
_CLAUSE_ENDS = {",", ".", ";", "!", "?", "so", "because", "but"}


def counts_other_things(scan: Scan, stop: int, slot: str) -> bool:
    """Whether the number that ends here is one of things that the slot does not count, as in "3 dogs"."""
    following = "".join(scan.words[stop : stop + 1])
    is_plural = len(following) > 3 and following.endswith("s") and not following.endswith("ss")
    if not ((is_plural or following == "percent") and scan.words[stop - 1].isdigit()):
        return False
    is_known = any(m.start == stop and any(e.slot in (slot, "") for e in m.entries) for m in scan.mentions)
    is_an_amount = following in MONEY or read_number(["1", following]) != read_number(["1"])
    return not (is_known or is_an_amount or is_companion(following) or following in _NOT_COUNTED)


def has_other_subject(scan: Scan, start: int) -> bool:
    """Whether the clause that leads up to this token is about something that the task has no word for."""
    first = max((place + 1 for place in range(start) if scan.words[place] in _CLAUSE_ENDS), default=0)
    clause = " ".join(scan.words[first:start])
    if not (subject := _SUBJECT.match(clause)) or _OF_THE_TASK.search(clause):
        return False
    end = first + len(clause[: subject.end(1)].split())
    return not any(first <= mention.start < end for mention in scan.mentions)
