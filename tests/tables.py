"""Made-up tables for the language tests. The shipped parser has seen none of them."""

import random

from helpers import make_domain
from rejoinder.agent.shorthand import briefly

_MODELS = {
    "Honda": "Jazz Civic Accord",
    "Toyota": "Yaris Corolla",
    "Skoda": "Fabia Octavia",
    "BMW": "X1 320d",
    "Ford": "Fiesta Focus",
}
_CITIES = ["Lisbon", "Dublin", "San Diego", "Oslo", "Nice"]


def cars(folder):
    draw = random.Random(0)

    def row():
        make = draw.choice(list(_MODELS))
        return {
            "name": f"{make} {draw.choice(_MODELS[make].split())} {draw.choice(['LX', 'Sport', 'Base'])}",
            "year": draw.randint(2008, 2024),
            "asking_price": 10_000 * draw.randint(12, 190),
            "km_driven": 1000 * draw.randint(5, 160),
            "fuel": draw.choice(["Petrol", "Diesel", "Electric"]),
            "transmission": draw.choice(["Manual", "Automatic"]),
            "mileage": f"{draw.randint(11, 26)} kmpl",
            "colour": draw.choice(["Red", "White", "Black", "Orange"]),
            "town": draw.choice(["Orange", "Leeds", "Austin"]),
        }

    slots = {name: {} for name in row()} | {
        name: {"type": "number"} for name in ("year", "asking_price", "km_driven")
    }
    slots["mileage"] = {"type": "number", "unit": "kmpl", "aliases": ["fuel economy"]}
    return make_domain(
        folder,
        [row() for _ in range(600)],
        slots,
        {"currency": "INR"},
        name="cars",
        details={"customer_name": {}},
    )


def flights(folder):
    draw = random.Random(0)

    def row(number):
        origin, destination = draw.sample(_CITIES, 2)
        return {
            "flight": f"ZK{100 + number}",
            "origin": origin,
            "destination": destination,
            "date": f"2040-03-{draw.randint(1, 5):02}",
            "departure_time": f"{draw.randint(6, 21):02}:{draw.choice(['00', '30'])}",
            "stops": draw.choice([0, 0, 1, 2]),
            "fare": f"€{draw.randint(40, 400)}",
        }

    types = {"date": "date", "departure_time": "time", "stops": "number", "fare": "number"}
    slots = {name: {"type": types.get(name, "text")} for name in row(0)}
    slots["fare"]["unit"] = "€"
    details = {"passengers": {"type": "number", "whole": True, "min": 1, "max": 9}}
    return make_domain(folder, [row(number) for number in range(900)], slots, name="flights", details=details)


def classes(folder):
    draw = random.Random(0)
    choices = {
        "class": ["Hatha Yoga", "Vinyasa Yoga", "Pilates", "Spin", "Boxing"],
        "instructor": ["Maya Patel", "Tom Reed", "Li Wei"],
        "day": "Mon Tue Wed Thu Fri Sat Sun".split(),
        "starts": ["7:00 AM", "9:30 AM", "6:00 PM"],
    }
    rows = [{name: draw.choice(values) for name, values in choices.items()} for _ in range(120)]
    return make_domain(folder, rows, {n: {} for n in choices} | {"starts": {"type": "time"}}, name="classes")


def diners(folder):
    table = """name,cuisine,area,price,rating
Lotus,Thai,North,$20,4.5
Orchid,Thai,Centre,$35,4.7
Basil House,Thai,South,$14,3.9
Trattoria Sole,Italian,North,$28,4.4
Da Nina,Italian,Centre,$18,4.1
Saffron,Indian,South,$22,4.6
Chai Corner,Indian,Centre,$9,3.8
El Patio,Mexican,North,$16,4.2
"""
    slots = {name: {} for name in ("name", "cuisine", "area")} | {"rating": {"type": "number"}}
    slots["price"] = {"type": "number", "unit": "$"}
    details = {"people": {"type": "number", "max": 8}, "time": {"type": "time"}}
    return make_domain(folder, table, slots, details=details)


def tutors(folder):
    table = """tutor,subject,days,street,rate,insured
Ada Quill,Maths,"Mon, Wed",Mill Road,$42,yes
Bo Sayer,Maths,"Tue, Sat",High Street,$28,no
Cy Marsh,French,"Thu, Sun",Mill Road,$32,yes
Di Okoro,Physics,"Wed, Fri",Park Avenue,$35,no
Ed Lumley,Physics,"Mon, Sat",High Street,$30,yes
"""
    slots = {name: {} for name in ("tutor", "subject", "street")}
    slots |= {
        "days": {"type": "list"},
        "rate": {"type": "number", "unit": "$"},
        "insured": {"type": "yes/no"},
    }
    return make_domain(folder, table, slots, name_column="tutor", details={"name": {"kind": "name"}})


def odd_names(folder):
    names = "Hello,Thanks,Help,Yes,Up,The Weather,Good Morning,Please,Okay,Joke,Cancel,What".split(",")
    rows = [
        {"title": name, "genre": ["comedy", "drama", "horror"][place % 3]} for place, name in enumerate(names)
    ]
    return make_domain(folder, rows, {"title": {}, "genre": {}}, name="films")


def brief(act):
    """An act in a few words: "price < 30", "pick 2"."""
    return briefly(act).replace(" | ", ",")
