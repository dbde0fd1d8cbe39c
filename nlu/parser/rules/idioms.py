"""Short set phrases whose words say little, such as "go on then" and "is it any good?"."""

import re
from collections.abc import Mapping

from ....agent import acts as a
from ...ontology.lexicon import Scan, Sense
from ...ontology.slot_profiles import Profile
from ...text.tokens import is_familiar
from .clauses import is_question

_POLITE = r"(?:(?:oh|ok|okay|alright|all right|well|fine|yes|yeah|sure|then|please|thanks|thank you) ?)*"
_YES = re.compile(rf"{_POLITE}(go on|go ahead|why not) ?{_POLITE}")
_MORE = re.compile(rf"{_POLITE}((show|give) (me|us) |any |some )?(some )?more( of them)? ?{_POLITE}")
_LISTING = re.compile(rf"{_POLITE}(show( me| us)?|list)( all)?( the| your| some)? (?P<rows>\w+s) ?{_POLITE}")
_WITHDRAWN = re.compile(
    rf"{_POLITE}(i (want|'d like) to )?(withdraw|cancel) (my|the|that) request ?{_POLITE}"
)
_TIMETABLED = frozenset("train bus coach flight ferry boat tram departure showing screening slot".split())
_REVERSED = re.compile(r"\b(other way a?round|other direction|opposite direction|in reverse|swap them)\b")


def set_phrase(scan: Scan, move: a.AgentAct | None, profiles: Mapping[str, Profile]) -> list[a.UserAct]:
    """The acts of a text that is nothing but a set phrase."""
    text = " ".join(word for word in scan.words if word not in ",.!")
    if isinstance(move, a.Offer | a.Confirm) and _YES.fullmatch(text):
        return [a.Affirm()]
    if isinstance(move, a.Offer | a.Results) and _MORE.fullmatch(text.removesuffix(" ?")):
        return [a.Browse() if isinstance(move, a.Offer) else a.Alternatives()]
    if (found := _LISTING.fullmatch(text)) and (tasks := _tasks_called(found["rows"], scan)):
        is_composite = any(profile.domain and profile.domain.is_composite for profile in profiles.values())
        return [*([a.Switch(task=tasks[0])] if is_composite and len(tasks) == 1 else []), a.Browse()]
    if _WITHDRAWN.fullmatch(text):
        return [a.Cancel()]
    return _reversed(move, profiles) if _REVERSED.search(text) and len(scan.words) < 10 else []


def _tasks_called(word: str, scan: Scan) -> list[str]:
    entries = (e for m in scan.mentions if scan.words[m.start : m.stop] == [word] for e in m.entries)
    return list({entry.value for entry in entries if entry.sense == Sense.THING})


def first_or_last(scan: Scan, profiles: Mapping[str, Profile]) -> list[a.Prefer]:
    """ "The last train" is the one that leaves latest."""
    times = [
        p
        for p in profiles.values()
        if p.is_searchable and p.slot.type == "time" and p.topic.name != "arriving"
    ]
    return [
        a.Prefer(times[0].name, "low" if word == "first" else "high")
        for place, word in enumerate(scan.words[:-1])
        if word in ("first", "last") and len(times) == 1 and scan.words[place + 1] in _TIMETABLED
    ][:1]


def _reversed(move: a.AgentAct | None, profiles: Mapping[str, Profile]) -> list[a.UserAct]:
    """The journey that the agent has just stated, from its end to its start."""
    stated = {wish.slot: wish.value for wish in getattr(move, "heard", ()) if wish.op == "="}
    stated |= getattr(move, "values", {})
    ends = [name for name, one in profiles.items() if one.topic.name in ("origin", "destination")]
    if len(ends) != 2 or not all(map(stated.get, ends)):
        return []
    return [a.Inform(name, stated[other], confidence=0.9) for name, other in (ends, ends[::-1])]


def plain_questions(scan: Scan, profiles: Mapping[str, Profile]) -> list[a.Question]:
    """The columns that a question asks for, if the tagger has made nothing of it and it says no more."""
    if not is_question(scan.text):
        return []
    text, columns = f" {' '.join(scan.words)} ", [one for one in profiles.values() if not one.is_detail]
    cues = {one.name: cue for one in columns for cue in one.topic.questions if f" {cue} " in text}
    named = {
        entry.slot: " ".join(scan.words[start:stop])
        for start, stop, entries in scan.mentions
        for entry in entries
        if entry.sense in (Sense.OWN_NAME, Sense.NAME_WORD) and not profiles[entry.slot].is_detail
        if not ("who" in scan.words and profiles[entry.slot].is_ordered)
    }
    found = cues or named
    longest = max(map(len, found.values()), default=0)
    explained = " ".join(found.values()).split()
    if not all(is_familiar(word) or word in explained for word in scan.words if word.isalpha()):
        return []
    return [a.Question(name) for name, cue in found.items() if len(cue) == longest][:3]
