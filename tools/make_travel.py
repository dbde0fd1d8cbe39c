"""Write the two tables of the built-in travel domain. Every name is invented.

python tools/make_travel.py
"""

import random
from collections.abc import Iterator

from make_tables import BUILT_IN, ROADS, THINGS, TOWNS, Row, names, skewed, write_table

AIRLINES = ["Skylark Air", "Petrel Airways", "Kestrel Jet", "Fulmar Lines", "Tern Express"]
AMENITIES = ["wifi", "breakfast", "parking", "gym", "pool", "spa", "airport shuttle"]
DAYS = [f"2030-06-{day:02}" for day in range(3, 17)]


def flights(draw: random.Random) -> Iterator[Row]:
    for number in draw.sample(range(100, 9000), 2400):
        origin, destination = draw.sample(TOWNS, 2)
        airline, stops = skewed(draw, AIRLINES), skewed(draw, [0, 1, 2], 1.5)
        yield {
            "airline": airline, "origin": origin, "destination": destination, "date": draw.choice(DAYS),
            "time": f"{draw.randint(6, 22):02}:{draw.choice((0, 15, 30, 45)):02}", "stops": stops,
            "fare": f"${round(draw.lognormvariate(5.2 - 0.15 * stops, 0.35))}",
            "flight_number": f"{airline[:2].upper()}{number}",
        }  # fmt: skip


def hotels(draw: random.Random) -> Iterator[Row]:
    for name in names(draw, 320, ["Inn", "Lodge", "Suites", "Court"]):
        stars = skewed(draw, [3, 4, 2, 5, 1])
        amenities = [
            one for rank, one in enumerate(AMENITIES) if draw.random() < (0.5 + stars / 8) / (1 + rank / 2)
        ]
        yield {
            "hotel": name, "city": skewed(draw, TOWNS), "stars": stars,
            "rate": f"${round(draw.lognormvariate(3.9 + 0.3 * stars, 0.25))}",
            "amenities": ", ".join(amenities),
            "address": f"{draw.randint(1, 180)} {draw.choice(THINGS)} {draw.choice(ROADS)}",
        }  # fmt: skip


def main() -> None:
    for make_rows in (flights, hotels):
        write_table(BUILT_IN / "travel" / f"{make_rows.__name__}.csv", make_rows)


if __name__ == "__main__":
    main()
