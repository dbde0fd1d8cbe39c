"""Columns that may not be meant for customers.

Cells that could do harm (codes, people, remarks, money) are shown only if the column's name vouches for them.
Other cells (categories, measurements, times, yes and no) are shown under any name.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from ..privacy.people import is_person, may_be_person
from ..spec.schema import Slot
from ..tables.columns import Table
from ..tables.values import is_currency, items, meaning, name_words
from . import headings
from .roles import LINK, Role, is_contact

CODES, PEOPLE, REMARKS, FIGURES = "codes", "people's details", "remarks", "your own figures"
_ROWS = 300  # that are compared with the price
_CODE = re.compile(r"(?=.*\d)(?:\S{4,}|[\dA-Z]{2,}(?:[ -][\dA-Z]{2,})+)")
_MEASUREMENT = re.compile(
    r"\W?[\d.,]+(?:[-x/:\u00d7][\d.,]+)*(?:-?[a-z]{1,9}|[A-Z]{2,3}|[+%\"])?|[A-Za-z]{2,}[- ]\d\d?"
)
_PIN = re.compile(r"(\d{3,})[#*A-FX-Z]?")
_KEY = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+=-]{16,}")
_FLOORS = {"min", "minimum"}
_OF_A_FLOOR = {"base", "cost", "item", "offer", "per", "price", "rate", "rent", "sale", "total", "unit"}
_PAY = headings.PRICES | {"bonus", "cut", "pay", "salary", "share"}
_ID = re.compile(r"id$|sku|isbn|ean|upc|gtin|asin|vin|barcode|slug|ref|^$")
_LINK_WITH_KEY = re.compile(r"pwd=|token=|key=", re.IGNORECASE)
_DIGIT, _WORD = re.compile(r"\d"), re.compile(r"[^\W\d]{2,}")
_DESCRIBING = headings.FEATURES | headings.PROVIDERS | headings.LABELS | headings.MEASURES | headings.PRICES
_STARTS = tuple(word for word in headings.FEATURES | headings.MEASURES if len(word) > 3)  # as of "openhours"


def doubts(
    table: Table, slots: Mapping[str, Slot], samples: Mapping[str, Counter[str]], roles: Mapping[str, Role]
) -> dict[str, str]:
    """What each column in doubt may hold."""
    shown = {name: slot for name, slot in slots.items() if roles[name] not in ("private", "unused")}
    numbers = {name: slot for name, slot in shown.items() if slot.type == "number"}
    found = {name: CODES for name in numbers if _are_pins(_said(name), samples[name])}
    found |= dict.fromkeys(_own_figures(table, {n: s for n, s in numbers.items() if n not in found}), FIGURES)
    for name, slot in shown.items():
        if slot.type in ("text", "list") and (doubt := _of_text(name, slot, samples[name], roles[name])):
            found[name] = doubt
    return {name: found[name] for name in slots if name in found}


def may_name_rows(name: str) -> bool:
    """Whether a column of this name could be what is on offer, whatever its cells look like."""
    return not {*_said(name)} & (headings.INSIDERS | headings.SECRETS)


def _said(name: str) -> list[str]:
    """The words of a name, with the one that says what the column is at the end."""
    plain = re.sub(r"\b(?:no|nr|num|number|name|\d+)s?\b", "", name_words(name))
    return headings.stems(plain) or [""]


def _share(cells: Counter[str], test: Callable[[str], object]) -> float:
    return sum(count for text, count in cells.items() if test(text)) / cells.total()


def _opens_something(said: list[str]) -> bool:
    return said[-1] in headings.SECRETS and not {*said[-2:-1]} & headings.CODED


def _are_pins(said: list[str], cells: Counter[str]) -> bool:
    """Numbers of one length that are no years, days, round amounts or serial numbers."""
    if _share(cells, _PIN.fullmatch) < 0.8:
        return False
    if _opens_something(said):
        return True
    if {*said} & headings.PRICES or said[-1] in (headings.MEASURES | headings.LABELS) - {"door"}:
        return False
    numbers = sorted(int(pin[1][:15]) for pin in map(_PIN.fullmatch, cells) if pin)
    are_years = numbers[0] >= 1000 and numbers[-1] <= 2100 and numbers[len(numbers) // 2] >= 1800
    are_days = numbers[0] > 40_000 and numbers[-1] < 48_000  # as a spreadsheet counts them
    are_serial = len(numbers) > 2 and numbers[-1] - numbers[0] < 2 * len(numbers)
    are_round = _share(cells, lambda text: text.endswith("0")) > 0.7
    return (
        numbers[0] > 999
        and len(str(numbers[0])) == len(str(numbers[-1]))
        and not (are_years or are_days or are_serial or are_round)
    )


def _of_text(name: str, slot: Slot, cells: Counter[str], role: Role) -> str | None:
    said = _said(name)
    if slot.type == "list":
        cells = Counter(item for text in cells for item in items(text, slot)) or cells
    is_inside = bool({*said} & headings.INSIDERS)
    if is_contact(name):
        return PEOPLE if is_inside or ({*said} & headings.PROVIDERS and "mobile" in said) else None
    if _share(cells, _KEY.fullmatch) > 0.5 and not {*said} & (headings.LABELS | {"sku", "handle"}):
        return CODES
    if role == "id" and _ID.search(said[-1]):
        return PEOPLE if is_inside else None
    if _opens_something(said) and (_is_varied(cells) or _share(cells, _DIGIT.search) > 0.5):
        return CODES
    if _share(cells, LINK.match) > 0.5:
        return CODES if is_inside or _share(cells, _LINK_WITH_KEY.search) > 0.5 else None
    if _share(cells, _is_code) > 0.5:
        return CODES if is_inside or not _are_labels(said, cells) else None
    return None if said == [""] else _of_words(said, cells, is_inside)


def _is_varied(cells: Counter[str]) -> bool:
    return len(cells) > cells.total() / 2


def _is_code(text: str) -> bool:
    if re.fullmatch(r"[\d-]{4,}", text) and not re.fullmatch(r"\d{1,3}-\d{1,3}", text):
        return True
    return bool(_CODE.fullmatch(text)) and not _MEASUREMENT.fullmatch(text)


def _are_labels(said: list[str], cells: Counter[str]) -> bool:
    """Whether codes are what things are known by: the name says so, or they are numbered in a series."""
    if said[-1] == "code":
        return bool({*said} & headings.CODED)
    is_series = len(cells) >= 20 and min(cells)[:2] == max(cells)[:2] and re.search("[A-Za-z]", min(cells))
    return bool(is_series) or said[-1] in _DESCRIBING - headings.PROVIDERS - {"door", "access"}


def _of_words(said: list[str], cells: Counter[str], is_inside: bool) -> str | None:
    kind = said[-1]
    if _share(cells, is_person) > 0.3:
        is_credit = {*said} & headings.PROVIDERS or kind in headings.FEATURES | headings.LABELS
        return None if is_credit and not is_inside else PEOPLE
    is_described = any(word in _DESCRIBING or word.startswith(_STARTS) for word in said)
    if kind in headings.FEATURES or (is_described and not is_inside):
        return None
    # "First Owner" is no owner's name, and a shop's "vendor" is a brand.
    is_role = kind in headings.INSIDERS - {"seller", "vendor"}
    if is_role and _share(cells, lambda text: text[0].isupper() and kind not in text.lower()) > 0.6:
        return PEOPLE
    is_of_persons = {*said} & headings.INSIDERS - {"seller", "vendor", "private"}  # as "booked so far" is
    if _is_varied(cells) and (is_of_persons or _share(cells, may_be_person) >= 0.5):
        return PEOPLE
    # A phrase that comes again is a category, and one that is written once is a remark.
    once = _share(
        cells, lambda text: cells[text] == 1 and len(_WORD.findall(text)) > 2 and not text.istitle()
    )
    return REMARKS if once > 0.2 or _share(cells, lambda text: len(_WORD.findall(text)) > 6) > 0.5 else None


def _own_figures(table: Table, slots: Mapping[str, Slot]) -> list[str]:
    """Money other than what customers pay, and shares or amounts that only the business follows."""
    said = {name: {*_said(name)} - {""} for name in slots}
    amounts = {name: _amounts(table, name, slot) for name, slot in slots.items()}
    money = {name for name, slot in slots.items() if slot.unit and is_currency(slot.unit)}
    bare = {name for name, slot in slots.items() if not slot.unit}
    accounts = {
        n for n in slots if said[n] & headings.ACCOUNTS and not said[n] & headings.MEASURES - {"month"}
    }
    priced = {name for name in (money | bare) - accounts if said[name] & headings.PRICES}
    public = {name for name in money | bare if said[name] and said[name] <= headings.PUBLIC_MONEY}
    measured = {name for name in slots.keys() - money - priced if said[name] & headings.MEASURES - _FLOORS}
    measured |= {name for name in bare - priced if _said(name)[-1] in headings.MEASURES}
    # Without a word to go by, the price is the dearest amount.
    prices = priced & public or public & money or priced or money - accounts
    prices = prices - {name for name in prices if "cost" in said[name]} or prices
    price = max(sorted(prices), key=lambda name: np.nanmedian(np.append(amounts[name], 0)), default=None)

    def is_own(name: str) -> bool:
        if name in accounts:
            return True
        if slots[name].unit == "%":
            return name not in measured and not said[name] & {"off", "vat", "tax", "apr", "interest", "cocoa"}
        if name == price or name in measured or name not in money | bare:
            return False
        if said[name] & (headings.PROVIDERS | headings.INSIDERS) and said[name] & _PAY and name not in public:
            return True
        if not price and name in public:
            return False
        if not price:  # in another language, a cost still shows by keeping just below another amount
            others = (amounts[other] for other in bare - measured - {name})
            return any(_is_below(amounts[name], one, 0.3) and _follows(amounts[name], one) for one in others)
        below = _is_below(amounts[name], amounts[price], least=0 if name in money | priced else 0.15)
        if name in public:
            return below and bool(said[name] & (_FLOORS | {"cost"})) and said[name] <= _FLOORS | _OF_A_FLOOR
        if name in money:
            return below or not (name in priced or said[name] & headings.MEASURES)
        return below and (name in priced or price not in money or _follows(amounts[name], amounts[price]))

    return list(filter(is_own, slots))


def _amounts(table: Table, name: str, slot: Slot) -> NDArray[np.float64]:
    """Of the same rows for every column, with NaN where a cell is no number."""
    column = table.columns[name]
    values = (meaning(column.cell(row), slot) for row in range(0, len(table), len(table) // _ROWS + 1))
    return np.array([value if isinstance(value, float) else np.nan for value in values])


def _ratios(amounts: NDArray[np.float64], prices: NDArray[np.float64]) -> NDArray[np.float64]:
    both = (prices > 0) & ~np.isnan(amounts)
    return amounts[both] / prices[both]


def _is_below(amounts: NDArray[np.float64], prices: NDArray[np.float64], least: float) -> bool:
    """Whether they sit below the price, and are not so much smaller that they must count something else."""
    ratios = _ratios(amounts, prices)
    return bool(len(ratios) and np.mean(ratios < 1) >= 0.8 and np.median(ratios) >= least)


def _follows(amounts: NDArray[np.float64], prices: NDArray[np.float64]) -> bool:
    ratios = _ratios(amounts, prices)
    return bool(ratios.std() < 0.25 * ratios.mean())
