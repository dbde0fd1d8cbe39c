"""How a simulated user writes things down: numbers, days and times, capitals, stops and typos."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from random import Random

from ...kb.tables.values import Value, is_currency, spell
from ..ontology.slot_profiles import Profile
from ..text.grammar import Wording

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_COUNTED = ("people", "capacity", "nights", "stops", "stars", "count")
_DAYS_WITHOUT_A_YEAR = 330  # any further ahead, and the day could be taken for one just past
_TYPOS, _HASTY = 0.08, 0.5  # shares of messages


def mistype(word: str, draw: Random) -> str:
    """Drop, double, miss or swap one inner letter."""
    if len(word) < 3:
        return word
    place = draw.randrange(1, len(word) - 1)
    before, letter, after = word[:place], word[place], word[place + 1 :]
    pairs = [row[n : n + 2] for row in _KEY_ROWS for n in range(len(row) - 1)]
    near = draw.choice([pair.replace(letter, "") for pair in pairs if letter in pair] or [""])
    return before + draw.choice((after, letter * 2 + after, near + after, after[0] + letter + after[1:]))


def message(sentences: Sequence[str], exact: Collection[str], draw: Random) -> str:
    """Nobody could mend a typo in one of the `exact` values, such as a customer's name, so they get none."""
    if draw.random() < _HASTY:
        joint = draw.choice((", ", ", ", ". "))
        text = "".join(s + (" " if s[-1] in "?!" else joint) for s in sentences)
        text = text.removesuffix(joint).strip().removesuffix(draw.choice(("?", ""))).lower()
    else:
        text = " ".join(s[0].upper() + s[1:] + "." * (s[-1] not in "?!.") for s in sentences)
        text = text.removesuffix(draw.choice((".", "")))
    kept = " ".join(exact).lower()
    words = [word for word in re.finditer("[A-Za-z]{5,}", text) if word[0].lower() not in kept]
    if words and draw.random() < _TYPOS:
        word = draw.choice(words)
        return text[: word.start()] + mistype(word[0], draw) + text[word.end() :]
    return text


def written(value: Value, profile: Profile, wording: Wording, counted: bool) -> str:
    """With `counted`, a number of people or the like says what it counts."""
    meaning = profile.domain.meaning(profile.name, value) if profile.domain else None
    if not profile.is_ordered or not isinstance(meaning, float):
        return spell(value)
    if profile.slot.type == "number":
        return _number(meaning, profile, wording, counted)
    if not meaning.is_integer() or not profile.domain:
        return spell(value)
    if profile.slot.type == "time":
        return _time(int(meaning), wording)
    day = date.fromordinal(int(meaning))
    is_near = 0 <= (day - profile.domain.spec.today()).days <= _DAYS_WITHOUT_A_YEAR
    return wording.say(
        "day" if is_near else "day.year",
        d=str(day.day),
        th=wording.listed("days")[day.day - 1],
        month=wording.listed(wording.draw.choice(("months", "months", "months.short")))[day.month - 1],
        year=str(day.year),
    )


def _number(number: float, profile: Profile, wording: Wording, counted: bool) -> str:
    unit, is_count = profile.slot.unit, profile.topic.name in _COUNTED
    is_grouped = number >= 10_000 and (unit or profile.topic.name == "price") and wording.draw.random() < 0.6
    digits = (f"{number:,f}" if is_grouped else f"{number:f}").rstrip("0").rstrip(".")
    if unit and is_currency(unit):
        return wording.say(f"unit.{unit}", "money" if len(unit) == 1 else "unit", v=digits, unit=unit)
    names = wording.listed("numbers")
    if is_count and number in range(len(names)) and wording.draw.random() < 0.3:
        digits = names[int(number)]
    unit = unit or (profile.units[0] if counted and is_count and profile.units else None)
    if not unit:
        return digits
    return wording.say(*[f"one.{unit}"] * (number == 1), f"unit.{unit}", "unit", v=digits, unit=unit)


def _time(minutes: int, wording: Wording) -> str:
    hour, minute = divmod(minutes % (24 * 60), 60)
    if hour > 12 and wording.draw.random() < 0.3:
        return f"{hour}:{minute:02}"
    clock = f"{hour % 12 or 12}" + f":{minute:02}" * bool(minute)
    return wording.say(f"clock.{hour}.{minute}", "clock.am" if hour < 12 else "clock.pm", v=clock)
