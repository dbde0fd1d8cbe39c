"""The grammar's operations on numbers, measures, money, parties and places in a list."""

from typing import Any, NamedTuple

from .grammar import operation
from .values import Frame, Interval, Reading


class Unit(NamedTuple):
    dimension: str
    size: float  # minutes, for time
    months: int = 0  # as months differ in length


class Amount(NamedTuple):
    low: float
    high: float
    scale: float | None = None  # what it has been multiplied by, for the 5 of "5 to 6 lakh" to share
    currency: str | None = None
    op: str | None = None
    is_age: bool = False


class Party(NamedTuple):
    others: float
    speaker: int = 0  # apart, as the speaker counts once however often named


Length = tuple[tuple[float, Unit], ...]


@operation
def add(_: Frame, a: float, b: float) -> float:
    return a + b


@operation
def multiply(_: Frame, a: float, b: float, plus: float = 0) -> float:
    return a * b + plus


@operation
def fraction(_: Frame, a: float, b: float) -> float | None:
    return a / b if 0 < a < b <= 4 else None


@operation
def append(_: Frame, a: float, b: float) -> float | None:
    """The rest of a round number, which must fit into its zeros."""
    return a + b if b > 0 and a % 10 ** len(str(int(b))) == 0 else None


@operation
def whole(_: Frame, number: float, least: int, most: int, step: int = 1) -> int | None:
    return int(number) if least <= number <= most and number % step == 0 else None


@operation
def below(_: Frame, number: float, limit: int) -> float | None:
    return number if number < limit else None


@operation
def unmeasured(frame: Frame, scale: float) -> float | None:
    """For a letter that is a unit where the column has one, and else a multiple."""
    return None if isinstance(frame.unit, Unit) else scale


@operation
def unit(_: Frame, dimension: str, size: float, months: int = 0) -> Unit:
    return Unit(dimension, size, months)


@operation
def length(_: Frame, count: float, of: Unit, more: float = 0) -> Length:
    return ((count + more, of),)


@operation
def lengthen(_: Frame, a: Length, b: Length) -> Length | None:
    return a + b if a[-1][1].dimension == b[0][1].dimension and a[-1][1].size > b[0][1].size else None


@operation
def amount(_: Frame, number: float, scale: float | None = None, currency: str | None = None) -> Amount:
    return Amount(number * (scale or 1), number * (scale or 1), scale, currency)


@operation
def measure(frame: Frame, parts: Length) -> Amount | None:
    """In the frame's unit, or else in the last one named."""
    wanted = frame.unit if isinstance(frame.unit, Unit) else parts[-1][1]
    if wanted.dimension != parts[0][1].dimension:
        return None
    scales = [
        u.months / wanted.months if u.months and wanted.months else u.size / wanted.size for _, u in parts
    ]
    total = sum(count * scale for (count, _), scale in zip(parts, scales, strict=True))
    return Amount(total, total, scales[0])


@operation
def money(frame: Frame, value: Amount, currency: str, hundredths: float = 0) -> Amount | None:
    if isinstance(frame.unit, Unit) or value.currency not in (None, currency):
        return None
    return Amount(value.low + hundredths / 100, value.high + hundredths / 100, value.scale, currency)


@operation
def age(frame: Frame, value: Amount) -> Amount | None:
    return None if value.currency else value._replace(is_age=True)


@operation
def decade(_: Frame, start: int, first: int = 0, last: int = 9) -> Amount | None:
    year = start + (start < 100) * (2000 if start < 30 else 1900)
    return Amount(year + first, year + last) if start % 10 == 0 and 1000 <= year < 3000 else None


@operation
def spread(_: Frame, a: Amount, b: Amount) -> Amount | None:
    low = a.low * b.scale if b.scale and not a.scale and a.low * b.scale <= b.low else a.low
    if low > b.high or (a.currency and b.currency and a.currency != b.currency):
        return None
    return Amount(low, b.high, b.scale, a.currency or b.currency, None, a.is_age or b.is_age)


@operation
def change(frame: Frame, value: Amount, sign: int) -> Amount | None:
    if frame.held is None or (total := frame.held + sign * value.low) < 0:
        return None
    return Amount(total, total, None, value.currency)


@operation
def bound(_: Frame, value: Any, op: str) -> Any:
    """A limit outweighs a vagueness, as in "under about 30"."""
    if value.op in (None, "~", op):
        return value._replace(op=op)
    return value if op == "~" else None


@operation
def numbers(frame: Frame, *values: Amount) -> Reading | None:
    last = values[-1]
    shared = [spread(frame, value, last) for value in values[:-1]]
    ends = [(s.low, s.low) if s and v.low == v.high else v[:2] for s, v in zip(shared, values, strict=False)]
    found = tuple(Interval(round(low, 6), round(high, 6)) for low, high in (*ends, last[:2]))
    currency = next((value.currency for value in values if value.currency), None)
    return Reading((), (), found, last.op, currency, last.is_age)


@operation
def party(_: Frame, count: float, each: float = 1, speaker: int = 0) -> Party | None:
    return Party(count * each, speaker) if count * each % 1 == 0 else None


@operation
def together(_: Frame, a: Party, b: Party | None = None) -> Party:
    """With the speaker, if with nobody else."""
    return Party(a.others + b.others, a.speaker | b.speaker) if b else Party(a.others, 1)


@operation
def itemised(_: Frame, total: Party, parts: Party) -> Party | None:
    return total if sum(total) == sum(parts) else None


@operation
def heads(_: Frame, group: Party) -> Amount:
    return Amount(sum(group), sum(group))


@operation
def midpoint(frame: Frame) -> int:
    """The frame holds the length of the list."""
    return (int(frame.held or 0) + 1) // 2
