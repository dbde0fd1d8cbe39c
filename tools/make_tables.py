"""Write the tables of the built-in domains. Every name is invented, and a few values are far the commonest.

python tools/make_tables.py
"""

import csv
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import TypeVar

BUILT_IN = Path(__file__).parent.parent / "kb" / "builtin"
Item = TypeVar("Item")
Row = dict[str, object]

TOWNS = "Marrowgate|Port Ellory|Quillhaven|Dunmarrow|Astlebury|Fennick Bay|Orrinford|Halloway Cross".split(
    "|"
)
AREAS = (
    "Old Town|Riverside|Harbour|Market Quarter|University|North Hill|Station Yard|West Park|Mill End".split(
        "|"
    )
)
CUISINES = (
    "Italian Indian Chinese Thai Japanese Mexican French Greek Turkish Vietnamese Korean Spanish Lebanese "
    "Seafood Peruvian Caribbean Polish Georgian"
).split()
FEATURES = "outdoor seating|vegan options|takeaway|wheelchair access|wifi|live music|private room".split("|")
MOODS = (
    "Amber Velvet Crooked Salted Hollow Copper Wandering Quiet Painted Gilded Midnight Paper Frosted".split()
)
MOODS += "Restless Hidden Scarlet Humble Lucky Drowsy Brazen Mossy Tangled Winter Nimble".split()
THINGS = (
    "Heron Ladle Lantern Quince Thimble Anchor Juniper Kettle Marten Orchard Compass Damson Bellows".split()
)
THINGS += "Otter Trellis Sorrel Wren Barrow Medlar Skillet Ferry Almanac Pewter Tansy".split()
ROADS = ["Lane", "Street", "Row"]
GENRES = "comedy|action|drama|animation|thriller|horror|science fiction|romance|documentary".split("|")
DAYS = "Saturday Friday Sunday Thursday Wednesday Tuesday Monday".split()
TIMES = "19:30 20:00 18:00 21:00 17:15 14:30 15:45 22:15 13:00 11:00".split()
GIVEN_NAMES = "Ada Bruno Celia Dario Edith Felix Greta Hugo Imogen Jonas Katya Lionel Mirela Nestor".split()
GIVEN_NAMES += "Odile Pavel Renata Silas Thea Ulric Vera Wendell Yusuf Zelda".split()
FAMILY_STARTS = "Ash Bram Cald Dunn Elver Farrow Gald Hask Kest Lorr Mard Orm Pell Rudd Sall Thorn".split()
FAMILY_ENDS = "combe wick erby ovic anti quist holme".split()
COUNTRIES = "USA|UK|France|India|Japan|Italy|South Korea|Spain|Germany|Mexico|Sweden|Brazil".split("|")


def skewed(draw: random.Random, choices: Sequence[Item], power: float = 0.9) -> Item:
    """Zipf's law: the first choice is the likeliest."""
    return draw.choices(choices, [1 / rank**power for rank in range(1, len(choices) + 1)])[0]


def names(draw: random.Random, count: int, endings: Sequence[str]) -> list[str]:
    return [" ".join(parts).strip() for parts in draw.sample(list(product(MOODS, THINGS, endings)), count)]


def restaurants(draw: random.Random) -> Iterator[Row]:
    for name in names(draw, 1200, ["Kitchen", "Table", "Canteen", "House", "Bistro"]):
        price = min(150, round(draw.lognormvariate(3.2, 0.45)))
        features = [feature for rank, feature in enumerate(FEATURES) if draw.random() < 0.55 / (1 + rank / 2)]
        yield {
            "name": name,
            "cuisine": skewed(draw, CUISINES),
            "area": skewed(draw, AREAS),
            "price": f"${price}",
            "rating": f"{min(5, draw.gauss(3.7 + price / 150, 0.4)):.1f}" if draw.random() < 0.93 else "",
            "features": ", ".join(features),
            "parking": draw.choices(["no", "yes", ""], [6, 3, 1])[0],
            "address": f"{draw.randint(1, 180)} {draw.choice(THINGS)} {draw.choice(ROADS)}",
            "phone": f"{draw.randint(201, 989)}-555-01{draw.randint(0, 99):02}",  # a range kept for fiction
        }


def movies(draw: random.Random) -> Iterator[Row]:
    films = [
        (f"The {title}", skewed(draw, GENRES), skewed(draw, ["PG-13", "R", "PG", "G"]), draw.randint(84, 158))
        for title in names(draw, 40, ["", "Affair", "Returns", "Conspiracy"])
    ]
    theaters = [
        (name, skewed(draw, TOWNS)) for name in names(draw, 26, ["Cinema", "Picturehouse", "Screens"])
    ]
    showings = set()
    while len(showings) < 1500:
        showing = (
            skewed(draw, films),
            skewed(draw, theaters, 0.5),
            skewed(draw, DAYS),
            skewed(draw, TIMES, 0.7),
        )
        if showing in showings:
            continue
        showings.add(showing)
        (title, genre, certificate, minutes), (theater, town), day, time = showing
        screen = skewed(draw, ["2D", "3D", "giant screen"], 2)
        price = 8 + 3 * (time >= "17:00") + 3 * (screen != "2D") + draw.randint(0, 3)
        yield {
            "movie": title, "genre": genre, "town": town, "theater": theater, "day": day, "time": time,
            "screen": screen, "price": f"${price}", "certificate": certificate, "length": f"{minutes} min",
        }  # fmt: skip


def films(draw: random.Random) -> Iterator[Row]:
    """A director keeps mostly to one genre, country and generation. One cell in seven is empty."""
    everyone = draw.sample(list(product(GIVEN_NAMES, FAMILY_STARTS, FAMILY_ENDS)), 420)
    people = [f"{given} {start}{end}" for given, start, end in everyone]
    directors = [
        (name, skewed(draw, GENRES), skewed(draw, COUNTRIES, 1.2), draw.triangular(1955, 2020, 2010))
        for name in people[:140]
    ]
    for title in names(draw, 1000, ["", "Affair", "Returns", "Conspiracy", "Murders", "Diaries"]):
        director, genre, country, prime = skewed(draw, directors, 0.5)
        cells = {
            "director": director,
            "cast": ", ".join(dict.fromkeys(skewed(draw, people[140:], 0.6) for _ in range(2))),
            "genre": genre if draw.random() < 0.6 else skewed(draw, GENRES),
            "year": min(2025, round(draw.gauss(prime, 7))),
            "country": country if draw.random() < 0.85 else skewed(draw, COUNTRIES),
            "rating": f"{min(9.3, draw.gauss(6.5, 1)):.1f}",
            "length": f"{round(draw.lognormvariate(4.68, 0.15))} min",
        }
        yield {"title": f"The {title}"} | {
            n: cell if draw.random() < 6 / 7 else "" for n, cell in cells.items()
        }


def write_table(path: Path, make_rows: Callable[[random.Random], Iterator[Row]]) -> None:
    rows = list(make_rows(random.Random(7)))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    for make_rows in (movies, restaurants, films):
        write_table(BUILT_IN / make_rows.__name__ / "table.csv", make_rows)


if __name__ == "__main__":
    main()
