"""What a column is for, going by its name and its cells: searching, looking at, or the owner's eyes only."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from ..spec.schema import Slot, Use
from ..tables.values import items, name_words

Role = Literal["wish", "id", "reference", "private", "unused"]
USES: dict[Role, Use] = {
    "wish": "search",
    "id": "show",
    "reference": "show",
    "private": "hidden",
    "unused": "hidden",
}


def _any_of(choices: str) -> str:
    return rf"\b(?:{'|'.join(choices.split())})s?\b".replace("_", " ?")


_PHONE = "phone telephone tel fax whatsapp phone_number"
_INSIDER = _any_of("internal private confidential secret staff admin office backoffice")
_REMARK = _any_of("note comment remark memo")
_PERSON = "customer client buyer guest tenant landlord owner employee staff manager patient member user"
_PRIVATE = re.compile(
    "|".join(
        [
            _any_of("password passwd passcode pwd secret token api_key confidential ssn iban passport salt"),
            _any_of("social_security national_insurance date_of_birth birth_date dob ip_address"),
            _any_of("card_number bank_account account_number sort_code routing_number tax_id"),
            _any_of("door key alarm access gate lock entry safe") + " " + _any_of("code pin"),
            _any_of("lock_box key_safe wholesale supplier cogs"),
            _any_of("cost purchase buy buying bought trade dealer acquisition floor reserve") + " price",
            _any_of("purchase buy buying our internal landed acquisition dealer vendor") + " cost",
            _any_of("cost_price cost_of_goods cost_per_item price_paid lowest_acceptable"),
            _any_of(_PERSON) + " " + _any_of(f"name surname address contact mobile cell {_PHONE}"),
            _any_of("personal private home seller vendor host") + " " + _any_of(f"mobile cell {_PHONE}"),
            _any_of("home_address booked_by reserved_by sold_to do_not_(?:show|share|publish)"),
            _INSIDER
            + ".* (?:"
            + _REMARK
            + "|"
            + _any_of("only use info id ref code price status rating")
            + ")",
            _REMARK + r".*\b" + _INSIDER,
        ]
    )
)
_PRIVATE_AMOUNT = re.compile(_any_of("margin markup mark_up profit commission"))
_PRIVATE_TEXT = re.compile(rf"{_any_of('e_mail')}|^(?:{_REMARK}|internal|private)$")
_OWN_COST = re.compile(r"(?:(?:unit|item|standard|average|avg) ?)?cost(?: per unit| [a-z]{3})?")
_BOOKKEEPING = re.compile(
    r"unnamed \d+|index|row(?: number| id)?"
    r"|(?:last |date )?(?:created|updated|modified|deleted)(?: at| on| by)?"
)
_ID = re.compile(_any_of("id uuid guid sku isbn ean upc gtin asin vin barcode slug"))
_PERHAPS_ID = re.compile(r"(?<!pa)(?<!\bb)id$|^(?:ref|reference|(?:s |sr )?no)$")  # not "paid" or "bid"
_CODE_CELL = re.compile(r"(?=.*\d)(?=.*\D)[\w-]{5,}$")
_REFERENCE = re.compile(_any_of(f"url link website image photo thumbnail address email {_PHONE}"))
_CONTACT = re.compile(_any_of(f"address contact mobile reception {_PHONE}"))
_CODE = re.compile(_any_of("zip zipcode postcode postal pincode pin_code plz") + "|^mobile(?: no| number)?$")
_COORDINATE = re.compile(_any_of("lat latitude lon lng longitude"))
_PROSE = re.compile(_any_of("description summary synopsis overview"))
_EMAIL = re.compile(r"[\w.+-]@[\w-]+\.[a-z]{2}", re.IGNORECASE)
LINK = re.compile(r"https?://|www\.|\S+\.(?:jpe?g|png|gif|webp|pdf)$", re.IGNORECASE)


def is_label(name: str) -> bool:
    """Whether a column of this name holds text, however much it looks like numbers."""
    said = name_words(name)
    return bool(_ID.search(said) or _REFERENCE.search(said) or _CODE.search(said))


def is_contact(name: str) -> bool:
    """Whether a column of this name holds a way to reach someone."""
    return bool(_CONTACT.search(name_words(name)))


def role_of(name: str, slot: Slot, cells: Counter[str], is_distinct: bool, names: Iterable[str]) -> Role:
    """`cells` are a sample. `is_distinct` tells whether most rows have a cell of their own."""
    said = name_words(name)
    if not cells or _BOOKKEEPING.fullmatch(said):
        return "unused"
    if _is_private(said, slot, cells, names):
        return "private"
    if slot.type == "list":
        members = [item for text in cells for item in items(text, slot)]
        is_place = sum(bool(re.fullmatch(r"-?\d+\.\d{4,}", item)) for item in members) >= 0.8 * len(members)
        return "reference" if is_place or _share(cells, LINK) > 0.5 else "wish"
    is_numbered = is_distinct and _share(cells, re.compile(r"\S*\d")) > 0.9
    if slot.type != "yes/no" and (_ID.search(said) or (is_numbered and _PERHAPS_ID.search(said))):
        return "id"
    if _COORDINATE.search(said) or (slot.type == "text" and _is_reference(said, cells, is_distinct)):
        return "reference"
    is_code = slot.type == "text" and is_distinct and _share(cells, _CODE_CELL) > 0.9
    return "id" if is_code and len(cells) >= 20 and not (_CODE.search(said) or "model" in said) else "wish"


def _is_private(said: str, slot: Slot, cells: Counter[str], names: Iterable[str]) -> bool:
    if slot.type == "yes/no":  # "private bathroom", "wholesale"
        return False
    if slot.type == "number":
        is_priced = any(re.search("price|msrp|rrp", name.casefold()) for name in names)
        if _PRIVATE_AMOUNT.search(said) or (is_priced and _OWN_COST.fullmatch(said)):
            return True
    elif slot.type == "text" and _PRIVATE_TEXT.search(said):
        return True
    return (
        bool(_PRIVATE.search(said))
        or sum(n for t, n in cells.items() if _EMAIL.search(t)) > cells.total() / 5
    )


def _is_reference(said: str, cells: Counter[str], is_distinct: bool) -> bool:
    """Links, contacts, prose and mixed measurements, which are read and never wished for."""
    length = sum(len(text) * count for text, count in cells.items()) / cells.total()
    is_prose = length > 60 or (is_distinct and length > 25 and _PROSE.search(said))
    is_phone = is_distinct and _share(cells, re.compile(r"[+(0](?:[ ().-]*\d){8,14}$")) > 0.8
    is_figures = (
        len(cells) > 50 and _share(cells, re.compile(r"\d[\d.,]* ?[^\W\d].*\d")) > 0.6
    )  # 90Nm at 3500rpm
    return bool(is_prose or is_phone or is_figures or _REFERENCE.search(said) or _share(cells, LINK) > 0.5)


def _share(cells: Counter[str], start: re.Pattern[str]) -> float:
    return sum(count for text, count in cells.items() if start.match(text)) / cells.total()
