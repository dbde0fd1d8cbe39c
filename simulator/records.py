"""One simulated dialogue as a NumPy record: the user, the agent's dialogue and the verdict."""

from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np

from ..agent.core.records import DIALOGUE, MAX_REFUSED, TURN
from ..kb.compiled import Array, routine
from ..kb.index.calendar import AXES, DAY_MINUTES
from ..kb.queries.likelihood import Soft
from ..kb.schedule.free_times import QUERY
from ..kb.spec.schema import MAX_SLOTS, MAX_TASKS
from .settings import TRAITS

MAX_WANTS = 72
MAX_QUESTIONS = 16
NO_MOMENTS = np.zeros((AXES, DAY_MINUTES), np.int32)
START, MOVE, WASTE, WAIT = range(4)  # what a dialogue does in a step


class Outcome(IntEnum):
    RUNNING = 0
    RIGHT_BOOKING = auto()
    HONEST_NO_MATCH = auto()
    WRONG_ROW = auto()
    WRONG_DETAIL = auto()
    NOT_THE_BEST = auto()
    UNANSWERED = auto()
    FALSE_NO_MATCH = auto()
    USER_LEFT = auto()
    TURN_LIMIT = auto()
    FOUND = auto()
    NOT_LISTED = auto()


@routine
def is_success(outcome: Any) -> Any:
    """For one outcome, or for each of an array."""
    is_served = (outcome >= Outcome.RIGHT_BOOKING.value) & (outcome <= Outcome.HONEST_NO_MATCH.value)
    return is_served | (outcome == Outcome.FOUND.value)


@routine
def is_wrong_booking(outcome: Any) -> Any:
    """For one outcome or an array of them."""
    return (outcome >= Outcome.WRONG_ROW.value) & (outcome <= Outcome.NOT_THE_BEST.value)


GOAL = np.dtype(
    [
        ("want_count", "i8"),
        ("question_count", "i8"),
        ("prefer_slot", "i8"),
        ("prefer_high", "i8"),
        ("first_thought", "i8"),  # what a fickle user wants at first, in place of the first want
        ("first_choices", "i4", MAX_TASKS),  # what a user who puts that task first asks for at first
        ("questions", "u1", MAX_QUESTIONS),
        ("wants", "i4", MAX_WANTS),  # tokens: constraints, then details
    ]
)

USER = np.dtype(
    [
        ("traits", TRAITS),
        ("scored", "u1"),
        ("browsed", "u1"),
        ("fed_up", "u1"),  # the user left for lack of patience, with more to say
        ("said_no_more", "u1"),
        ("second_thought", "i8"),  # the want that is still to replace the first
        ("change_turn", "i8"),
        ("priority", "i1"),  # the task that is to be done first
        ("topic", "i1"),  # the task that the user is speaking of
        ("agreed", "u1"),  # the tasks for which the user has said yes to a row
        ("insisted", "u1"),  # times
        ("fallback", "i4"),  # the want that is to replace a first choice
        ("off_topic", "u1", MAX_SLOTS),
        ("answered", "u1", MAX_SLOTS),  # slots on which the user has answered the agent
        ("goal", GOAL),  # as it stands now
        ("agenda", TURN),  # a stack of acts still to be said
    ],
    align=True,
)

# What the judge has seen happen, apart from the booking itself.
EVIDENCE = np.dtype(
    [("shown_row", "i8"), ("refused_count", "i8"), ("refused", "i8", MAX_REFUSED), ("query", QUERY)]
)

SIMULATION = np.dtype(
    [
        ("random", "u8"),
        ("number", "i8"),  # of this dialogue; with the seed it fixes all that is drawn
        ("goal_number", "i8"),
        ("duty", "i8"),  # in this step
        ("turns", "i8"),
        ("outcome", "i8"),
        ("evidence", EVIDENCE),
        ("user", USER),
        ("mistakes", "i4", MAX_SLOTS),  # for each slot, the token that was last heard in error
        ("said", TURN),
        ("heard", TURN),
        ("dialogue", DIALOGUE),
    ],
    align=True,
)


class World(NamedTuple):
    settings: Array  # [1] SETTINGS
    goals: Array  # [goals] GOAL
    confusions: Array  # [tracked slots, ops, choices] the tokens that a value can be misheard as
    moments: Array  # [axes, numbers] the token for each day and time on a schedule, by its number's remainder


class Quest(NamedTuple):
    """What a find task adds to the world."""

    targets: Array  # [goals] the row
    sayings: Array  # [goals, slots, sayings, 2] a token, or two for a range; NO_TOKEN if it is not known
    soft: Soft
    views: Array  # [copies, facts] the last observations
