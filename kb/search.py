"""Exact lookup, for callers in Python."""

from collections.abc import Iterable

import numpy as np

from . import bitsets
from .compiled import Array, kernel
from .constraints import Constraint
from .domain import Domain
from .errors import InputError
from .index import Index
from .lookup import FIRST_TERM, MATCHES, load_term, workspace
from .terms import Terms


def find(domain: Domain, constraints: Iterable[Constraint]) -> list[dict[str, str | None]]:
    """The rows that meet every constraint, in the task's order."""
    terms = Terms(domain)
    tokens = np.array([terms.token(constraint) for constraint in constraints], np.int64)
    if detail := next((wish.slot for wish in terms.constraints if wish.slot in domain.details), None):
        raise InputError(f"{detail!r} is a detail of the booking, and no column; leave it out")
    sets = workspace(terms.index, 1)
    _load_matches(terms.index, sets, tokens)
    bits = np.unpackbits(sets[MATCHES].astype("<u8").view(np.uint8), bitorder="little")
    return [domain.rows.values(row) for row in np.flatnonzero(bits).tolist()]


@kernel
def _load_matches(index: Index, sets: Array, tokens: Array) -> None:
    bitsets.fill(sets, MATCHES, len(index.ranks))
    for token in tokens:
        load_term(index, sets, FIRST_TERM, token)
        bitsets.intersect(sets, MATCHES, FIRST_TERM)
