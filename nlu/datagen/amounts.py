"""Writing numbers, times and dates in the many ways that people do."""

from datetime import date, timedelta
from random import Random

from ...kb.tables.values import CURRENCIES, spell
from ..ontology.slot_profiles import Profile
from ..text.quantities import MONEY, MONTHS, WEEKDAYS

NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VAGUE_TIMES = "the evening|the morning|the afternoon|evening|morning|night|lunchtime|midnight|midday".split(
    "|"
)
_VAGUE_DATES = (
    "today|tomorrow|tomorrow|tonight|tonight|this weekend|next week|"
    "the weekend|the day after tomorrow|next month|"
    "in two weeks|in 3 days|tomorrow night|this evening|this week|tomorrow evening"
).split("|")


def write_amount(number: float, profile: Profile, draw: Random, loosely: bool) -> str:
    """Said `loosely`, it need not read back as the same value."""
    if profile.slot.type == "time":
        return _time(round(number), draw, loosely)
    if profile.slot.type == "date":
        return _date(date.min + timedelta(int(number) - 1), draw, loosely)
    if profile.topic.name == "year":
        return f"the {int(number) % 100 // 10}0s" if loosely and draw.random() < 0.1 else spell(number)
    if loosely and number > 2000 and draw.random() < 0.7:
        number = float(f"{number:.{draw.choice((1, 2))}g}")
    text = write_number(number, draw)
    if profile.topic.name == "price" and draw.random() < 0.7:
        own = profile.slot.unit if profile.slot.unit and profile.slot.unit in CURRENCIES else None
        code = MONEY[own] if own else draw.choice(("USD", "USD", "GBP", "EUR", "INR"))
        sign, *names = (word for word in MONEY if MONEY[word] == code)
        if own or loosely:
            return (
                sign + text if text[0].isdigit() and draw.random() < 0.6 else f"{text} {draw.choice(names)}"
            )
    return text


def write_number(number: float, draw: Random) -> str:
    whole, forms = int(number), [spell(number)] * 2
    if number == whole and 0 <= whole < 20:
        forms.append(NUMBER_WORDS[whole])
    elif number == whole and 20 <= whole < 100 and draw.random() < 0.3:
        forms.append(_TENS[whole // 10 - 2] + f" {NUMBER_WORDS[whole % 10]}" * bool(whole % 10))
    elif number == whole and whole >= 1000:
        forms.append(f"{whole:,}")
        for size, names in (
            (1000, ("k", "k", " thousand", " grand")),
            (10**5, (" lakh", " lakhs")),
            (10**6, (" million",)),
        ):
            if size <= whole < 1000 * size and whole % (size // 10) == 0:
                forms += [spell(whole / size) + name for name in names]
    return draw.choice(forms)


def _time(minutes: int, draw: Random, loosely: bool) -> str:
    (hour, minute), gap = divmod(minutes, 60), draw.choice(("", " "))
    short, half = (hour - 1) % 12 + 1, "pm" if 12 <= hour < 24 else "am"
    clock = f"{short}:{minute:02}" if minute or draw.random() < 0.3 else str(short)
    forms = [f"{hour:02}:{minute:02}", f"{clock}{gap}{half}", f"{clock}{gap}{half}"]
    if loosely:
        word = NUMBER_WORDS[short]
        spoken = {
            0: f"{word} o'clock",
            15: f"quarter past {word}",
            30: f"half past {word}",
            45: f"{word} forty five",
        }
        forms += [clock, clock, draw.choice((spoken.get(minute, word), word, f"{word} thirty", "noon"))]
        rare = (
            f"{short}.{minute:02}{half}",
            f"{clock} {half[0]}.m.",
            f"{clock} in the evening",
            f"{hour:02}{minute:02}",
        )
        forms += [draw.choice((*rare, f"{short} o'clock", *draw.sample(_VAGUE_TIMES, 4)))]
    return draw.choice(forms)


def _date(day: date, draw: Random, loosely: bool) -> str:
    month, weekday = MONTHS[day.month - 1].title(), WEEKDAYS[day.weekday()].title()
    nth = str(day.day) + ("th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th"))
    plain = draw.choice(
        (f"{month} {day.day}", f"{month[:3]} {nth}", f"{day.day} {month}", f"the {nth} of {month}")
    )
    if not loosely or draw.random() < 0.15:
        return draw.choice((day.isoformat(), f"{plain} {day.year}", f"{plain}, {day.year}"))
    near = (
        f"next {weekday}",
        f"this {weekday}",
        f"{weekday} night",
        f"the {nth}",
        f"{day.month}/{day.day}",
        month,
    )
    return draw.choice((plain, weekday, weekday, draw.choice(near), draw.choice(_VAGUE_DATES), weekday[:3]))
