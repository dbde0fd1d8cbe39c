"""Exact lookup, for callers in Python."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from .compiled import Array, kernel
from .constraints import Constraint
from .domain import Domain
from .errors import InputError
from .index import bitsets
from .index.arrays import Index
from .index.exact_lookup import FIRST_TERM, MATCHES, load_term, workspace
from .queries.tallies import tally
from .queries.terms import Terms


def find(domain: Domain, constraints: Iterable[Constraint]) -> list[dict[str, str | None]]:
    """The rows that meet every constraint on their own columns, in the task's order."""
    return [domain.rows.values(row) for row in matching_rows(domain, constraints).tolist()]


def common_values(domain: Domain, name: str, constraints: Sequence[Constraint] = ()) -> list[str]:
    """A column's values, or its lists' members, in the rows that meet the constraints. Commonest first."""
    codes = domain.rows.columns[name].codes
    rows = offered_rows(domain, constraints) if constraints else ~domain.withdrawn
    return tally(domain, name).commonest(codes[rows])


def offered_rows(domain: Domain, constraints: Iterable[Constraint]) -> NDArray[np.intp]:
    """The matching rows that are neither sold out nor past."""
    rows = matching_rows(domain, constraints)
    return rows[~domain.withdrawn[rows]]


def matching_rows(domain: Domain, constraints: Iterable[Constraint]) -> NDArray[np.intp]:
    terms = Terms(domain)
    tokens = np.array([terms.token(constraint) for constraint in constraints], np.int64)
    if detail := next((wish.slot for wish in terms.constraints if wish.slot in domain.details), None):
        raise InputError(f"{detail!r} is a detail of the booking, and no column; leave it out")
    sets = workspace(terms.index, 1)
    _load_matches(terms.index, sets, tokens)
    return np.flatnonzero(np.unpackbits(sets[MATCHES].astype("<u8").view(np.uint8), bitorder="little"))


@kernel
def _load_matches(index: Index, sets: Array, tokens: Array) -> None:
    """Fill MATCHES with the rows that meet all the terms."""
    bitsets.fill(sets, MATCHES, len(index.ranks))
    for token in tokens:
        load_term(index, sets, FIRST_TERM, token)
        bitsets.intersect(sets, MATCHES, FIRST_TERM)
