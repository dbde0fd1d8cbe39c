"""Working out from a table, and perhaps from goals, what domain.yaml should say."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from .constraints import Goal
from .errors import InputError, brief
from .schema import MAX_SLOTS, Slot, Task
from .table import Column, Table
from .values import day_and_month, is_blank, items, meaning, normal, quantity, spell, words

_SAMPLE = 3000  # distinct cells of a column
_TYPED_SHARE = 0.95  # of cells must parse; the others stay text and meet no range
_DETAIL_SHARE = 0.9  # of goals
_CODES = set("id uuid sku isbn zip zipcode postcode postal pincode phone tel fax".split())
_LOOKED_UP = set("id uuid url link website image photo phone tel fax address email".split())
_COORDINATES = {"lat", "latitude", "lon", "lng", "longitude"}


def infer_task(name: str, table: Table, file_name: str, goals: Sequence[Goal]) -> tuple[Task, list[str]]:
    """The task for a table, and notes on what the owner should check."""
    notes = list(table.notes)
    slots = {column: _infer_slot(column, table) for column in table.columns}
    name_column = max(slots, key=lambda column: _naming_score(column, table.columns[column], slots[column]))
    informed = Counter(slot for goal in goals for slot in {wish.slot for wish in goal.constraints})
    requested = {slot for goal in goals for slot in goal.requests}
    for column, slot in slots.items():
        if column == name_column or column in informed:
            slots[column] = replace(slot, use="search")
        elif column in requested and slot.use == "hidden":
            slots[column] = replace(slot, use="show")
        if slots[column].use == "search" and (stray := _stray_cell(table.columns[column], slot)):
            notes.append(f"Check {column!r}: it is taken as {slot.type}, but has cells like {brief(stray)}.")
        if slot.decimal == "unknown":
            notes.append(
                f"Set `decimal` for {column!r}: its points or commas could be decimal or thousands marks."
            )
        if (
            slot.type == "date"
            and not slot.dates
            and any(map(day_and_month, table.columns[column].spellings))
        ):
            notes.append(
                f"Set `dates` for {column!r} to day-first or month-first: its dates could be either."
            )
    details = {
        slot: _infer_detail(slot, goals)
        for slot, count in informed.items()
        if slot not in slots and count >= _DETAIL_SHARE * len(goals)
    }
    for slot in informed:
        if slot not in slots and (alike := [column for column in slots if normal(column) == normal(slot)]):
            raise InputError(f"the goals say {slot!r} and the table says {alike[0]!r}: spell them alike")
    if dropped := sorted((set(informed) | requested) - set(slots) - set(details)):
        notes.append(f"Dropped from the goals, as they are not columns: {', '.join(dropped)}.")
    if sum(slot.use != "hidden" for slot in slots.values()) + len(details) > MAX_SLOTS:
        notes.append(f"At most {MAX_SLOTS} slots can be in use: give the others `use: hidden`.")
    task = Task(name=name, table=file_name, name_column=name_column, slots=slots, details=details)
    return task, notes


def _infer_slot(name: str, table: Table) -> Slot:
    column = table.columns[name]
    counted = zip(column.spellings, column.counts().tolist(), strict=True)
    step = len(column.spellings) // _SAMPLE + 1
    cells = Counter(
        {text: count for text, count in islice(counted, 0, None, step) if not is_blank(text, Slot())}
    )
    if not cells:
        return Slot(use="hidden")
    name_words = set(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    if column.separator:
        slot = Slot(type="list", separator=column.separator)
        precise = [bool(re.fullmatch(r"-?\d+\.\d{4,}", item)) for text in cells for item in items(text, slot)]
        if sum(precise) >= 0.8 * len(precise):
            return replace(slot, use="show")  # coordinates
    elif name_words & _LOOKED_UP:
        slot = Slot()
    else:
        slot = (None if name_words & _CODES else _typed(cells, table.delimiter)) or _listed(cells) or Slot()
    prose = slot.type == "text" and sum(len(text) * n for text, n in cells.items()) > 60 * cells.total()
    links = (
        sum(n for text, n in cells.items() if text.startswith(("http://", "https://"))) > cells.total() / 2
    )
    return replace(slot, use="show") if prose or links or name_words & (_LOOKED_UP | _COORDINATES) else slot


def _typed(spelt: Counter[str], delimiter: str) -> Slot | None:
    """The first of yes/no, time, date and number that nearly every cell can be read as."""
    cells: Counter[str] = Counter()
    for text, count in spelt.items():
        if not is_blank(text, Slot(type="number")):
            cells[normal(text)] += count
    for slot in (Slot(type="yes/no"), Slot(type="time"), _date_slot(cells), _number_slot(cells, delimiter)):
        if slot and cells and (slot.type != "yes/no" or not set(cells) <= {"0", "1"}):
            reader = replace(slot, dates=slot.dates or "day-first")
            unread = sum(count for text, count in cells.items() if isinstance(meaning(text, reader), str))
            if unread <= (0 if slot.type == "yes/no" else 1 - _TYPED_SHARE) * cells.total():
                return slot
    return None


def _stray_cell(column: Column, slot: Slot) -> str | None:
    """A cell that its type cannot read, or one that keeps a column of mostly numbers from being numbers."""
    reader = replace(
        slot, type="number" if slot.type == "text" else slot.type, dates=slot.dates or "day-first"
    )
    cells = [text for text in column.spellings[:_SAMPLE] if not is_blank(text, reader)]
    unread = [text for text in cells if isinstance(meaning(text, reader), str)]
    return unread[0] if 0 < len(unread) < len(cells) / 2 else None


def _date_slot(cells: Counter[str]) -> Slot:
    pairs = [pair for text in cells if (pair := day_and_month(text))]
    day_first, month_first = (any(pair[place] > 12 for pair in pairs) for place in (0, 1))
    return Slot(
        type="date", dates=None if day_first == month_first else "day-first" if day_first else "month-first"
    )


def _number_slot(cells: Counter[str], delimiter: str) -> Slot | None:
    quantities = {text: parts for text in cells if (parts := quantity(text))}
    digits = [number for number, _ in quantities.values()]
    if any(re.fullmatch(r"0\d+|\d{16,}", number) for number in digits):  # codes, which must keep every digit
        return None
    units: Counter[str] = Counter()
    for text, (_, unit) in quantities.items():
        units[unit] += cells[text] if unit else 0
    unit = max(units, key=lambda unit: units[unit], default="") or None
    marked = [number for number in digits if "," in number or "." in number]
    telling = [number for number in marked if not re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", number)]
    if telling:
        commas = sum(bool(re.fullmatch(r"[^,]*,\d+", number)) for number in telling)
        commas += sum(number.count(".") > 1 for number in telling)
        decimal = "," if commas > len(telling) / 2 else "."
    else:
        decimal = "unknown" if marked and delimiter == ";" else "."
    return Slot(type="number", unit=unit, decimal=decimal)


def _listed(cells: Counter[str]) -> Slot | None:
    """A list column has short members that recur in other company; addresses and sentences do not."""
    for separator in ";|,":
        slot = Slot(type="list", separator=separator)
        lists = [members for text in cells if len(members := items(text, slot)) > 1]
        if len(lists) < max(2, len(cells) / 5):
            continue
        uses = Counter(normal(member) for text in cells for member in items(text, slot))
        firsts = [normal(members[0]) for members in lists]
        lasts = [normal(members[-1]) for members in lists]
        recurring = min(sum(uses[member] > 1 for member in ends) for ends in (firsts, lasts))
        moves_about = set(firsts) & set(lasts) or any(text in cells for text, *_ in lists)
        if recurring >= len(lists) / 2 and moves_about and sum(map(len, uses)) <= 30 * len(uses):
            return slot
    return None


def _naming_score(name: str, column: Column, slot: Slot) -> tuple[bool, bool, bool, float]:
    filled = int((column.codes > 0).sum()) / len(column.codes)
    is_text = slot.type == "text" and slot.use == "search"
    says_so = bool(re.search("name|title", name.casefold())) and filled > 0.5
    return slot.use != "hidden", says_so, is_text, filled * len(column.spellings)


def _infer_detail(name: str, goals: Sequence[Goal]) -> Slot:
    given = Counter(spell(wish.values[0]) for goal in goals for wish in goal.constraints if wish.slot == name)
    slot = _typed(given, ",") or Slot()
    numbers = [number for text in given if isinstance(number := meaning(text, slot), float)]
    return replace(slot, whole=slot.type == "number" and all(number.is_integer() for number in numbers))
