"""Units of measurement, in lower case: the common ones, and those that convert into each other."""

UNITS = "min mins minutes hours days km miles m cm mm kg g sqm sqft gb tb mb l ml cc hp bhp kw mpg".split()
_MEASURES = [
    {"min": 1, "minute": 1, "h": 60, "hr": 60, "hour": 60},
    {"km": 1, "kilometre": 1, "kilometer": 1, "mile": 1.609344},
    {"day": 1, "night": 1, "week": 7},
    {"kg": 1, "kilo": 1, "g": 0.001, "gram": 0.001, "lb": 0.45359237},
    {"gb": 1, "gig": 1, "tb": 1000, "mb": 0.001},
    {"l": 1, "litre": 1, "liter": 1, "ml": 0.001},
]


def singular(unit: str) -> str:
    unit = unit.casefold().removesuffix(".")
    return unit.removesuffix("s") if len(unit) > 2 else unit  # "ms" is not the plural of "m"


def conversion(given: str, wanted: str) -> float | None:
    """How many of `wanted` one of `given` is, if they measure the same thing."""
    given, wanted = singular(given), singular(wanted)
    return next((m[given] / m[wanted] for m in _MEASURES if given in m and wanted in m), None)
