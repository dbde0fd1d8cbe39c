"""Write the tables of the built-in domains. Every name is invented, and a few values are far the commonest.

python tools/make_tables.py
"""

import csv
import random
from collections.abc import Iterator, Sequence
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


def main() -> None:
    for make_rows in (movies, restaurants):
        rows = list(make_rows(random.Random(7)))
        with (BUILT_IN / make_rows.__name__ / "table.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
