import pytest
from helpers import make_domain
from rejoinder.agent.core import step
from rejoinder.kb import soft
from rejoinder.kb.queries import likelihood

FILMS = """\
title,director,genre,year,cast,released,note
Night Ferry,Ana Silva,Thriller,1994,"Kate Bell, Raj Mehta",1994-03-01,on a boat
Paper Moon Rising,Ana Silva,Comedy,2011,Kate Bell,2011-06-05,
The Long Quay,John Carter,Thriller,1996,"Mei Lin, Raj Mehta",1996-11-20,
Winter Orchard,John Carter,Drama,1971,Mei Lin,1971-01-15,
Copper Town,,Western,1958,Luis Ortega,1958-08-09,
Salt,Omar Haddad,,2003,"Nora Quinn, Kate Bell",2003-02-02,
Ten Lanterns,Omar Haddad,Romantic Comedy,1987,Eva Novak,1987-12-24,
Heron,Mei Silva,Drama,,,,
"""
SLOTS = {
    "title": {},
    "director": {},
    "genre": {},
    "year": {"type": "number"},
    "cast": {"type": "list"},
    "released": {"type": "date", "care": 0},
    "note": {"use": "show"},
}


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    return make_domain(tmp_path_factory.mktemp("films"), FILMS, SLOTS, lookup="soft", ending="ranking")


@pytest.fixture(autouse=True)
def uncompiled_turns(monkeypatch):
    """Small tables need no machine code, and the env's tests run the same routines compiled."""
    for module, name in ((step, "apply"), (likelihood, "_add_clue"), (soft, "_look_up")):
        kernel = getattr(module, name)
        monkeypatch.setattr(module, name, getattr(kernel, "py_func", kernel))
