"""What a policy sees: facts about the dialogue, then the same facts about each tracked slot, never values.

Every number lies between 0 and 1. docs/python.md explains each. With several tasks, each has such a view
of its own slots, followed by a few facts about the task. With a schedule, facts about the calendar follow.
"""

from enum import IntEnum, auto


class DialogueFact(IntEnum):
    AFTER_REQUEST = 0  # the first six follow the order of the moves
    AFTER_CONFIRM = auto()
    AFTER_OFFER = auto()
    AFTER_NOMATCH = auto()
    AFTER_REQMORE = auto()
    AFTER_RESULTS = auto()
    HEARD_VALUE = auto()
    HEARD_DONTCARE = auto()
    HEARD_QUESTION = auto()
    HEARD_YES = auto()
    HEARD_NO = auto()
    HEARD_ALTERNATIVES = auto()
    TURN = auto()
    MATCHES = auto()
    NO_MATCH = auto()
    IMPOSSIBLE = auto()
    ROW_STANDS = auto()
    OFFERS = auto()
    PASSED = auto()
    PREFERENCE = auto()
    REQMORES = auto()
    NOTHING_MORE = auto()
    TALKATIVE = auto()
    MISHEARD = auto()
    VERIFIED = auto()
    ERROR_RATE = auto()
    MEAN_CONFIDENCE = auto()
    DONTCARES = auto()


class SlotFact(IntEnum):
    FILLED = 0
    DETAIL = auto()
    CARE = auto()
    DONTCARE = auto()
    LOST = auto()
    ASKED = auto()
    ASKED_ABOUT = auto()
    CORRECTED = auto()
    NARROWING = auto()
    COVERAGE = auto()
    LAST_MOVE = auto()
    CONFIDENCE = auto()  # this and the rest describe the slot's most doubtful belief
    SCORED = auto()
    AFFIRMED = auto()
    REPEATED = auto()
    DENIED = auto()
    PROMPTED = auto()
    FRESH = auto()
    ECHOED = auto()
    SHOWN = auto()
    RARITY = auto()
    CONFLICT = auto()
    BLOCKING = auto()


class TaskFact(IntEnum):
    SETTLED = 0
    IN_FOCUS = auto()
    REOPENED = auto()
    LAST = auto()


class ScheduleFact(IntEnum):
    """A task with a schedule is the only one, so these take the task facts' place."""

    FREE_STARTS = 0
    FREE_DAYS = auto()
    WAIT = auto()
    TIME_TAKEN = auto()


DIALOGUE_FACTS, SLOT_FACTS, TASK_FACTS = len(DialogueFact), len(SlotFact), len(TaskFact)
