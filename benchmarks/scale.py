"""How the time and memory of `init`, `train` and a served turn grow with the table.

The tables are made-up catalogues. Every row has an id and a name of its own, and the other columns are of
all types, with skewed values and gaps. One scripted user types whole conversations over a socket.
Peak memory is as the system reports it for the command, which needs Linux. Timing .xlsx needs xlsxwriter.
"""

import argparse
import asyncio
import random
import shutil
import sqlite3
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from common import print_row, timed
from deployed import Server, by_socket
from rejoinder.kb.tables.columns import MAX_ROWS

SIZES = ["10000x20", "100000x20", "1000000x20", "100000x10", "100000x60"]
_SYLLABLES = [a + b for a in "b d f g k l m n p r s t v z".split() for b in "a e i o u".split()]
_THINGS = "lamp chair table sofa desk shelf mirror rug clock vase bench stool cabinet bed wardrobe".split()
_COLOURS = "black white grey red blue green yellow brown orange purple pink beige".split()
_FEATURES = "foldable washable handmade recycled stackable waterproof adjustable extendable".split()
_TRAITS = "finish style series range shape fabric frame pattern origin season grade trim".split()


def catalogue(rows: int, columns: int) -> pa.Table:
    draw = np.random.default_rng(0)
    invented = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=3)]
    draw.shuffle(invented)

    def skewed(values: list[str], gaps: float = 0.0) -> pa.Array:
        chances = 1 / np.arange(1, len(values) + 1)
        picks = draw.choice(len(values), rows, p=chances / chances.sum())
        return pa.array(values).take(pa.array(picks, mask=draw.random(rows) < gaps))

    def spelt(form: str, *cells: pa.Array | np.ndarray) -> pa.Array:
        return pa.array(map(form.format, *(each.tolist() for each in cells)), pa.string())

    numbers, kinds = np.arange(rows), skewed(_THINGS)
    lists = [", ".join(draw.choice(_FEATURES, draw.integers(1, 4), replace=False)) for _ in range(300)]
    made = {
        "id": spelt("P{:07}", numbers),
        "name": spelt("{} {} {}", skewed(invented[:50_000]), kinds, numbers),
        "category": kinds,
        "brand": skewed(invented[50_000:52_000]),
        "city": skewed(invented[52_000:52_500], 0.02),
        "colour": skewed(_COLOURS, 0.05),
        "price": spelt("${:,.2f}", draw.lognormal(5, 1, rows)),
        "rating": pa.array(draw.integers(10, 51, rows) / 10),
        "features": skewed(lists, 0.1),
        "available_from": pa.array(np.datetime64("2030-01-01") + draw.integers(0, 730, rows)),
        "url": spelt("https://example.org/p/{}", numbers),
        "weight": spelt("{:.1f} kg", draw.lognormal(2, 1, rows)),
        "assembled": skewed(["yes", "no"]),
        "cost_price": pa.array(draw.lognormal(4, 1, rows).round(2)),
        "year": pa.array(draw.integers(1990, 2030, rows)),
    }
    others: list[Callable[[int], pa.Array]] = [
        lambda n: skewed(invented[60_000 + 100 * n :][: 10 + n], 0.1),
        lambda n: pa.array(draw.integers(1, 10 ** (1 + n % 4), rows)),
        lambda n: skewed(invented[100_000 + 1000 * n :][:300]),
    ]
    for n in range(columns - len(made)):
        made[f"{_TRAITS[n % len(_TRAITS)]} {'abcd'[n // len(_TRAITS) % 4]}"] = others[n % 3](n)
    return pa.table(dict(list(made.items())[:columns]))


def write(table: pa.Table, path: Path) -> None:
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(table, path)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path)
    elif path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(f"CREATE TABLE things ({', '.join(map(repr, table.column_names))})")
            marks = ", ".join("?" * table.num_columns)
            database.executemany(f"INSERT INTO things VALUES ({marks})", _plain_rows(table))
    elif path.suffix == ".xlsx":
        import xlsxwriter  # unlike openpyxl, it lays a large file out as Excel does

        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.strings_to_urls = False
            for number, row in enumerate([table.column_names, *_plain_rows(table)]):
                sheet.write_row(number, 0, row)
    else:
        import msgspec

        objects = (dict(zip(table.column_names, row, strict=True)) for row in _plain_rows(table))
        lines = map(msgspec.json.encode, objects)
        path.write_bytes(b"\n".join(lines) if path.suffix == ".jsonl" else b"[%s]" % b",\n".join(lines))


def _plain_rows(table: pa.Table) -> Iterator[tuple]:
    for batch in table.to_batches(10_000):
        cells = (each.cast(pa.string()) if pa.types.is_date(each.type) else each for each in batch.columns)
        yield from zip(*(each.to_pylist() for each in cells), strict=True)


def table_file(work: Path, size: str, ending: str) -> Path:
    if not (path := work / f"{size}.{ending}").exists():
        write(catalogue(*map(int, size.split("x"))), path)
    return path


def script(row: dict[str, str], draw: random.Random) -> list[str]:
    wishes = [
        f"I am looking for a {row['colour']} {row['category']}",
        f"by {row['brand']}" if draw.random() < 0.5 else f"somewhere in {row['city']}",
        f"under {draw.randrange(100, 900, 50)} dollars",
        draw.choice(
            ["the cheapest", "what is the rating?", f"is there one that is {draw.choice(_FEATURES)}"]
        ),
    ]
    if draw.random() < 0.25:
        wishes = [f"do you have the {row['name']}?"]
    return [*wishes, "list the matches", "the first one", "another one", "yes please"]


async def turns(server: Server, table: Path, count: int) -> tuple[str, str, str, str]:
    """The median and the 99th percentile in milliseconds, the server's megabytes, and the bookings."""
    rows = [
        row
        for row in pyarrow.csv.open_csv(table).read_next_batch().to_pylist()
        if row["colour"] and row["city"]
    ]
    draw, waits, booked = random.Random(0), [], []
    while len(waits) < count:
        async with by_socket(server.url)() as say:
            for text in script(draw.choice(rows), draw):
                started = time.perf_counter()
                reply = await say(text)
                waits.append(1000 * (time.perf_counter() - started))
        booked.append("Your reference is" in reply)
    cuts = statistics.quantiles(waits, n=100)
    return f"{cuts[49]:.1f}", f"{cuts[98]:.0f}", server.megabytes(), f"{sum(booked)} of {len(booked)}"


def init(work: Path, size: str, ending: str = "csv", fails: bool = False) -> tuple[str, str]:
    table, domain = table_file(work, size, ending), work / f"{size}-{ending}"
    shutil.rmtree(domain, ignore_errors=True)
    return timed("init", domain, "--table", table, fails=fails)


def measure(work: Path, size: str, count: int) -> None:
    run, database = work / f"{size}-run", work / f"{size}-{time.time_ns()}.db"
    figures, trained = [*init(work, size)], work / f"{size}-trained.txt"
    if not trained.exists():
        trained.write_text("\n".join(timed("train", work / f"{size}-csv", "--out", run)))
    figures += trained.read_text().splitlines()
    started = time.perf_counter()
    with Server("serve", run, f"--database=sqlite:///{database}") as server:
        figures += [f"{time.perf_counter() - started:.1f}"]
        print_row(size, *figures, *asyncio.run(turns(server, table_file(work, size, "csv"), count)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "work", type=Path, help="a folder for tables and runs; those already there are reused"
    )
    parser.add_argument("--sizes", nargs="*", default=SIZES, metavar="ROWSxCOLUMNS")
    parser.add_argument("--formats", nargs="*", default=[], metavar="ENDING", help="time only init, on these")
    parser.add_argument("--refusal", action="store_true", help="also time init on a table past the limit")
    parser.add_argument("--turns", type=int, default=400)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    heads = ["rows x columns", "init s", "MB"]
    if not options.formats:
        heads += ["train s", "MB", "start s", "median turn ms", "p99", "MB", "booked"]
    print_row(*heads)
    for size in options.sizes:
        for ending in options.formats:
            print_row(f"{size} {ending}", *init(options.work, size, ending))
        if not options.formats:
            measure(options.work, size, options.turns)
    if options.refusal:
        size = f"{MAX_ROWS + 1000}x20"
        print_row(f"{size} refused", *init(options.work, size, fails=True))


if __name__ == "__main__":
    main()
