"""How long a served turn takes, and how much memory the server needs, as a calendar fills.

A clinic has 50 practitioners with hours of their own, and sells a year ahead. Scripted users type one turn at
a time over a socket: they ask for days, times and people, take what is nearest, book, and then move it.
"""

import argparse
import random
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

import uvloop
import yaml
from common import REJOINDER, output_of, print_row
from deployed import Server, by_socket
from msgspec.structs import asdict
from rejoinder.kb.domain import load_domain
from rejoinder.store import tables
from rejoinder.store.bookings import Booking
from rejoinder.store.database import open_database, writing

FIRST = "Ada Ben Cleo Dev Edie Finn Gwen Hugo Isla Jude".split()
STAFF = [f"{first} {last}" for first, last in product(FIRST, "Abara Brandt Costa Dunne Endo".split())]
SERVICES = {"Check-up": 30, "Massage": 60, "Physio": 60, "Acupuncture": 45, "Assessment": 90, "Scan": 15}


def clinic(folder: Path) -> Path:
    folder.mkdir()
    rows = (f'{name},{minutes},"{", ".join(STAFF)}"' for name, minutes in SERVICES.items())
    (folder / "table.csv").write_text("\n".join(["service,minutes,practitioner", *rows]))
    own = {name: f"Mo-Sa 08:00-{17 + n % 3}:00; Dec {n % 28 + 1} off" for n, name in enumerate(STAFF)}
    schedule = {"hours": "Mo-Sa 08:00-19:00", "own_hours": own, "every": "15 min", "length": "minutes"}
    slots = {"service": {"required": True}, "practitioner": {"type": "list", "care": 0.4}}
    task = {"name": "clinic", "table": "table.csv", "name_column": "service", "slots": slots}
    task |= {"schedule": schedule | {"resource": "practitioner"}, "details": {"name": {}}}
    spec = {"format": 1, "timezone": "Europe/London", "tasks": [task]}
    (folder / "domain.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    return folder


def fill(address: str, run: Path, count: int) -> None:
    """Hour-long bookings, from tomorrow on with no gap, so that a search has the furthest to go."""
    domain, now = load_domain(run), datetime.now(UTC)
    key = next(
        domain.rows.key(row) for row in range(len(SERVICES)) if "Massage" in domain.cells(row).values()
    )
    days = (day for n in range(1, 365) if (day := now.date() + timedelta(n)).weekday() < 6)
    records = []
    for number, (day, hour, name) in zip(range(count), product(days, range(8, 17), STAFF), strict=False):
        values = {
            "service": "Massage",
            "practitioner": name,
            "day": str(day),
            "time": f"{hour:02}:00",
            "name": "Jo",
        }
        booking = Booking(
            reference=str(number),
            conversation=None,
            turn=1,
            made_at=now,
            status="done",
            task="clinic",
            row_key=key,
            title="Massage",
            quantity=1,
            values=values,
            idempotency_key="",
            due_at=now,
            announced=False,
        )
        records.append(asdict(booking))
    with writing(open_database(address)) as connection:
        if records:
            connection.execute(tables.bookings.insert(), records)


def script(draw: random.Random) -> list[str]:
    day, service = datetime.now(UTC) + timedelta(draw.randrange(1, 360)), draw.choice(list(SERVICES)).lower()
    when = draw.choice(
        [f"on {day:%d %B} at {draw.randint(9, 11)}am", f"on {day:%d %B} in the afternoon", "asap"]
    )
    who = draw.choice(["", f" with {draw.choice(STAFF)}"])
    opening = [f"I need a {service}{who}", "when are you free?", f"{when} please", "the first one"]
    return [*opening, "my name is Sam Reed", "yes", "can I move it to 4pm?", "yes"]


async def measure(server: Server, users: int) -> tuple[list[float], int]:
    draw, latencies, booked = random.Random(0), [], 0
    for _ in range(users):
        async with by_socket(server.url)() as say:
            replies = ""
            for text in script(draw):
                started = time.perf_counter()
                replies += await say(text)
                latencies.append(1000 * (time.perf_counter() - started))
            booked += "Your reference is" in replies
    return latencies, booked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=200)
    parser.add_argument("--bookings", type=int, nargs="+", default=[0, 10_000, 100_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as folder:  # the usual temporary folder may be in memory
        output_of(*REJOINDER, "train", clinic(Path(folder, "clinic")), "--out", run := Path(folder, "run"))
        print_row("bookings", "start, s", "median ms", "p99 ms", "MB", "users who booked")
        for count in options.bookings:
            fill(address := f"sqlite:///{folder}/{count}.db", run, count)
            with Server("serve", run, f"--database={address}"):  # the first start places the bookings
                started = time.perf_counter()
            with Server("serve", run, f"--database={address}") as server:
                seconds = time.perf_counter() - started
                latencies, booked = uvloop.run(measure(server, options.users))
                cuts = (f"{statistics.quantiles(latencies, n=100)[place]:.1f}" for place in (49, 98))
                print_row(count, f"{seconds:.1f}", *cuts, server.megabytes(), f"{booked} of {options.users}")


if __name__ == "__main__":
    main()
