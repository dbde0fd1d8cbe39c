"""Writing a new domain.yaml, with comments and with examples of what is not set."""

from collections.abc import Container
from typing import Any

import msgspec
import yaml

from ..spec.schema import NO_TIMEZONE, Schedule, Slot, Source, Spec, Task

_DOMAIN = """\
# A rejoinder domain. Edit it, then run `rejoinder train`. Every setting is in docs/domain.md.
format: {format}
tasks:
{tasks}
{links}
# What you have written for questions on the side.
{questions}

{timezone}  # for "tomorrow"; the default is UTC
{currency}
# contact: call 01632 960000  # for users who ask for a person
# Example sentences, intents of your own and the bot's wording go under `language`.
"""
_TASK = """\
  - name: {name}
{source}{goals}{ending}
    name_column: {name_column}  # what a row is called
{settings}{schedule}

    # type: text, number, date, time, yes/no or list.
    # use: search (users search by it), show (they only ask about it) or hidden.
    # Optional: label, ask, aliases, unit, synonyms.{required}
    slots:
{slots}{details}"""
_FINDING = """
    lookup: soft  # users half remember one row
    ending: ranking"""
_REQUIRED = """
    # The bot asks for a column before it offers a row if you add `required`:
    #   town: {type: text, use: search, required: true}"""
_SCHEDULE = """

    # When a row can be had. Most settings take a column's name, or one value for all rows.
    schedule:
"""
_DETAILS = """

    # What a booking needs and the table lacks.
    details:
"""
_LINKS = """
# What must hold between the rows of one booking.
{links}
"""
_EXAMPLE_DETAIL = "      # people: {type: number, whole: true, min: 1, ask: 'For how many people?'}"
_EXAMPLE_LINKS = "# links: [hotel.city = flight.destination]"
_GUESS = "A GUESS, so change it: "
# Each setting has an example and a comment.
_OF_ANY_TASK = {
    "noun": ("restaurant", "what one row is"),
    "key": ("id", "a column that tells rows apart, if there is one"),
    "bookable": ("[status = available]", "only rows that meet these are offered"),
}
_UNSCHEDULED = {
    "expires": ("date", "a row is not offered once this has passed"),
    "stock": ("seats", "how many of each row may be booked: a column or a number"),
    "takes": ("people", "of that stock, for each booking: a number, or a detail"),
    "order": ("{slot: price, first: low}", "which match is offered first"),
}
_SCHEDULED = {"deadline": ("24 h", "no changes or cancelling later than this before the start")}
_ONE_OF_SEVERAL = {"optional": ("true", "users may book the others without this")}
_OF_A_SCHEDULE = {
    "nights": ("true", "booked from a check-in to a check-out"),
    "min_nights": ("2", "the shortest stay"),
    "hours": ("closed 24-26 December", "when you are open; all of a list must be open"),
    "own_hours": ("{Maya: Tue-Thu 9am-3pm}", "for one person or row"),
    "country": ("GB", "whose public holidays are meant"),
    "every": ("30 min", "from one start to the next, counted from opening"),
    "starts": ("['18:00', '20:30']", "fixed times, in place of `every`"),
    "length": ("60 min", "how long a booking lasts"),
    "resource": ("Staff", "who is kept busy: one from this column, or `all` for one person"),
    "units": ("2", "how many of each row you have"),
    "fits": ("4", "the largest party"),
    "places": ("12", "how many people share one start"),
    "price": ("Price", "the column that the total comes from"),
    "gap": ("10 min", "kept free between bookings"),
    "notice": ("2 h", "the least time from booking to the start"),
    "ahead": ("90 days", "how far ahead users may book"),
}


def as_yaml(spec: Spec, assumed: Container[str] = ()) -> str:
    """The `assumed` settings of a schedule are marked as guesses."""
    given, is_several = msgspec.to_builtins(spec), len(spec.tasks) > 1
    given["timezone"] = None if spec.timezone == NO_TIMEZONE else spec.timezone
    links = "".join(f"\n  - {_inline([link])}" for link in spec.links)
    return _DOMAIN.format(
        format=spec.format,
        tasks="\n\n".join(_task(task, is_several, assumed) for task in spec.tasks),
        links=_LINKS.format(links=f"links:{links}" if links else _EXAMPLE_LINKS) * is_several,
        questions=_setting("questions", given, "{faq: faq.csv, documents: documents}"),
        timezone=_setting("timezone", given, "Europe/London"),
        currency=_setting("currency", given, "GBP"),
    )


def _task(task: Task, is_one_of_several: bool, assumed: Container[str]) -> str:
    given = msgspec.to_builtins(task)
    source = msgspec.to_builtins(msgspec.convert(task, Source, from_attributes=True))
    settings = _OF_ANY_TASK | (_SCHEDULED if task.schedule else _UNSCHEDULED)
    settings |= _ONE_OF_SEVERAL if is_one_of_several else {}
    details = "\n".join(_entry(name, slot) for name, slot in task.details.items())
    return _TASK.format(
        name=_inline([task.name]),
        source="\n".join(f"    {_inline({name: value})}" for name, value in source.items()),
        goals=f"\n    goals: {_inline([task.goals])}" if task.goals else "",
        ending=_FINDING * task.finds,
        name_column=_inline([task.name_column]),
        settings="\n".join(
            f"    {_setting(name, given, example):35} # {comment}"
            for name, (example, comment) in settings.items()
        ),
        schedule=_SCHEDULE + _schedule(task.schedule, assumed) if task.schedule else "",
        required="" if task.finds else _REQUIRED,
        slots="\n".join(_entry(name, slot, use=slot.use) for name, slot in task.slots.items()),
        details="" if task.finds else _DETAILS + (details or _EXAMPLE_DETAIL),
    )


def _schedule(schedule: Schedule, assumed: Container[str]) -> str:
    """What is set comes first, then examples of the settings that go with it."""
    given = msgspec.to_builtins(schedule)
    examples = {"hours", "price", "notice", "ahead"}
    if schedule.nights:
        examples |= {"min_nights", "fits", "units"}
    else:
        examples |= {"starts"} if schedule.places else {"starts", "gap"}
        examples |= {"own_hours"} if schedule.resource else set() if schedule.places else {"fits", "units"}
        if not schedule.starts:
            given["every"] = schedule.every  # owners look for it, even at its default
    names = sorted(
        (name for name in _OF_A_SCHEDULE if name in given or name in examples), key=lambda n: n not in given
    )
    return "\n".join(
        f"      {_setting(name, given, _OF_A_SCHEDULE[name][0]):33} # "
        f"{_GUESS * (name in assumed)}{_OF_A_SCHEDULE[name][1]}"
        for name in names
    )


def _setting(name: str, given: dict[str, Any], example: str) -> str:
    return _inline({name: given[name]}) if given.get(name) else f"# {name}: {example}"


def _entry(name: str, slot: Slot, **always: str) -> str:
    return "      " + _inline({name: {"type": slot.type, **always, **msgspec.to_builtins(slot)}})


def _inline(wrapped: list | dict) -> str:
    """The contents of a list or mapping as one line of YAML, quoted as need be."""
    text = yaml.safe_dump(wrapped, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30)
    return text.strip()[1:-1]
