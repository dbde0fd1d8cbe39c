"""Working out from a table, and perhaps from goals, what domain.yaml should say."""

import re
from collections import Counter
from collections.abc import Collection, Container, Sequence
from typing import Literal

import numpy as np
from msgspec.structs import asdict, replace

from ..constraints import Goal
from ..errors import InputError, brief
from ..spec.schema import MAX_SLOTS, Order, Slot, Source, Task
from ..tables.columns import Column, Table
from ..tables.units import UNITS, conversion
from ..tables.values import (
    CURRENCIES,
    day_and_month,
    hours_and_minutes,
    is_blank,
    is_currency,
    items,
    meaning,
    name_words,
    normal,
    quantity,
    spell,
    unscaled,
)
from ..tables.zones import universal_moment
from .private_columns import doubts, may_name_rows
from .roles import USES, Role, is_label, role_of

_SAMPLE = 3000  # distinct cells of a column
_TYPED_SHARE = 0.95  # of cells must parse; the others stay text and meet no range
_DETAIL_SHARE = 0.9  # of goals
_STAND_INS = {"tba", "tbc", "tbd", "poa", "unknown", "call", "ask", "on request", "not available", "varies"}
_NO_ANSWERS = ({"0", "1"}, {"t"}, {"f"})  # columns of these alone need not mean yes and no
_CIRCUMSTANCE = re.compile(r"(\b(origin|departure|from|to|day|date|time|status)|\w city)$")  # names no row
_RATING = re.compile(r"(?!.*\b(age|energy|power|load|ip|difficulty)\b)(\w+ )*(rating|review score)")
_NO_NOUNS = set(
    "full first last given family display short long common official original english local primary unique "
    "user file brand model company business trade nick the row record".split()
)
_COUNTED = re.compile(r"^(?!(is|has) ).*([^s]s$|\b(num|number|count|qty|quantity|stock|floor|level)\b)")


def infer_task(
    name: str, table: Table, source: Source, goals: Sequence[Goal], public: Collection[str] = ()
) -> tuple[Task, list[str]]:
    """The task for a table, and notes on what the owner should check. `public` columns are not private."""
    samples = {column: sample_of(cells) for column, cells in table.columns.items()}
    slots = {column: _infer_slot(column, table, cells) for column, cells in samples.items()}
    roles: dict[str, Role] = {
        column: role_of(column, slot, samples[column], _is_distinct(table.columns[column]), slots)
        for column, slot in slots.items()
    }
    roles |= dict.fromkeys(public, "wish")
    roles |= dict.fromkeys(table.hidden, "unused")
    doubted = {n: doubt for n, doubt in doubts(table, slots, samples, roles).items() if n not in public}
    name_column = _name_column(table, slots, roles, doubted)
    roles |= {column: "private" for column in doubted if column != name_column}
    informed = Counter(slot for goal in goals for slot in {wish.slot for wish in goal.constraints})
    requested = {slot for goal in goals for slot in goal.requests}
    for column, slot in slots.items():
        use = "show" if column in requested and USES[roles[column]] == "hidden" else USES[roles[column]]
        use = "search" if column in informed or column == name_column else use
        slots[column] = replace(slot, use="hidden" if column in table.hidden else use)
    notes = [*table.notes, *(note for n, slot in slots.items() for note in _checks(n, samples[n], slot))]
    if private := [n for n, slot in slots.items() if roles[n] == "private" and slot.use == "hidden"]:
        listed = ", ".join(repr(n) + (f" (may be {doubted[n]})" if n in doubted else "") for n in private)
        notes.append(
            f"Hid what looks private: {listed}. To let users see a column, "
            "change its `use: hidden` in domain.yaml to `use: show` or `use: search`."
        )
    if unseen := [repr(name) for name in slots if name in table.hidden]:
        notes.append(
            f"Hid what the sheet hides: {', '.join(unseen)}. Unhide a column and set `use: show` to show it."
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
    if surplus := _surplus(table, slots, MAX_SLOTS - len(details), {name_column, *informed, *requested}):
        slots |= {column: replace(slots[column], use="hidden") for column in surplus}
        notes.append(
            f"At most {MAX_SLOTS} slots can be in use, so the {len(surplus)} emptiest columns are hidden."
        )
    key = table.key if table.key and not table.columns[table.key].counts()[0] else None
    task = Task(**asdict(source), name=name, name_column=name_column, slots=slots, details=details, key=key)
    return replace(task, noun=_noun(name_column), order=_order(table, slots)), notes


def sample_of(column: Column) -> Counter[str]:
    """Filled cells with their counts: all of them, or else those of rows from all over the table."""
    codes = column.codes
    if len(column.spellings) > _SAMPLE:
        codes = np.random.default_rng(0).choice(codes[codes > 0], _SAMPLE)
    counts = np.bincount(codes)
    found = ((column.spellings[code], int(counts[code])) for code in np.flatnonzero(counts).tolist())
    blank = Slot()
    return Counter({text: count for text, count in found if not is_blank(text, blank)})


def _infer_slot(name: str, table: Table, cells: Counter[str]) -> Slot:
    if separator := table.columns[name].separator:
        return Slot(type="list", separator=separator)
    if set(cells) == {"0", "1"} and not _COUNTED.search(name_words(name)):  # how databases write no and yes
        return Slot(type="yes/no")
    slot = _typed(cells, table.delimiter, table.columns[name].texts)
    if is_label(name) and not (slot and slot.type == "yes/no"):
        return Slot()
    return _with_named_unit(name, slot) if slot else _listed(cells) or Slot()


def _with_named_unit(name: str, slot: Slot) -> Slot:
    """Exports often keep the unit in the column's name, as in "Weight (kg)" and "Price £"."""
    found = re.fullmatch(r"(.*\S)\s*[(\[](.+)[)\]]", name) or re.fullmatch(r"(.*\w)\s*(\W)", name)
    if slot.type != "number" or slot.unit or not found or found[2].lower() not in (*UNITS, *CURRENCIES, "%"):
        return slot
    label = found[1].replace("_", " ")
    return replace(slot, unit=found[2], label=label if label.isupper() else label.lower())


def _is_distinct(column: Column) -> bool:
    return len(column.spellings) - 1 > int(np.count_nonzero(column.codes)) / 2


def _name_column(
    table: Table, slots: dict[str, Slot], roles: dict[str, Role], doubted: Container[str]
) -> str:
    """One that says so, or else the first in which most rows have words of their own, or else an id."""

    first = next((name for name in slots if roles[name] not in ("unused", "id")), None)

    def fitness(name: str) -> tuple[bool, bool, bool, bool, bool, bool, float]:
        column, role = table.columns[name], roles[name]
        filled = int(np.count_nonzero(column.codes)) / len(table)
        variety = filled * (len(column.spellings) - 1)
        is_text = slots[name].type == "text" and role == "wish" and not _CIRCUMSTANCE.search(name_words(name))
        says_so = bool(re.search(r"(name|title)s?\b", name_words(name))) and filled > 0.5
        tells_apart = is_text and variety > min(len(table) / 4, 100)
        is_id = role == "id" and filled > 0.5 and _is_distinct(column) and not tells_apart
        is_early = is_text and variety > 0.8 * len(table)  # among these, the first wins
        return (
            USES[role] != "hidden",
            name not in doubted or (may_name_rows(name) and (says_so or name == first)),
            says_so,
            tells_apart,
            is_id,
            is_text,
            len(table) if is_early else variety,
        )

    best = max(slots, key=fitness)
    if USES[roles[best]] == "hidden":
        raise InputError("every column looks private or is empty: add one that users may see, such as a name")
    return best


def _noun(name_column: str) -> str | None:
    """What a row is, where the column that names it says so, as `hotel_name` and `trainID` do."""
    found = re.fullmatch(
        r"name of (?:the )?([a-z]{3,})|([a-z]{3,}) (?:name|title|id)", name_words(name_column)
    )
    return noun if found and (noun := found[1] or found[2]) not in _NO_NOUNS else None


def _order(table: Table, slots: dict[str, Slot]) -> Order | None:
    """The best rated first, by the fullest column of ratings."""
    shown = [name for name, slot in slots.items() if slot.type == "number" and slot.use == "search"]
    ratings = [name for name in shown if _RATING.fullmatch(name_words(name))]
    fullest = max(ratings, key=lambda name: int(np.count_nonzero(table.columns[name].codes)), default=None)
    return Order(slot=fullest, first="high") if fullest else None


def _checks(name: str, cells: Counter[str], slot: Slot) -> list[str]:
    if slot.use == "hidden":
        return []
    notes = []
    if slot.use == "search" and (stray := _stray_cell(cells, slot)):
        notes.append(f"Check {name!r}: it is taken as {slot.type}, but has cells like {brief(stray)}.")
    if slot.decimal == "unknown":
        notes.append(f"Set `decimal` for {name!r}: its points or commas could be decimal or thousands marks.")
    if slot.type == "date" and not slot.dates and any(map(day_and_month, cells)):
        notes.append(f"Set `dates` for {name!r} to day-first or month-first: its dates could be either.")
    if slot.type == "date" and universal_moment(cells):
        notes.append(f"Set `timezone` to the one that users live by: {name!r} has times in UTC.")
    numbers = [number for text in cells if isinstance(number := meaning(text, slot), float)]
    if slot.type == "number" and not slot.unit and numbers and _are_serial_dates(name, numbers):
        notes.append(
            f"Check {name!r}: its numbers could be a spreadsheet's days. If so, format them as dates."
        )
    return notes


def _are_serial_dates(name: str, numbers: list[float]) -> bool:
    is_dated = bool(re.search(r"\b(date|day|when|since|until|from|start|end)s?\b|ed$", name_words(name)))
    return min(numbers) > (20_000 if is_dated else 40_000) and max(numbers) < (60_000 if is_dated else 48_000)


def _surplus(table: Table, slots: dict[str, Slot], room: int, needed: set[str]) -> list[str]:
    shown = [name for name, slot in slots.items() if slot.use != "hidden"]
    return sorted(shown, key=lambda n: (n not in needed, -np.count_nonzero(table.columns[n].codes)))[room:]


def _typed(spelt: Counter[str], delimiter: str, texts: frozenset[str] | None = None) -> Slot | None:
    """The first of yes/no, time, date and number that nearly every cell can be read as."""
    cells: Counter[str] = Counter()
    for text, count in spelt.items():
        if not is_blank(text, Slot(type="number")) and normal(text) not in _STAND_INS:
            cells[normal(text)] += count
    written = {normal(text) for text in spelt if texts is None or text in texts}
    number = _number_slot(cells, delimiter, written)
    for slot in (Slot(type="yes/no"), Slot(type="time"), _date_slot(cells), number):
        if slot and cells and (slot.type != "yes/no" or not any(set(cells) <= odd for odd in _NO_ANSWERS)):
            reader = replace(slot, dates=slot.dates or "day-first")
            judged = (
                written & set(cells) if slot.decimal == "," else cells
            )  # the others get their comma later
            unread = sum(cells[text] for text in judged if isinstance(meaning(text, reader), str))
            allowed = max((1 - _TYPED_SHARE) * cells.total(), cells.total() >= 5)  # one slip in a short table
            if unread <= (0 if slot.type == "yes/no" else allowed):
                return slot
    return None


def _stray_cell(sample: Counter[str], slot: Slot) -> str | None:
    """A cell that its type cannot read, or one that keeps a column of mostly numbers from being numbers."""
    reader = replace(
        slot, type="number" if slot.type == "text" else slot.type, dates=slot.dates or "day-first"
    )
    cells = [text for text in sample if not is_blank(text, reader)]
    if slot.type == "text" and (numbers := _number_slot(plain := Counter(map(normal, cells)), ",", plain)):
        reader = numbers
    unread = [text for text in cells if isinstance(meaning(text, reader), str)]
    return unread[0] if 0 < len(unread) < len(cells) / 2 else None


def _date_slot(cells: Counter[str]) -> Slot:
    pairs = [pair for text in cells if (pair := day_and_month(text))]
    day_first, month_first = (any(pair[place] > 12 for pair in pairs) for place in (0, 1))
    return Slot(
        type="date", dates=None if day_first == month_first else "day-first" if day_first else "month-first"
    )


def _number_slot(cells: Counter[str], delimiter: str, written: Container[str]) -> Slot | None:
    """`written` are the cells that the file holds as text, and not as numbers."""
    quantities = {text: parts for text in cells if (parts := quantity(text))}
    digits = [number for number, _ in quantities.values()]
    if any(re.fullmatch(r"0\d+|\d{16,}", number) for number in digits):  # codes, which must keep every digit
        return None
    units: Counter[str] = Counter()
    for text, (_, unit) in quantities.items():
        units[unscaled(unit)[1]] += cells[text] if unit else 0
    unit = max(units, key=lambda unit: units[unit], default="") or None
    if unit:  # of "512 GB" and "1 TB", the smaller
        unit = min(units, key=lambda other, usual=unit: (conversion(other, usual) or 1, other != usual))
        unit = unit.upper() if unit in ("mb", "gb", "tb") else unit
    if any(map(hours_and_minutes, cells)):
        unit = "min"
    marked = [n for text, (n, _) in quantities.items() if text in written and ("," in n or "." in n)]
    return Slot(type="number", unit=unit, decimal=_decimal(marked, delimiter, unit))


def _decimal(marked: list[str], delimiter: str, unit: str | None) -> Literal[".", ",", "unknown"]:
    if telling := [number for number in marked if not re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", number)]:
        commas = sum(bool(re.fullmatch(r"[^,]*,\d+", number)) for number in telling)
        commas += sum(number.count(".") > 1 for number in telling)
        return "," if commas > len(telling) / 2 else "."
    # Those who write a decimal comma part their cells with semicolons, and give money two decimals.
    commas_group = delimiter == "," or (delimiter != ";" and bool(unit and is_currency(unit)))
    return "unknown" if any("." in number or not commas_group for number in marked) else "."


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


def _infer_detail(name: str, goals: Sequence[Goal]) -> Slot:
    given = Counter(spell(wish.values[0]) for goal in goals for wish in goal.constraints if wish.slot == name)
    slot = _typed(given, ",", frozenset()) or Slot()
    numbers = [number for text in given if isinstance(number := meaning(text, slot), float)]
    return replace(slot, whole=slot.type == "number" and all(number.is_integer() for number in numbers))
