"""Where a business is: its time zone, and what follows from that and from its prices."""

import re
from zoneinfo import available_timezones

from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_symbol, get_territory_currencies, is_currency
from msgspec.structs import replace

from ..errors import InputError, brief, suggest
from ..schedule.hours import to_osm
from ..spec.schema import NO_TIMEZONE, Spec

_NO_COUNTRY = ("ZZ", "001")  # CLDR's codes for zones such as UTC
_USUAL_CURRENCIES = {get_currency_symbol(code, "en_US"): code for code in ("USD", "EUR", "GBP", "JPY", "INR")}


def checked_timezone(timezone: str | None) -> str:
    if timezone is not None and timezone not in (zones := available_timezones()):
        raise InputError(f"there is no timezone {brief(timezone)}; {suggest(timezone, sorted(zones))}")
    return timezone or NO_TIMEZONE


def with_region(spec: Spec, hours: str | None) -> tuple[Spec, list[str]]:
    """A scheduled domain with its currency, and with its country if the owner's `hours` need one."""
    (task,), notes = spec.tasks, []
    zone = get_global("zone_aliases").get(spec.timezone, spec.timezone)
    country = get_global("zone_territories").get(zone)
    country = None if country in _NO_COUNTRY else country
    if spec.timezone == NO_TIMEZONE:
        notes.append(
            "Set `timezone`, such as Europe/London: free times depend on it, and it is UTC until then."
        )
    if task.schedule and hours and "PH" in to_osm(hours):
        task = replace(task, schedule=replace(task.schedule, country=country))
        if not country:
            notes.append("Set `country` in the schedule, such as GB: public holidays depend on it.")
    units = (slot.unit for slot in task.slots.values() if slot.unit and slot.use != "hidden")
    currency = next(filter(None, (_currency(unit, country) for unit in units)), None)
    if currency == "USD" and country != "US":
        notes.append("Check `currency`: the prices are taken as US dollars.")
    return replace(spec, tasks=(task,), currency=currency), notes


def _currency(unit: str, country: str | None) -> str | None:
    """In a country with its own dollar or peso, $ stands for that."""
    if is_currency(unit.upper()):
        return unit.upper()
    sign = re.sub(r"(?<=\W).*", "", unit)  # of "£pp"
    if sign not in _USUAL_CURRENCIES:
        return None
    own = get_territory_currencies(country) if country else []
    dollars = [
        code for code in own if sign == "$" and re.search("Dollar|Peso", get_currency_name(code, locale="en"))
    ]
    return dollars[0] if dollars else _USUAL_CURRENCIES[sign]
