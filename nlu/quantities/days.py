"""The grammar's operations on the calendar."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from dateutil.easter import easter

from .amounts import Amount, Length, Unit
from .grammar import operation
from .values import DAY, Frame

DAY_FIRST, MONTH_FIRST, AT_ODDS = 1, 2, 4  # why a reading has rivals


class Days(NamedTuple):
    low: int
    high: int
    doubt: int = 0
    is_week: bool = False  # or a part of one, of which only the days that are left are meant


class Cut(NamedTuple):
    """Some pieces of a period, from the `nth`, or from the end if that is negative."""

    nth: int
    size: int  # in days
    months: int = 0  # the size instead
    weekday: int | None = None  # on which each piece starts
    pieces: int = 1
    shares: int = 0  # the period has so many pieces, whatever their size
    later: int = 0  # days to move the result by


class Date(NamedTuple):
    """What has been said of a date, which may leave open which one it is."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    cut: Cut | None = None
    easter: int | None = None  # days after it
    doubt: int | None = None


def held_day(*values: float | None) -> int | None:
    return next((int(value) for value in values if value is not None and value >= DAY), None)


def _months(index: int, count: int) -> Days:
    """From a month that is counted from the start of year 0."""
    first, after = (date(n // 12, n % 12 + 1, 1).toordinal() for n in (index, index + count))
    return Days(first, after - 1)


def _month_of(day: int) -> int:
    found = date.fromordinal(day)
    return found.year * 12 + found.month - 1


@operation
def field(_: Frame, name: str, value: int) -> Date:
    return Date()._replace(**{name: value})


@operation
def day_of(_: Frame, month: int, day: int, year: int | None = None) -> Date | None:
    return Date(year, month, day) if 1 <= month <= 12 and 1 <= day <= 31 else None


@operation
def numeric(frame: Frame, a: int, b: int, year: int | None = None) -> list[Date]:
    both = (day_of(frame, b, a, year), day_of(frame, a, b, year))
    if both[0] and both[1] and a != b:
        rivals = [both[0]._replace(doubt=DAY_FIRST), both[1]._replace(doubt=MONTH_FIRST)]
        return rivals if frame.day_first is None else [rivals[not frame.day_first]]
    return [found for found in both if found][:1]


@operation
def short_year(frame: Frame, year: int) -> int:
    latest = frame.now.year + (0 if frame.past else 20)
    return latest - (latest - year) % 100


@operation
def year_from_now(frame: Frame, years: int) -> int:
    return frame.now.year + years


@operation
def dated(_: Frame, said: Date, name: str, value: int | Cut) -> Date | None:
    return said._replace(**{name: value}) if getattr(said, name) is None else None


@operation
def nth_weekday(_: Frame, nth: int, weekday: int, size: int = 1) -> Cut:
    return Cut(nth, size, weekday=weekday)


@operation
def nth_unit(_: Frame, nth: int, unit: Unit, count: float = 1) -> Cut | None:
    size = int(unit.size // DAY)
    return Cut(nth, size, unit.months, 0 if size == 7 else None, int(count)) if size and count >= 1 else None


@operation
def share(_: Frame, nth: int, shares: int) -> Cut:
    return Cut(nth, 1, shares=shares)


@operation
def feast(_: Frame, month: int, nth: int, weekday: int, later: int = 0) -> Date:
    return Date(month=month, cut=Cut(nth, 1, weekday=weekday, later=later))


@operation
def season(_: Frame, month: int, months: int) -> Date:
    return Date(month=month, cut=Cut(1, 0, months))


@operation
def cut(_: Frame | None, days: Days, piece: Cut) -> Days | None:
    low, total = days.low, days.high - days.low + 1
    if piece.months and not piece.size:  # a season, which outgrows its first month
        return _months(_month_of(low), piece.months)
    if piece.shares:
        starts = range(piece.shares if total >= piece.shares else 0)
    elif piece.months:
        starts = range(_month_of(low), _month_of(days.high) + 1, piece.months)
    elif piece.weekday is None:
        starts = range(low, days.high + 1, piece.size)
    else:
        slack = 3 * (piece.size == 7)  # a week belongs where most of its days are
        starts = range(low - slack + (piece.weekday - low + slack + 1) % 7, days.high + 1 - slack, 7)
    index = piece.nth - 1 if piece.nth > 0 else len(starts) + piece.nth - piece.pieces + 1
    if not piece.nth or not 0 <= index <= len(starts) - piece.pieces:
        return None
    if piece.months:
        return _months(starts[index], piece.months * piece.pieces)
    if piece.shares:
        first, after = (low + round(total * n / piece.shares) for n in (index, index + 1))
        return days._replace(low=first, high=after - 1)
    first = starts[index] + piece.later
    return days._replace(low=first, high=first + piece.size * piece.pieces - 1)


def _occurrences(said: Date, anchor: int, step: int) -> Iterator[Days]:
    """Nearest first, onwards from the anchor or back from it."""
    if said.weekday is not None and said.day is said.month is said.easter is said.year is None:
        day = anchor + step * (step * (said.weekday - anchor + 1) % 7)
        yield Days(day, day)
        return
    now, is_monthly = _month_of(anchor), said.day and not said.month
    first = (
        now if is_monthly else (said.year or now // 12 - step * bool(said.cut)) * 12 + (said.month or 1) - 1
    )
    for index in range(first, first + step * (1 if said.year else 108), step * (1 if is_monthly else 12)):
        found = _months(index, 1 if said.month or said.day else 12)
        if said.easter is not None:
            found = Days(day := easter(index // 12).toordinal() + said.easter, day)
        elif said.day:
            day = found.low + said.day - 1
            found = Days(day, day) if day <= found.high else None
        if found and said.cut:
            found = cut(None, found, said.cut)
        if found and (said.year or (found.high >= anchor if step > 0 else found.low <= anchor)):
            yield found


def _settle(said: Date, anchor: int, step: int) -> list[Days]:
    options = _occurrences(said, anchor, step)
    if not (found := next(options, None)):
        return []
    doubt = said.doubt or 0
    if said.weekday is not None and (gap := (said.weekday - found.low + 4) % 7 - 3):
        # With no month named, the weekday may tell which is meant, but a far one may as well be a slip.
        fitting = (
            [] if said.month else [d.low for d in islice(options, 12) if (d.low - 1) % 7 == said.weekday]
        )
        if fitting and abs(fitting[0] - found.low) <= 35:
            return [Days(fitting[0], fitting[0], doubt)]
        gap += 7 * (not said.year and found.low + gap < anchor <= found.low)
        return [Days(day, day, doubt | AT_ODDS) for day in sorted((found.low, found.low + gap, *fitting[:1]))]
    return [Days(found.low, found.high, doubt)]


@operation
def resolve(frame: Frame, said: Date | Days) -> list[Days]:
    if isinstance(said, Days):
        return [said]
    today, usual = frame.now.toordinal(), frame.usual
    held, after = held_day(frame.held), held_day(frame.after)
    has_month = said.month or said.easter is not None or said.cut
    if after and not said.year:
        # A named month just before the check-in is a slip to point out, and no stay of a year.
        return _settle(said, max(min(today, after), after - 60) if has_month else after + (not said.day), 1)
    if held and said.day and not has_month:
        start = _months(_month_of(held), 1).low
        return _settle(said, start if frame.past or held < today else max(start, today), 1)
    if frame.past:
        return _settle(said, today, -1)
    if held and held >= today + 7 and not (said.day or has_month or said.year):  # a weekday near the day held
        return _settle(said, held - 3, 1)
    if usual and usual.low >= DAY and (said.day or has_month) and not usual.low - 180 <= today <= usual.high:
        low, high = int(usual.low), int(usual.high)
        rivals = [_settle(said, high, -1), _settle(said, low, 1)][:: 1 if high < today else -1]
        rivals = [found for found in rivals if found and (high < today or found[0].high >= today)]
        return min(rivals, key=lambda r: max(low - r[0].high, r[0].low - high, 0), default=[])
    return _settle(said, today, 1)


@operation
def seek(frame: Frame, said: Date, step: int, skip: int = 1) -> list[Days]:
    """The next or last one, passing over the one that today is in unless `skip` is 0."""
    today = frame.now.toordinal()
    found = _settle(said, today, step)
    if skip and found and found[0].low <= today <= found[0].high:
        return _settle(said, (found[0].high if step > 0 else found[0].low) + step, step)
    return found


@operation
def day(frame: Frame, ahead: int) -> Days:
    return Days(frame.now.toordinal() + ahead, frame.now.toordinal() + ahead)


@operation
def period(frame: Frame, unit: Unit, ahead: int, around: Days | None = None) -> Days | None:
    """A whole day, week, month or year of the calendar."""
    today, size = around.low if around else frame.now.toordinal(), int(unit.size // DAY)
    if unit.months:
        return _months((_month_of(today) // unit.months + ahead) * unit.months, unit.months)
    start = today - (today - 1) % 7 * (size > 1) + ahead * size
    return Days(start, start + size - 1, 0, True) if size else None


@operation
def known_day(frame: Frame, first: str, ahead: int = 0, or_today: int = 0) -> Days | None:
    """From the day held or the day followed, whichever is named `first` if there are both."""
    found = held_day(getattr(frame, first), frame.held, frame.after, frame.now.toordinal() * or_today)
    return Days(found + ahead, found + ahead) if found else None


@operation
def shift(frame: Frame, days: Days | None, parts: Length, sign: int) -> Days | None:
    """From today, if from no other day."""
    days = days or day(frame, 0)
    if any(unit.size < DAY for _, unit in parts):
        return None
    months = sum(int(count * unit.months) for count, unit in parts)
    rest = sum(
        count * unit.months % 1 * 30 if unit.months else count * unit.size / DAY for count, unit in parts
    )
    start = date.fromordinal(days.low if sign < 0 else days.high)
    year, month = divmod(start.year * 12 + start.month - 1 + sign * months, 12)
    found = date(year, month + 1, min(start.day, monthrange(year, month + 1)[1])).toordinal() + sign * round(
        rest
    )
    return Days(found, found, days.doubt)


@operation
def move(frame: Frame, parts: Length, sign: int) -> Days | None:
    start = known_day(frame, "held", 0, sign > 0)
    return start and shift(frame, start, parts, sign)


@operation
def stretch(frame: Frame, days: Days | None, parts: Length, sign: int) -> Days | None:
    start = days or day(frame, 0)
    start = start._replace(high=start.low)
    end = shift(frame, start, parts, sign)
    return end and Days(min(start.low, end.low), max(start.low, end.low), start.doubt)


@operation
def days_after(_: Frame, days: Days, ahead: int) -> Days:
    return days._replace(low=days.low + ahead, high=days.high + ahead)


@operation
def weekday_of(frame: Frame, days: Days, weekday: int, size: int = 1) -> Days | None:
    """In that week, or in the week of that day."""
    monday = days.low - (days.low - 1) % 7
    if days.high - days.low > 6:
        return None
    return Days(monday + weekday, monday + weekday + size - 1, days.doubt, size > 1)


@operation
def reach(_: Frame, first: Days, last: Days) -> Days | None:
    return Days(first.low, last.high, first.doubt) if first.low <= last.high else None


@operation
def workdays(_: Frame, days: Days, count: float, step: int) -> Days | None:
    ahead = range(days.low + step, days.low + step * 140, step)
    found = [day for day in ahead if (day - 1) % 7 < 5][int(count) - 1 :]
    return Days(found[0], found[0]) if found and count >= 1 else None


@operation
def weekday_from(_: Frame, weekday: int, days: Days, step: int) -> list[Days]:
    return _settle(Date(weekday=weekday), (days.high if step > 0 else days.low) + step, step)


@operation
def years(_: Frame, span: Amount) -> Days:
    return _months(int(span.low) * 12, int(span.high - span.low + 1) * 12)


@operation
def agree(_: Frame, a: Days, b: Days) -> Days | None:
    """A day that is named twice."""
    return b._replace(doubt=0) if a.low <= b.low == b.high <= a.high else None


def _detail(said: Date | Days) -> int:
    return 3 if isinstance(said, Days) or said.year else 2 if said.month else 1 if said.day else 0


@operation
def between(frame: Frame, a: Date | Days, b: Date | Days) -> list[Days]:
    """The end that says less is found from the other."""
    if isinstance(a, Date) and 0 < _detail(a) < _detail(b):
        pairs = [(x, y) for y in resolve(frame, b) for x in _settle(a, y.high, -1)]
    else:
        pairs = [(x, y) for x in resolve(frame, a) for y in _following(b, x)]
        if isinstance(a, Date) and _detail(a) == 2 >= _detail(b) > 0 and not frame.past:
            today = frame.now.toordinal()
            begun = [(x, y) for x in _settle(a, today, -1) for y in _following(b, x) if y.high >= today]
            pairs = begun or pairs
    spans = [Days(x.low, y.high, x.doubt | y.doubt) for x, y in pairs if x.low <= y.high]
    return [span for span in spans if ~span.doubt & (DAY_FIRST | MONTH_FIRST)]


def _following(said: Date | Days, first: Days) -> list[Days]:
    return [said] if isinstance(said, Days) else _settle(said, first.low + (not _detail(said)), 1)


@operation
def choice(frame: Frame, a: Date | Days, b: Date | Days) -> list[tuple[Days, ...]]:
    """Two days that share a month, as the ends of a range do."""
    if isinstance(a, Date) and isinstance(b, Date) and a.day and b.day and bool(a.month) != bool(b.month):
        a, b = (said._replace(month=a.month or b.month, year=a.year or b.year) for said in (a, b))
    return [(x, y) for x in resolve(frame, a) for y in resolve(frame, b)]
