"""The part of a long table on which a bot practises.

A policy sees no value and counts at most 255 matches, and the parser learns how values are said and not
which there are. So both learn as much from a fair sample, and only the test needs the whole table.
"""

from itertools import pairwise

import numpy as np

from ...kb.domain import Domain
from ...kb.search import matching_rows

ROWS = 10_000  # of each task
_ROWS_PER_GOAL, _MOST_GOALS = 3, 3000


def is_long(domain: Domain) -> bool:
    return int(np.diff(domain.rows.edges).max()) > 2 * ROWS


def excerpt(domain: Domain) -> Domain:
    """The domain itself, unless it is long."""
    if not is_long(domain):
        return domain
    if excerpt not in (made := domain.rows.derived):
        kept, edges = np.zeros(len(domain.rows), bool), domain.rows.edges
        for start, stop in pairwise(edges):
            kept[np.linspace(start, stop - 1, ROWS).astype(int)] = True
        for goal in [goal for goal in domain.goals if goal.split != "test"][:_MOST_GOALS]:
            wishes = [wish for wish in goal.constraints if wish.slot in domain.searchable]
            kept[matching_rows(domain, wishes)[:_ROWS_PER_GOAL]] = True  # so that it can still be met
        made[excerpt] = domain.only(kept)
    return made[excerpt]
