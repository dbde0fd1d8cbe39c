"""The bookings in the database, counted against the rows of one loaded table, whatever was edited since."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
import numpy as np
import sqlalchemy as sa
from msgspec.structs import replace

from ...kb.domain import Domain
from ...kb.index.calendar import DAY_MINUTES, NEVER
from ...kb.index.exact_lookup import NO_ROW
from ...kb.linkage.editions import Edition, Sighting
from ...kb.linkage.linker import MANY, RecordLinker
from ...kb.linkage.tracing import Place, traced
from ...kb.schedule.diary import Claim
from ...kb.schedule.slots import NIGHTS, spelt_moment
from ...kb.spec.keys import keys_in
from ...kb.tables.values import normal
from ...store import bookings, stock
from ...store.bookings import Booking
from ...store.database import lock, writing
from ...store.stock import Hold, SoldOut
from ..monitoring import log


class Revision(NamedTuple):
    number: int
    dropped: set[str]  # the bookings whose earlier claims no longer count
    claims: list[tuple[str, Claim]]


class Ledger:
    """The reader and the writer threads share it. Both only add to it, and adding twice does no harm."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._linkers = domain, [RecordLinker(domain, n) for n in range(len(domain.tasks))]
        self._places: dict[str, list[Place]] = {}  # by lot
        self._lots: dict[int, list[str]] = {}  # by row of the domain
        self._last_hold = 0  # the lots of all holds up to this one are placed
        self._editions: dict[str, Edition] = {}  # earlier ones, by id

    def open(self, engine: sa.Engine) -> None:
        """Place every standing booking, and write down where, so that the next edit is judged from here."""
        with engine.connect() as connection:
            last, moved = stock.last_hold(connection), dict[str, list[Sighting]]()
            for lot, written in stock.lots_held(connection, 0):
                before = msgspec.convert(written, list[Sighting])
                places = self._place(connection, lot, before)
                if (after := self._sightings(places, before)) != before:
                    moved[lot] = after
            adopted = self._adopted(stock.without_holds(connection), moved)
        contents = [linker.edition.to_bytes() for linker in self._linkers]
        with writing(engine) as connection:
            lock(connection, "stock")
            stock.note_sightings(connection, msgspec.to_builtins(moved))
            if adopted:  # another process may have been quicker
                waiting = {booking.reference for booking in stock.without_holds(connection)}
                stock.add(connection, [hold for hold in adopted if hold.booking in waiting])
            for linker, content in zip(self._linkers, contents, strict=True):
                stock.add_edition(connection, linker.task.name, linker.edition.id, content)
        self._last_hold = last
        self._editions.clear()
        for linker in self._linkers:
            linker.forget_changes()

    def taken(self, connection: sa.Connection, key: str | None = None) -> Counter[int]:
        """How much the bookings hold of each row, or of the rows in `key`. Not for use within a write."""
        last = stock.last_hold(connection)
        self._catch_up(connection)
        self._last_hold = last
        return self._count(connection, None if key is None else self._rows(key).values())

    def book(self, connection: sa.Connection, booking: Booking, limits: Mapping[str, int]) -> None:
        """Add a booking. Raises SoldOut if it would take a row past its limit, which is under its key.

        On a schedule, it does so unless the time is free.
        """
        lock(connection, "stock")
        self._catch_up(connection)
        rows, quantities = self._rows(booking.row_key), self._domain.quantities(booking.values)
        held, sightings, holds = (
            self._count(connection, rows.values(), booking.changes) if limits else {},
            {},
            [],
        )
        for key, row in rows.items():
            linker = self._linkers[task := self._domain.rows.task_of(row)]
            seen = linker.sighting(row - linker.start)
            sightings[lot := _lot_of(seen)] = [seen]
            if self._domain.diary:
                claim = self._claim(connection, booking, row)
                holds.append(
                    Hold(booking.reference, lot, claim.people, claim.member, claim.start, claim.stop)
                )
            elif (left := limits[key] - held[row]) < quantities[task]:
                raise SoldOut(key, left)
            else:
                holds.append(Hold(booking.reference, lot, quantities[task]))
        bookings.add(connection, booking)
        stock.note_sightings(connection, msgspec.to_builtins(sightings))
        stock.add(connection, holds)

    def claims(self, connection: sa.Connection, after: int | None) -> Revision:
        """What has changed in the calendar since a revision, or all that is to come. Not within a write."""
        if after is None:
            number, today = stock.last_revision(connection), self._domain.spec.today().toordinal()
            dropped, holds = set[str](), stock.held_between(connection, (today - 2) * DAY_MINUTES, NEVER)
        else:
            number, dropped, holds = stock.revised(connection, after)
        if any(hold.lot not in self._places for hold in holds):
            last = stock.last_hold(connection)
            self._catch_up(connection)
            self._last_hold = last
        return Revision(number, dropped, list(self._claims(holds)))

    def _claims(self, holds: Iterable[Hold]) -> Iterator[tuple[str, Claim]]:
        """A member stays busy though the row has left the table."""
        for booking, lot, people, member, start, stop in holds:
            rows = _bookable(self._places.get(lot, ()))
            for row in (rows or [NO_ROW])[: 1 if member else None]:
                yield booking, Claim(row, member, start or 0, stop or 0, people)

    def _claim(self, connection: sa.Connection, booking: Booking, row: int) -> Claim:
        """By the database, since the calendar in memory may be a second behind."""
        diary = self._domain.diary
        assert diary
        _, _, start, stop, *_ = diary.opening(row, booking.values)
        rivals = self._claims(stock.held_between(connection, start - diary.gap, stop + diary.gap))
        world = self._domain.with_claims(diary.claims(self._domain.index.calendar.claims, (), rivals))
        if not (claim := diary.claim(world.current().index, row, booking.values, booking.changes)):
            raise SoldOut(booking.row_key, 0)
        return claim

    def _rows(self, key: str) -> dict[str, int]:
        return {part: self._domain.rows.find(part) for part in keys_in(key, self._domain.task.name)}

    def _count(
        self, connection: sa.Connection, rows: Iterable[int] | None, but: str | None = None
    ) -> Counter[int]:
        if rows is not None:
            lots = {row: set(self._lots.get(row, ())) for row in rows if row >= 0}
            totals = stock.taken(connection, set[str]().union(*lots.values()), but)
            return Counter({row: sum(totals.get(lot, 0) for lot in own) for row, own in lots.items()})
        held = Counter[int]()
        for lot, total in stock.taken(connection).items():
            for row in _bookable(self._places.get(lot, ())):
                held[row] += total
        return held

    def _catch_up(self, connection: sa.Connection) -> None:
        """Another process may have booked from an older or a newer table."""
        for lot, written in stock.lots_held(connection, self._last_hold):
            if lot not in self._places:
                self._place(connection, lot, msgspec.convert(written, list[Sighting]))

    def _place(self, connection: sa.Connection, lot: str, sightings: list[Sighting]) -> list[Place]:
        task, _, booked = lot.rpartition(":")
        places = [
            Place(linker, row)
            for linker in self._linkers_for(task)
            if linker.task.name in (task, sightings[0].task)
            for row in linker.with_hash(np.uint64(int(booked, 16)))
        ]  # the row may be as it was booked again, as when an edit is undone
        if not places or sightings[0].copies > 1 or len(sightings) > 1:
            places = list(
                dict.fromkeys([*places, *(p for s in sightings for p in self._follow(connection, s))])
            )
        for row in _bookable(places):
            self._lots.setdefault(row, []).append(lot)
        self._places[lot] = places
        _report(places, sightings[0].title)
        return places

    def _follow(self, connection: sa.Connection, seen: Sighting) -> list[Place]:
        linkers = self._linkers_for(seen.task)
        same = [Place(linker, row) for linker in linkers for row in linker.with_hash(seen.hash())]
        if same and seen.copies == 1:
            return same
        earlier = self._edition_of(connection, seen)
        found = [Place(linker, row) for linker in linkers for row in linker.successors(seen, earlier)]
        # It may have moved to another task, or its task's name may have.
        return found or [
            Place(linker, row) for linker in self._linkers for row in linker.with_hash(seen.hash())
        ]

    def _linkers_for(self, task: str) -> list[RecordLinker]:
        """A task that is no longer known may be any of them, under a new name."""
        return [linker for linker in self._linkers if linker.task.name == task] or self._linkers

    def _edition_of(self, connection: sa.Connection, seen: Sighting) -> Edition | None:
        """The latest table that had the row, or for a row that has gone, the latest of all."""
        for name in stock.edition_ids(connection, seen.task):
            if name not in self._editions and (content := stock.edition(connection, seen.task, name)):
                self._editions[name] = Edition.from_bytes(content)
            edition = self._editions.get(name)
            if edition and (
                seen.is_gone or edition.copies[edition.find(seen.hash(), edition.cells)].sum() >= seen.copies
            ):
                return edition
        return None

    def _sightings(self, places: list[Place], before: list[Sighting]) -> list[Sighting]:
        if len(places) > MANY:
            return before
        if places:
            return [linker.sighting(row) for linker, row in places]
        is_ours = any(linker.task.name == before[0].task for linker in self._linkers)
        return [replace(seen, is_gone=True) for seen in before] if is_ours else before

    def _adopted(self, found: Iterable[sa.Row], sightings: dict[str, list[Sighting]]) -> list[Hold]:
        """Holds for bookings that have none. Their lots are added to `sightings`."""
        holds, known = [], dict[tuple[str, str, str], list[str]]()
        for reference, task, key, title, quantity, values in found:
            if (task, key, title) not in known:
                lots = known[task, key, title] = []
                for seen, places in traced(self._linkers, task, key, title, values):
                    _report(places, seen.title)
                    for now in self._sightings(places, [seen]):
                        lots.append(lot := _lot_of(now))
                        sightings.setdefault(lot, [now])
            holds += [
                Hold(reference, lot, quantity, *self._time_of(key, values)) for lot in known[task, key, title]
            ]
        return holds

    def _time_of(self, key: str, values: Mapping[str, Any]) -> tuple[str | None, int | None, int | None]:
        """Of a booking from before there was a schedule, if its details have the schedule's names."""
        domain = self._domain
        with suppress(KeyError, TypeError, ValueError):
            if diary := domain.diary:
                meanings = {
                    name: domain.meaning(name, values[name]) for name in domain.timed if name != NIGHTS
                }
                plain = {name: spelt_moment(name, float(number)) for name, number in meanings.items()}
                _, resource, start, stop, *_ = diary.opening(domain.rows.find(key), {**values, **plain})
                return (
                    normal(diary.members[resource]) if diary.members and resource >= 0 else None,
                    start,
                    stop,
                )
        return None, None, None


def _lot_of(seen: Sighting) -> str:
    return f"{seen.task}:{seen.hash():016x}"


def _bookable(places: Iterable[Place]) -> list[int]:
    return [linker.start + row for linker, row in places if row < linker.bookable]


def _report(places: list[Place], title: str) -> None:
    if len(places) > 1:
        log(
            "a booked row may be any of several, so it counts against each",
            logging.WARNING,
            row=title,
            rows=len(places),
        )
