"""Small domains of several tasks."""

import json

from rejoinder.kb.domain import load_domain

FLIGHTS = """\
airline,origin,destination,date,price,seats
Tern,Oslo,Rome,2040-06-03,$100,9
Kestrel,Oslo,Paris,2040-06-03,$120,2
Tern,Oslo,Paris,2040-06-05,$150,9
Kestrel,Bern,Lima,2040-06-05,$700,9
"""
HOTELS = """\
name,city,stars,price,rooms
Aventino,Rome,3,$80,9
Marais,Paris,5,$300,2
Bastille,Paris,2,$60,9
Fjord,Oslo,4,$90,9
"""
NUMBER, PRICE, DATE = {"type": "number"}, {"type": "number", "unit": "$"}, {"type": "date"}
LINKS = ["hotel.city = flight.destination", "hotel.guests = flight.people", "hotel.check_in >= flight.date"]


def composite(folder, tasks, links):
    """Each task's `table` is CSV text."""
    folder.mkdir(exist_ok=True)
    for task in tasks:
        (folder / f"{task['name']}.csv").write_text(task["table"])
    tasks = [{"name_column": next(iter(t["slots"])), **t, "table": f"{t['name']}.csv"} for t in tasks]
    (folder / "domain.yaml").write_text(json.dumps({"format": 1, "tasks": tasks, "links": links}))
    return load_domain(folder)


def holiday(folder, links=LINKS):
    flight = {
        "name": "flight",
        "table": FLIGHTS,
        "order": {"slot": "price", "first": "low"},
        "stock": "seats",
    }
    flight["slots"] = {"airline": {}, "origin": {}, "destination": {}, "date": DATE, "price": PRICE}
    flight["details"] = {"people": NUMBER | {"whole": True, "max": 8}}
    hotel = {"name": "hotel", "table": HOTELS, "order": {"slot": "stars", "first": "high"}, "stock": "rooms"}
    hotel["slots"] = {"name": {}, "city": {}, "stars": NUMBER, "price": PRICE}
    hotel["details"] = {"guests": NUMBER | {"max": 4}, "check_in": DATE}
    return composite(folder, [flight, hotel], links)
