"""The grammar's operations on times of day, and on putting them with days."""

from datetime import date, timedelta
from typing import NamedTuple

from .amounts import Length
from .days import Days
from .grammar import operation
from .values import DAY, Frame, Interval, Reading

_HALF = DAY // 2
_WAKING = Interval(9 * 60, DAY - 1)
_EVENING = 17 * 60
_SMALL_HOURS = 5 * 60  # until when it is still the night of the day before


class Clock(NamedTuple):
    options: tuple[int, ...]  # two while it may be in either half of the day
    is_digital: bool = False  # 5:30 may be from a 24-hour timetable, and "half five" may not


class Hours(NamedTuple):
    start: Clock
    end: Clock | None = None
    nights: int | None = None  # between the two, if each has its own day


class When(NamedTuple):
    days: tuple[Days, ...] = ()
    hours: tuple[Hours, ...] = ()
    part: Interval | None = None  # of the day
    op: str | None = None


@operation
def clock(_: Frame, hour: float, minute: int = 0, is_digital: int = 0) -> Clock | None:
    if not (0 <= hour <= 24 and 0 <= minute < 60) or hour % 1:
        return None
    minutes = int(hour) * 60 + minute
    options = (minutes % _HALF, minutes % _HALF + _HALF) if 1 <= hour <= 12 else (minutes % DAY,)
    return Clock(options, bool(is_digital and minute))


@operation
def exact(_: Frame, hour: int, minute: int = 0) -> Clock | None:
    return Clock(((hour * 60 + minute) % DAY,)) if hour <= 24 and minute < 60 else None


@operation
def packed(frame: Frame, digits: int, is_padded: int = 0) -> Clock | None:
    if is_padded:
        return exact(frame, *divmod(digits, 100)) if digits > 9 else exact(frame, digits)
    return clock(frame, *divmod(digits, 100)) if digits >= 100 else None


@operation
def half_day(_: Frame, time: Clock, half: int) -> Clock | None:
    """A padded hour gives way, as in 07:30 pm, but 19:00 am is nothing."""
    return (
        None
        if time.options[0] >= _HALF + 60 and not half
        else Clock((time.options[0] % _HALF + half * _HALF,))
    )


def _minutes(parts: Length) -> int | None:
    total = sum(count * unit.size for count, unit in parts)
    return round(total) if parts[-1][1].size < DAY else None


@operation
def offset(_: Frame, time: Clock, by: int | Length, sign: int) -> Clock | None:
    minutes = _minutes(by) if isinstance(by, tuple) else by
    return Clock(tuple(sorted((m + sign * minutes) % DAY for m in time.options))) if minutes else None


@operation
def hours(_: Frame, start: Clock, end: Clock | None = None) -> Hours:
    return Hours(start, end)


@operation
def lasting(frame: Frame, start: Clock, parts: Length) -> Hours | None:
    end = offset(frame, start, parts, 1)
    return end and Hours(start, end)


@operation
def part(_: Frame, start: float, end: float) -> Interval:
    return Interval(round(start * 60), min(round(end * 60), DAY - 1))


@operation
def part_half(_: Frame, whole: Interval, half: int) -> Interval:
    middle = round((whole.low + whole.high) / 60) * 30
    return Interval(middle, whole.high) if half else Interval(whole.low, middle)


@operation
def part_hours(_: Frame, span: Interval) -> Hours:
    return Hours(Clock((int(span.low),)), Clock((int(span.high),)))


@operation
def in_part(frame: Frame, time: Clock, span: Interval) -> Clock:
    return Clock((_settle(frame, time, When(part=span)),))


@operation
def clock_now(frame: Frame) -> Clock:
    return Clock((frame.now.hour * 60 + frame.now.minute,))


@operation
def on(_: Frame, *days: Days) -> When:
    return When(days)


@operation
def on_any(_: Frame, days: tuple[Days, ...], *before: Days) -> When:
    return When((*before, *days))


@operation
def at(_: Frame, *times: Clock | Hours) -> When:
    found = [time if isinstance(time, Hours) else Hours(time) for time in times]
    last = found[-1].start.options
    if len(last) == 1:  # the pm of "7 or 8 pm" is for both
        found = [h._replace(start=Clock((_before(h.start, last[0]),))) if not h.end else h for h in found]
    return When((), tuple(found))


@operation
def during(frame: Frame, span: Interval, day: int | None = None) -> When:
    today = frame.now.toordinal()
    return When(() if day is None else (Days(today + day, today + day),), (), span)


@operation
def from_now(frame: Frame, parts: Length | None = None, sign: int = 0, is_span: int = 0) -> When | None:
    if (minutes := _minutes(parts) if parts else 0) is None:
        return None
    ends = sorted([frame.now + timedelta(minutes=sign * minutes), *[frame.now] * is_span])
    times = [Clock((end.hour * 60 + end.minute,)) for end in ends]
    return When(
        (Days(ends[0].toordinal(), ends[0].toordinal()),), (Hours(times[0], times[1] if is_span else None),)
    )


def _held_time(*values: float | None) -> int | None:
    return next((int(value) for value in values if value is not None and value < DAY), None)


@operation
def known_time(frame: Frame, parts: Length | None = None, sign: int = 0) -> When | None:
    if (start := _held_time(frame.held, frame.after)) is None:
        return from_now(frame, parts, sign) if sign > 0 else None
    moved = offset(frame, Clock((start,)), parts, sign) if parts else Clock((start,))
    return moved and at(frame, moved)


@operation
def until(frame: Frame, a: When, b: When) -> When | None:
    """From one moment to another, either of which may leave out its day."""
    if len(a.hours) != 1 or len(b.hours) != 1 or a.hours[0].end or b.hours[0].end or a.op or b.op:
        return None
    today = (Days(frame.now.toordinal(), frame.now.toordinal()),)
    first, last = (a.days or today)[0], (b.days or a.days or today)[0]
    start, end = (Clock((_settle(frame, when.hours[0].start, when),)) for when in (a, b))
    if (first.low, start) >= (last.high, end) or first.doubt or last.doubt:
        return None
    return When((Days(first.low, last.high),), (Hours(start, end, last.high - first.low),))


@operation
def join(_: Frame, a: When, b: When) -> When | None:
    if (a.days and b.days) or (a.hours and b.hours) or (a.part and b.part) or (a.op and b.op):
        return None
    return When(a.days or b.days, a.hours or b.hours, a.part or b.part, a.op or b.op)


def _before(time: Clock, limit: int) -> int:
    return min(time.options, key=lambda minutes: (limit - minutes) % DAY)


def _distance(minutes: int, span: Interval) -> float:
    return (
        0
        if span.low <= minutes <= span.high
        else min((span.low - minutes) % DAY, (minutes - span.high) % DAY)
    )


def _settle(frame: Frame, time: Clock, when: When) -> int:
    """Each clue in turn may say which half of the day is meant."""
    if len(time.options) == 1:
        return time.options[0]
    early, late = time.options
    if when.part and when.part.low >= _EVENING and early < _SMALL_HOURS - 60:
        return early
    if when.part:
        return (
            early
            if when.part.high <= _HALF
            else min(late, early, key=lambda m: _distance(m, when.part or _WAKING))
        )
    usual = frame.usual if frame.usual and frame.usual.low < DAY else None
    held, after = _held_time(frame.held), _held_time(frame.after)
    if usual and _distance(early, usual) != _distance(late, usual):
        return min(early, late, key=lambda minutes: _distance(minutes, usual))
    if after is not None and after < late:
        return early if after < early else late
    if held is not None and (near := [m for m in time.options if abs(m - held) <= 180]):
        return near[0]
    is_today = [days[:2] for days in when.days] == [(frame.now.toordinal(),) * 2]
    if is_today and not frame.past and early < frame.now.hour * 60 + frame.now.minute <= late:
        return late
    return early if early >= _WAKING.low or (usual and time.is_digital and early >= 60) else late


def _interval(frame: Frame, span: Hours, when: When) -> Interval:
    start, end, nights = span
    if end is None:
        return Interval(low := _settle(frame, start, when), low)
    if nights is not None:
        return Interval(start.options[0], end.options[0] + nights * DAY)
    low = _before(start, end.options[0]) if len(end.options) == 1 else _settle(frame, start, when)
    if low >= end.options[-1] >= _HALF + 120 and not when.part:  # "8 to 5" is a working day, and no night
        low = start.options[0]
    return Interval(low, low + min((minutes - low) % DAY or DAY for minutes in end.options))


def reading(frame: Frame, when: When) -> Reading | None:
    times = tuple(_interval(frame, span, when) for span in when.hours) or ((when.part,) if when.part else ())
    start = min((time.low for time in times), default=0)
    late = bool(when.part and when.part.low >= _HALF and start < _SMALL_HOURS)
    if late and frame.now.hour * 60 < start:  # tonight has begun already
        late = [days.low for days in when.days] != [frame.now.toordinal()]
    today = 0 if frame.past else frame.now.toordinal()
    days = tuple(
        Interval((today if is_week and low < today <= high else low) + late, high + late)
        for low, high, _, is_week in when.days
    )
    is_real = all(low >= 1 and high <= date.max.toordinal() for low, high in days)
    return Reading(days, times, op=when.op) if is_real else None


@operation
def with_days(_: Frame, when: When) -> When | None:
    return when if when.days else None


@operation
def with_times(_: Frame, when: When) -> When | None:
    return when if when.hours or when.part else None
