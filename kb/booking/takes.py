"""How much of a row's stock one booking takes: what the task's `takes` says, or else what its names imply."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..errors import InputError, suggest
from ..spec.schema import Slot, Task, listed
from ..tables.values import name_words

UNKNOWN = "unknown"


def nouns(*names: str | None) -> set[str]:
    """The words of names, without the endings of plurals."""
    return {re.sub(r"(?<=..[^s])s$|(?<=ss|ch)es$", "", w) for n in names for w in name_words(n or "").split()}


COUNTING = nouns(
    "left available availability avail remaining free open in on hand stock inventory quantity qty count "
    "number num no nr of total how many amount max"
)
PEOPLE = nouns(
    "people persons guests party passengers travellers travelers diners pax attendees participants visitors "
    "students players riders"
)
PLACES = PEOPLE | nouns("seats tickets spaces places spots capacity covers berths beds bunks admissions")
# A party shares one of these.
WHOLES = nouns(
    "rooms suites apartments flats cabins cottages chalets villas lodges tents pitches houses tables booths "
    "cars vans vehicles boats courts lanes units doubles twins hotels parking"
)
_AGE_GROUPS = nouns("adults children child kids seniors teens juniors concessions")
_ITEMS = nouns("units items copies pieces")
_MEASURES = nouns(
    "nights days weeks months years hours minutes duration length age size weight height budget price floor "
    "bags luggage pets dogs infants phone code id"
)
_PER_PARTY = re.compile(r"\b(nights?|nightly|sleeps|occupancy|check ?(in|out)|per (room|table|day|hour))\b")
_PER_PERSON = re.compile(r"\b(per (person|head|seat|adult)|pp|fare|tickets?|seats|passengers|dorm\w*)\b")
OCCASIONS = nouns(
    "events gigs concerts shows showings screenings performances matches games flights trains buses coaches "
    "ferry sailings tours trips cruises classes courses workshops lessons sessions talks"
)


class Takes(NamedTuple):
    details: tuple[str, ...] = ()  # their sum, or with none of them, `number`
    number: int = 1
    is_sure: bool = True  # in doubt it is the larger reading, so that nothing is oversold


def takes_of(task: Task, shared: Mapping[str, Slot] = {}) -> Takes:
    """The details must have their kinds. `shared` are those of all the tasks that are booked together."""
    counts = {name: slot for name, slot in task.details.items() if slot.type == "number"}
    if task.takes is not None:
        return _as_written(listed(task.takes), counts)
    if task.stock == "1":  # a party has the row to itself
        return Takes()
    said = {name: nouns(name, slot.label) for name, slot in counts.items()}
    stocked = {word for word in nouns(task.stock) - COUNTING if not word.isdecimal()}
    kinds = nouns(task.noun, task.name_column)
    things = (stocked or kinds) | _ITEMS
    plain = [
        n for n in counts if any(one and nouns(one) - COUNTING <= things for one in (n, counts[n].label))
    ]
    if plain:
        return Takes((plain[0],))
    others = [name for name in counts if counts[name].kind == "party" or not said[name] & _MEASURES]
    party = _party({name: counts[name] for name in others}) or _party(shared)
    is_per_person = _is_per_person(task, stocked, kinds | nouns(task.name))
    if is_per_person is False:
        wholes = [name for name in others if said[name] & WHOLES]
        unexplained = [name for name in others if not said[name] & (PLACES | _AGE_GROUPS)]
        unexplained = [name for name in unexplained if name not in party]
        return Takes(tuple((wholes or unexplained)[:1]), is_sure=bool(wholes) or not unexplained)
    if party:
        return Takes(party, is_sure=bool(is_per_person))
    return Takes(tuple(others[:1]), is_sure=not others)


def _as_written(given: tuple[str, ...], counts: Iterable[str]) -> Takes:
    if given and set(given) <= set(counts):
        return Takes(given)
    if len(given) == 1 and re.fullmatch(r"[1-9][0-9]{0,8}", given[0]):
        return Takes(number=int(given[0]))
    if given == (UNKNOWN,):
        options = " or ".join(["1", *counts])
        raise InputError(f"say how much of the stock one booking takes: set `takes` to {options}")
    wrong = next((name for name in given if name not in counts), "")
    remedy = suggest(wrong, ["1", *counts])
    raise InputError(f"`takes: {wrong}` is neither a whole number from 1 up nor a number detail; {remedy}")


def _party(details: Mapping[str, Slot]) -> tuple[str, ...]:
    """The details that add up to the whole party."""
    counts = {name: nouns(name, slot.label) for name, slot in details.items() if slot.type == "number"}
    groups = tuple(name for name, said in counts.items() if said & _AGE_GROUPS)
    whole = [n for n in counts if n not in groups and (details[n].kind == "party" or counts[n] & PLACES)]
    whole.sort(key=lambda name: not counts[name] & (PLACES - PEOPLE))  # "tickets" before "people"
    return tuple(whole[:1]) or groups


def _is_per_person(task: Task, stocked: set[str], kinds: set[str]) -> bool | None:
    """Whether each member of a party needs one of the stock. None if the evidence is missing or mixed."""
    if stocked & PLACES and "parking" not in stocked | kinds:
        return True
    if stocked & WHOLES:
        return False
    slots = task.slots | task.details
    names = [name_words(f"{name} {slot.label or ''}") for name, slot in slots.items()]
    per_party = bool(kinds & WHOLES) or any(map(_PER_PARTY.search, names))
    per_person = bool(kinds & (OCCASIONS | PLACES)) or any(map(_PER_PERSON.search, names))
    return None if per_party == per_person else per_person
