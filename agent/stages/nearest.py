"""When nothing matches a booking's wishes: of the rows that break the fewest, the soft lookup's likeliest."""

import numpy as np

from ...kb.compiled import Array, kernel
from ...kb.index import bitsets
from ...kb.index.arrays import Index
from ...kb.index.exact_lookup import NO_SLOT, workspace
from ...kb.queries.likelihood import Soft, add_clue, soft_for
from ...kb.queries.terms import Terms
from ...kb.soft import look_up, write_best
from ..core.kb_query import load_matches, nearest_set
from ..core.records import DIALOGUE, MAX_BELIEFS, NOMATCH

_MOST_ROWS = 100_000  # weighing more would hold up a turn, and a server's start
_GAP = 0.01  # nobody can book on the chance that an empty cell suits them, so it comes after any miss


def rank_nearest(dialogues: np.ndarray, terms: Terms) -> None:
    """Choose anew the rows that a "nothing matches" lists. A user's own order, or a link, comes first."""
    is_small = len(terms.domain.rows) <= _MOST_ROWS and not terms.domain.diary
    is_plain = (
        is_small and not terms.domain.is_composite and dialogues["tasks"]["prefer_slot"][0, 0] == NO_SLOT
    )
    if dialogues["reply"]["kind"][0] == NOMATCH and dialogues["reply"]["row_count"][0] and is_plain:
        _rank(dialogues, terms.index, workspace(terms.index, MAX_BELIEFS), soft_for(terms))


@kernel
def _rank(dialogues: Array, index: Index, sets: Array, soft: Soft) -> None:
    """Replace the reply's nearest rows with those that the soft lookup finds likeliest."""
    dialogue, work = dialogues[0], soft.work
    load_matches(dialogue, index, sets)
    nearest = nearest_set(dialogue, index, sets)
    for row in range(len(work.rows)):
        work.rows[row] = bitsets.contains(sets, nearest, row)
    for column in range(len(work.wanted)):
        work.wanted[column] = False
    for wish in range(dialogue["wish_count"]):
        token = dialogue["wishes"][wish]
        add_clue(soft.cells, work, index, sets, soft.clues, token, 1.0)
        for row in range(len(work.rows)):
            work.rows[row] *= _GAP if index.ranks[row, index.terms[token]["slot"]] < 0 else 1
    look_up(soft.cells, work)
    for place in range(write_best(work, dialogue["reply"]["rows"], dialogue["reply"]["row_count"])):
        dialogue["tasks"][0]["listed"][place] = dialogue["reply"]["rows"][place]


def warm_up(terms: Terms) -> None:
    """Load now what the first "nothing matches" would otherwise wait for."""
    if not terms.domain.task.finds:
        dialogues = np.zeros(1, DIALOGUE)
        dialogues["tasks"]["prefer_slot"] = NO_SLOT
        dialogues["reply"]["kind"], dialogues["reply"]["row_count"] = NOMATCH, 1
        rank_nearest(dialogues, terms)
