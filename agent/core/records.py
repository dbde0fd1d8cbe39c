"""One dialogue as a NumPy record. The same type serves every domain, so a new column compiles nothing."""

import numpy as np

from ...kb.schedule.free_times import MAX_TERMS, OPENING, QUERY
from ...kb.spec.schema import MAX_SLOTS, MAX_TASKS
from ..acts import MAX_ACTS

MAX_BELIEFS = MAX_TERMS
MAX_LISTED = 5
MAX_REFUSED = 32
MAX_PASSED = 8
SAMPLE_ROWS = 16  # of the matches, to estimate how much a column would narrow them
NO_TOKEN = -1
NO_CONFIDENCE = -1.0
PRESSED = 2.0  # in place of a confidence: a button cannot be misheard

# What a user can do. UNUSABLE is an answer about a detail that no booking could take.
INFORM, DONTCARE, DONTKNOW, QUESTION, PREFER, PICK, UNUSABLE = range(7)
AFFIRM, DENY, ALTERNATIVES, BROWSE, HELLO, THANKS, RESTART, BYE, SWITCH = range(7, 16)
ACT_KINDS = 16

# What the agent can do. The first two are moves on a slot, the next five on the task. BOOK is no choice.
REQUEST, CONFIRM, OFFER, NOMATCH, REQMORE, RESULTS, FAREWELL, BOOK, NO_MOVE = range(9)
SLOT_MOVES = OFFER
TASK_MOVES = BOOK - OFFER

ACT = np.dtype(
    [
        ("kind", "i4"),
        ("slot", "i4"),
        ("value", "i4"),  # a token; for PREFER whether high comes first; for PICK a place from 0; a task
        ("confidence", "f4"),
    ]
)
TURN = np.dtype([("count", "i8"), ("acts", ACT, MAX_ACTS)])

# One candidate for what the user wants of a slot. Those not held are rivals, or remembered as denied.
BELIEF_FLAGS = (
    "held",
    "affirmed",  # by a yes to a confirmation, or a button
    "repeated",
    "denied",  # at some time
    "scored",  # it came with a confidence
    "prompted",  # it came in answer to a question about its slot
    "fresh",  # heard in the last turn
    "stated",  # by the agent's last move
    "echoed",
    "shown",  # a row that meets it was offered
)
BELIEF = np.dtype(
    [
        ("token", "i8"),
        ("slot", "i8"),
        ("weight", "f4"),
        *((flag, "u1") for flag in BELIEF_FLAGS),
        ("conflict", "u1"),  # one of a smallest set of wishes that no row meets
        ("blocking", "u1"),  # without this one alone, some row would match
    ],
    align=True,
)

SLOT_HISTORY = (
    "dontcare",
    "asked",  # times
    "corrected",  # times
    "lost",  # the user denied its value and gave no other
    "asked_about",
    "unanswered",
    "kept",  # a detail that the booking being changed has, and that the dialogue never sees
)
SLOT_STATE = np.dtype(
    [
        ("narrowing", "f4"),
        ("coverage", "f4"),
        *((field, "u1") for field in SLOT_HISTORY),
        ("held", "u1"),  # how many beliefs
        ("doubtful", "u1"),  # how many of those are not affirmed
    ],
    align=True,
)

TASK_HISTORY = (
    "offers",
    "picked",
    "wants_offer",
    "wants_list",
    "booked",
    "prefer_high",
    "reqmores",
    "nothing_more",
    "skipped",
)
TASK_STATE = np.dtype(
    [
        ("row", "i8"),  # on offer, picked or booked
        ("chosen", "i8"),  # the row that the user said yes to, while other tasks were open
        ("cursor", "i8"),  # the next offer comes after this row
        ("page_end", "i8"),  # the next list comes after this row
        ("prefer_slot", "i8"),
        ("matches", "i8"),
        ("impossible", "u1"),  # no row meets even the wishes that the user stands by
        ("fits", "u1"),  # the chosen row still meets the wishes, and goes with the other tasks
        *((field, "u1") for field in TASK_HISTORY),
        ("listed_count", "i8"),
        ("passed_count", "i8"),
        ("refused_count", "i8"),
        ("listed", "i8", MAX_LISTED),
        ("passed", "i8", MAX_PASSED),  # rows that the user turned down
        ("refused", "i8", MAX_REFUSED),  # rows that the owner would not book
    ],
    align=True,
)

# The agent's last move: all that a user, real or simulated, gets to see.
REPLY = np.dtype(
    [
        ("kind", "i8"),
        ("slot", "i8"),
        ("task", "i8"),
        ("covers", "i8"),  # the tasks whose rows an offer or a booking is of
        ("standing", "i8", MAX_TASKS),  # each task's row, which the answers are about too
        ("matches", "i8"),
        ("prefer_slot", "i8"),  # set if the offer is the very best by the user's preference
        ("prefer_high", "u1"),
        ("doubts", "u1"),  # a request is for a slot that has a value already
        ("opening", "u1"),  # "anything else?" comes before any value
        ("starts_over", "u1"),  # an offer or a list has run out of matches, and begins again
        ("after_refusal", "u1"),  # "nothing matches" leaves out rows that the owner refused
        ("replaces", "u1"),  # the offer is in place of a chosen row that no longer fits
        ("row_count", "i8"),
        ("answer_count", "i8"),
        ("token_count", "i8"),
        ("rows", "i8", MAX_LISTED),
        ("tokens", "i8", MAX_BELIEFS),  # the echo, the wish to confirm, the details or the conflict
        ("answers", "u1", MAX_SLOTS),
        ("proposes", "u1"),  # on a schedule: the move names the opening in `proposal`
        ("lists_times", "u1"),  # the listed rows are those of `nearest`
        ("proposal", OPENING),
        ("nearest", OPENING, MAX_LISTED),
    ],
    align=True,
)

DIALOGUE_HISTORY = ("turn", "values_heard", "misheard", "verified", "scores")
DIALOGUE = np.dtype(
    [
        *((field, "i4") for field in DIALOGUE_HISTORY),
        ("score_sum", "f4"),
        ("stale", "u1"),  # the wishes have changed since the last lookup
        ("accepted", "u1"),  # the user said yes to the offer, and the booking is not settled
        ("heard", "u1", ACT_KINDS),  # which kinds of act the last turn held
        ("focus", "i8"),  # the task under discussion
        ("belief_count", "i8"),
        ("wish_count", "i8"),
        ("sample", "u4", SAMPLE_ROWS),  # the first matches
        ("likeliest", "u4", MAX_LISTED),  # a find task's rows, best first
        ("likeliest_count", "u1"),
        ("all_refused", "u1"),  # the seeker has turned every row down, so all count again
        ("wish_order", "u1", MAX_BELIEFS + 1),  # room for the search for a conflict
        ("tasks", TASK_STATE, MAX_TASKS),
        ("reply", REPLY),
        ("slots", SLOT_STATE, MAX_SLOTS),
        ("beliefs", BELIEF, MAX_BELIEFS),
        ("wishes", "i8", MAX_BELIEFS),  # the tokens held for columns
        ("wish_beliefs", "u1", MAX_BELIEFS),  # and their places among the beliefs
        # The rest is for a task with a schedule.
        ("opening", OPENING),  # on offer, if it is of the task's row
        ("passed_until", "i8"),  # the end of the opening that the user last turned down
        ("free_starts", "i8"),  # on the first day that has any, as far as they are counted
        ("free_days", "i8"),
        ("wait", "i8"),  # days until the first
        ("query", QUERY),
    ],
    align=True,
)
