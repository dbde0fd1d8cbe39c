"""Businesses that sell time, and a naive calendar for them that is written with no help from the product."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from helpers import make_domain

LONDON = ZoneInfo("Europe/London")
SALON = """\
service,minutes,price,staff
Trim,30,20,"Ada, Bo"
Tint,90,60,Ada
Wash,45,15,"Bo, Ada"
"""
SALON_SLOTS = {
    "service": {"required": True},
    "minutes": {"type": "number", "use": "show"},
    "price": {"type": "number", "unit": "£"},
    "staff": {"type": "list"},
}
ROOMS = "room,size,price,count\nNook,2,50,1\nLoft,4,80,2\nDen,2,40,1\n"
ROOM_SLOTS = {"room": {}, "size": {"type": "number"}, "price": {"type": "number", "unit": "£"}}
CONTACTS = {"name": {}, "phone": {}}


def salon(folder, hours="Tu-Sa 09:00-18:00", deadline=None, **schedule):
    usual = {"hours": hours, "every": "30 min", "length": "minutes", "resource": "staff", "price": "price"}
    task = {"schedule": usual | schedule, "details": CONTACTS, "deadline": deadline}
    return make_domain(
        folder, SALON, SALON_SLOTS, {"timezone": "Europe/London", "contact": "call us"}, **task
    )


def rooms(folder, **schedule):
    task = {"schedule": {"price": "price"} | schedule, "details": CONTACTS}
    return make_domain(folder, ROOMS, ROOM_SLOTS, {"timezone": "Europe/London"}, **task)


@dataclass
class Naive:
    """Open each evening from 22:00 to 04:00, but for Mondays, and for Bo on Fridays. Stays skip Mondays."""

    kind: str
    now: datetime
    gap: int = 0
    bookings: dict = field(default_factory=dict)

    def domain(self, folder):
        limits = {"gap": f"{self.gap} min", "notice": "1 h", "ahead": "5 days"}
        hours = {"hours": "Tu-Su 22:00-04:00", **limits}
        if self.kind == "appointments":
            return salon(folder, **hours, own_hours={"Bo": "Mo-Th,Sa,Su"})
        if self.kind == "tables":
            return rooms(
                folder, **hours, starts=["22:00", "23:30", "01:30"], length="2 h", fits="size", units="count"
            )
        if self.kind == "classes":
            return rooms(folder, **hours, every="1 h", length="90 min", places="size")
        return rooms(folder, hours="Tu-Su", ahead="5 days", nights=True, fits="size", units="count")

    def openings(self, people, nights=1, but=None):
        """All that can be booked, as an offer's values."""
        days = [self.now.date() + timedelta(n) for n in range(6)]
        if self.kind == "stays":
            whens = [{"check_in": str(day), "check_out": str(day + timedelta(nights))} for day in days]
        else:
            times = [f"{hour:02}:{minute:02}" for hour in (0, 1, 2, 3, 22, 23) for minute in (0, 30)]
            whens = [{"day": str(day), "time": time} for day in days for time in times]
        whats = [{"room": room, "people": people} for room in ("Nook", "Loft", "Den")]
        if self.kind == "appointments":
            pairs = "Trim Ada,Trim Bo,Tint Ada,Wash Bo,Wash Ada".split(",")
            whats = [dict(zip(("service", "staff"), pair.split(), strict=True)) for pair in pairs]
        return [when | what for when in whens for what in whats if self.allows(when | what, but)]

    def allows(self, values, but=None):
        start, stop = self._span(values)
        size, count = {"Loft": (4, 2)}.get(values.get("room"), (2, 1))
        if not self._is_open(values, start, stop) or int(values.get("people", 1)) > size:
            return False
        resource, gap = (
            "staff" if "staff" in values else "room",
            timedelta(minutes=self.gap * (self.kind != "stays")),
        )
        rivals = [
            one for key, one in self.bookings.items() if key != but and one[resource] == values[resource]
        ]
        spans = [(first, last + gap, one) for one in rivals for first, last in [self._span(one)]]
        spans = [span for span in spans if span[0] < stop + gap and start < span[1]]
        if self.kind == "classes":
            people = int(values["people"]) + sum(int(one["people"]) for *_, one in spans)
            return people <= size and all(first == start for first, *_ in spans)
        moments = [max(first, start) for first, *_ in spans]
        return all(sum(first <= moment < last for first, last, _ in spans) < count for moment in moments)

    def _span(self, values):
        if self.kind == "stays":
            return tuple(datetime.fromisoformat(values[end]) for end in ("check_in", "check_out"))
        start = (
            datetime.fromisoformat(f"{values['day']}T{values['time']}").replace(tzinfo=LONDON).astimezone(UTC)
        )
        lengths = {"Trim": 30, "Tint": 90, "Wash": 45, "tables": 120, "classes": 90}
        return start, start + timedelta(minutes=lengths[values.get("service", self.kind)])

    def _is_open(self, values, start, stop):
        if self.kind == "stays":
            nights = [start + timedelta(n) for n in range((stop - start).days)]
            return (
                nights
                and all(map(datetime.weekday, nights))
                and 0 <= (start.date() - self.now.date()).days <= 5
            )
        local = start.astimezone(LONDON)
        is_on_the_grid = {
            "tables": values["time"] in ("22:00", "23:30", "01:30"),
            "classes": not local.minute,
        }
        if f"{local:%H:%M}" != values["time"] or local.minute % 30 or not is_on_the_grid.get(self.kind, True):
            return False
        if start < self.now.astimezone(UTC) + timedelta(hours=1) or (local.date() - self.now.date()).days > 5:
            return False
        for minutes in range(0, int((stop - start).total_seconds()) // 60, 15):
            moment = (start + timedelta(minutes=minutes)).astimezone(LONDON)
            evening = moment.date() - timedelta(moment.hour < 4)
            if (
                4 <= moment.hour < 22
                or not evening.weekday()
                or (values.get("staff"), moment.weekday()) == ("Bo", 4)
            ):
                return False
        return True
