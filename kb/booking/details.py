"""What a booking needs besides a row: the kinds of detail, and the values that each can take."""

import re

from msgspec.structs import replace

from ..errors import InputError
from ..privacy.contacts import is_email, is_phone, some_phone
from ..spec.schema import DetailKind, Slot, Task
from ..tables.values import Meaning, name_words

_NAMED: dict[DetailKind, str] = {  # a text detail is of the first kind that its name or label suggests
    "email": r"e ?mail|\bmail$",
    "phone": r"phone|\b(tel|mobile|cell|whatsapp|contact (number|no))\b",
    "private": r"address|street|post ?code|postal|\bzip|passport|birth|\bdob\b|licen[cs]e|allerg",
    "name": r"name\b|^(guest|customer|patient|client|passenger)$",
}
_PARTY = r"people|\b(guests|party|persons|tickets|passengers|travell?ers|covers|diners|pax)\b"
_TYPES = {"name": "text", "email": "text", "phone": "text", "party": "number"}
_LONGEST_NAME = 100


def with_kinds(task: Task) -> Task:
    """The task with what each detail's name implies, unless its owner says otherwise. Raises InputError."""
    details = {name: _completed(name, slot) for name, slot in task.details.items()}
    for name, slot in details.items():
        if (needed := _TYPES.get(slot.kind or "", slot.type)) != slot.type:
            raise InputError(f"detail {name!r} has `kind: {slot.kind}`; give it `type: {needed}`")
        if slot.past and slot.type != "date":
            raise InputError(f"detail {name!r} has `past`, which only a date takes; remove it")
        if slot.country and not (slot.kind == "phone" and some_phone(slot.country)):
            raise InputError(
                f"detail {name!r} has `country: {slot.country}`; only a phone takes one, such as GB or US"
            )
    return replace(task, details=details)


def _completed(name: str, slot: Slot) -> Slot:
    names = [name_words(one) for one in (name, slot.label or "")]

    def suggests(pattern: str) -> bool:
        return any(re.search(pattern, one) for one in names)

    if slot.kind is None and slot.type == "text":
        return replace(slot, kind=next((kind for kind in _NAMED if suggests(_NAMED[kind])), "plain"))
    if slot.kind is None and slot.type == "date" and suggests(r"birth|\b(dob|born)\b"):
        return replace(slot, kind="private", past=True)
    if slot.type == "number" and (slot.kind == "party" or (slot.kind is None and suggests(_PARTY))):
        return replace(slot, kind="party", whole=True, min=1 if slot.min is None else slot.min)
    return slot


def fits(value: Meaning, slot: Slot) -> bool:
    """Whether a value is of the detail's type and kind, and within its limits."""
    if not isinstance(value, str):
        is_within = (slot.min is None or value >= slot.min) and (slot.max is None or value <= slot.max)
        return is_within and not (slot.whole and value % 1)
    if slot.type != "text" or not value:
        return False
    match slot.kind:
        case "email":
            return is_email(value)
        case "phone":
            return is_phone(value, slot.country)
        case "name":
            is_something_else = re.search(r"[@<>=?]|://|\d{3}", value)
            return any(map(str.isalpha, value)) and len(value) <= _LONGEST_NAME and not is_something_else
    return True
