"""How well the grammar of quantities reads spans that people wrote, given the span.

Recognizers-Text is scored twice: on all its cases, and on those that a customer could mean. The second
leaves out, by the case's own labels and never by its words, what no slot can hold or no booking can be for:
recurrences, time zones, phrases without a value, and days that are wholly past or over two years ahead. A
case may list several values, such as a past and a future one, and any of them counts. A stretch with no
agreed edges (a part of the day, the start or end of a period) is right if it overlaps. The set's ranges
leave out their last day, month or year in some cases and not in others, so either counts. A reading that
asks between rivals is right if one of them is.
"""

import argparse
import gzip
import json
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from common import print_row
from dateutil.relativedelta import relativedelta
from rejoinder.nlu.quantities.reading import Frame, Interval, Reading, read

DAY = 1440
SIDES = {"before": "<", "until": "<", "after": ">", "since": ">"}
seconds: list[float] = []


class Outcome(NamedTuple):
    group: str
    text: str
    reading: Reading | None
    is_right: bool | None  # unknown for a set without values
    expected: object = None


def lines(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def timed_read(kind: Any, text: str, frame: Frame) -> Reading | None:
    started = time.thread_time()
    found = read(kind, text, frame)
    seconds.append(time.thread_time() - started)
    return found


def day_and_minute(text: str) -> tuple[int | None, int | None]:
    day, clock = re.search(r"\d{4}-\d\d-\d\d", text), re.search(r"(\d\d):(\d\d)", text)
    return day and date.fromisoformat(day[0]).toordinal(), clock and int(clock[1]) * 60 + int(clock[2])


def ends(value: dict[str, str]) -> list[tuple[int | None, int | None]]:
    return [day_and_minute(value[key]) for key in ("value", "start", "end") if key in value]


def could_be_meant(value: dict[str, str], today: int) -> bool:
    if value["type"] in ("set", "timezone") or value.get("value") == "not resolved":
        return False
    days = [day for day, _ in ends(value) if day]
    return not days or (
        max(days) - (len(days) > 1 and value["type"] == "daterange") >= today >= min(days) - 730
    )


def last_days(end: int) -> set[int]:
    """Where a range may stop that the set ends on this day."""
    day = date.fromordinal(end)
    whole = [relativedelta(months=1)] * (day.day == 1) + [relativedelta(years=1)] * (
        day.day == day.month == 1
    )
    return {end - 1, *((day + length).toordinal() - 1 for length in whole)}


def matches(found: Reading, value: dict[str, str], today: int) -> bool:
    if value.get("value") == "not resolved" or value["type"] in ("set", "timezone"):
        return False
    if value["type"] == "duration":
        return any(abs(low * 60 - float(value["value"])) < 1 for low, _ in found.numbers)
    modifier = value.get("Mod", "")
    side = SIDES.get(modifier.split("-")[0])
    if side != (found.op[0] if found.op and found.op[0] in "<>" else None):
        return False
    is_vague = bool(
        re.search("start|mid|end", modifier) or re.search(r"T[A-Z]{2}|T23:59:59$", value["timex"])
    )
    days, minutes = ([n for n in column if n is not None] for column in zip(*ends(value), strict=True))
    if minutes:
        minutes[-1] += DAY * (days[-1] - days[0] if days else minutes[-1] < minutes[0])
        days = days[:1]

    def fits(said: Interval, wanted: list[int], slack: int) -> bool:
        low, high = wanted[0], wanted[-1]
        if side:
            return said.low - slack <= low <= said.high + slack
        if is_vague:
            return said.low <= high and low <= said.high
        starts = said.low == low or (bool(slack) and low <= today + 1 and said.low == today)
        return starts and (said.high == high or bool(slack and low < high and said.high in last_days(high)))

    if days and not any(fits(said, days, 1) or (minutes and said.low == days[0]) for said in found.days):
        return False
    return not minutes or any(fits(said, minutes, 0) for said in found.times)


def recognizers(path: Path) -> Iterator[Outcome]:
    for case in lines(path):
        now = datetime.fromisoformat(case.get("Context", {}).get("ReferenceDateTime", "2016-11-07")[:19])
        for result in case["Results"]:
            values = (result.get("Resolution") or {}).get("values", [])
            name, today = result["TypeName"].partition(".")[2], now.toordinal()
            kind = "number" if name == "duration" else "time" if "time" in name else "date"
            found = timed_read(kind, result["Text"], Frame(now, unit="min"))
            is_right = bool(found) and any(matches(found, value, today) for value in values)
            yield Outcome("Recognizers-Text, all", result["Text"], found, is_right)
            if any(could_be_meant(value, today) for value in values):
                expected = (now.isoformat(), values[-1])
                yield Outcome("Recognizers-Text, could be meant", result["Text"], found, is_right, expected)


def restaurants(path: Path) -> Iterator[Outcome]:
    frame = Frame(datetime(2018, 8, 1, 12))
    for case in lines(path):
        for start, end, slot in case.get("spans", ()):
            if kind := {"date": "date", "time": "time", "people": "party"}.get(slot):
                text = case["text"][start:end]
                yield Outcome(f"Restaurants-8k, {slot}", text, timed_read(kind, text, frame), None)


def sgd(path: Path) -> Iterator[Outcome]:
    frame = Frame(datetime(2019, 3, 1))
    turns = (turn for dialogue in lines(path) for turn in dialogue["turns"] if turn["speaker"] == "user")
    acts = (act for turn in turns for part in turn["frames"] for act in part["acts"])
    for text, value in sorted({pair for act in acts for pair in zip(act[2], act[3], strict=False)}):
        if re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d:\d\d", value):
            day, minute = day_and_minute(value)
            found = timed_read(kind := "date" if day else "time", text, frame)
            is_right = bool(found) and (found.days if day else found.times) == ((day or minute,) * 2,)
            yield Outcome(f"SGD, distinct {kind}s", text, found, is_right, value)


def nlupp(path: Path) -> Iterator[Outcome]:
    now = datetime(2022, 3, 15, 9)
    for slot, said in (pair for case in lines(path) for pair in case.get("slots", {}).items()):
        value, frame = said.get("value"), Frame(now, day_first=True)
        if isinstance(value, dict) and "year" in value:
            kind, wanted = "date", date(value["year"], value["month"], value["day"]).toordinal()
            frame = frame._replace(
                past=wanted < now.toordinal()
            )  # the sentence's tense says so, not the span
        elif isinstance(value, dict) and "hour" in value:
            kind, wanted = "time", value["hour"] * 60 + value["minute"]
        elif isinstance(value, dict) and "amount" in value:
            kind, wanted = "number", value["amount"]
        elif isinstance(value, int):
            kind, wanted = "party" if slot in ("people", "adults", "kids") else "number", value
        else:
            continue
        found = timed_read(kind, said["text"], frame)
        got = found and {"date": found.days, "time": found.times}.get(kind, found.numbers)
        # The set takes an hour without am or pm as it is written, so there either half counts.
        is_open = kind == "time" and not re.search(r"m\b|noon|morning|evening|night", said["text"])
        is_right = bool(got) and got[0].low in ((wanted, (wanted + 720) % DAY) if is_open else (wanted,))
        yield Outcome(f"NLU++, {kind}", said["text"], found, is_right, value)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of public data sets; see docs/benchmarks.md")
    parser.add_argument("--misses", action="store_true", help="list the spans that were not read, or misread")
    options = parser.parse_args()
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for reader, name in [
        (recognizers, "recognizers/english"),
        (restaurants, "restaurants8k/train"),
        (sgd, "sgd/train"),
        (nlupp, "nlupp/hotels"),
        (nlupp, "nlupp/banking"),
    ]:
        if (path := options.data / f"{name}.jsonl.gz").exists():
            for outcome in reader(path):
                groups[outcome.group].append(outcome)
    print_row("Spans", "Count", "Read", "Right")
    print_row(*["---"] * 4)
    for group, outcomes in groups.items():
        readable = statistics.mean(o.reading is not None for o in outcomes)
        right = "" if outcomes[0].is_right is None else f"{statistics.mean(o.is_right for o in outcomes):.1%}"
        print_row(group, len(outcomes), f"{readable:.1%}", right)
    cuts = statistics.quantiles(seconds, n=100)
    print(f"\nMilliseconds a span: median {cuts[49] * 1000:.2f}, 99th percentile {cuts[98] * 1000:.2f}")
    for outcomes in groups.values() if options.misses else ():
        for o in {o.text: o for o in outcomes if not o.reading or o.is_right is False}.values():
            print(o.group, repr(o.text), o.reading, o.expected or "", sep=" | ")


if __name__ == "__main__":
    main()
