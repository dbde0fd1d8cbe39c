import numpy as np
from helpers import make_domain
from rejoinder.kb.queries.tallies import extremes, tally


def test_the_commonest_members_and_the_ends_among_some_rows(tmp_path):
    table = "name,tags,price\na,x; Y,$100\nb,y; z,$9\nc,y,ask\nd,z,\n"
    slots = {"name": {}, "tags": {"type": "list", "separator": ";"}, "price": {"type": "number"}}
    domain = make_domain(tmp_path, table, slots)
    a, b, c, d = np.argsort(domain.rows.columns["name"].codes)
    codes = domain.rows.columns["tags"].codes
    assert tally(domain, "tags").commonest(codes) == ["Y", "z", "x"]
    assert tally(domain, "tags").commonest(codes[[b, d]]) == ["z", "y"]
    assert extremes(domain, "price", np.array([a, b, c, d])) == ("$9", "$100")
    assert extremes(domain, "price", np.array([c, d])) == ()
