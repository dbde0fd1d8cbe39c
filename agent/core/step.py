"""The agent's half of a turn, for every kind of domain. Live conversations and the simulator both run this.

`soft` is None unless the task is to find a row.
"""

from ...kb.compiled import Array, Record, either, kernel, routine
from ...kb.index.arrays import Index
from ...kb.queries.likelihood import Soft
from . import booking, featuriser, find_featuriser, finding, moves
from .belief_tracker import begin, track
from .beliefs import tally
from .kb_query import look_up

BEGIN, RESUME, HEAR, MOVE, REFUSE, BOOK = range(6)


@routine
def _settle(dialogue: Record, index: Index, sets: Array, event: int, tasks: int) -> None:
    """Bring a booking's rows up to date after a resume, a refusal or the booking itself."""
    if event == RESUME:
        look_up(dialogue, index, sets)
    elif event == REFUSE:
        booking.refuse(dialogue, index, sets, tasks)
    else:
        moves.book(dialogue, index)


@routine
def _nothing_to_settle(_: Soft, dialogue: Record, index: Index, sets: Array, event: int, tasks: int) -> None:
    """A find task books nothing, and looks its rows up anew in every turn."""


_follow = either(booking.follow, finding.follow)
_complete_move = either(moves.complete_move, finding.complete_move)
_settle_rows = either(_settle, _nothing_to_settle)
observe = either(featuriser.observe, find_featuriser.observe)


@routine
def hear(soft: Soft | None, dialogue: Record, index: Index, sets: Array, turn: Record) -> None:
    """Track a user's turn, then apply what it means for the rows."""
    _follow(soft, dialogue, index, sets, track(dialogue, index, turn))


@routine
def make_move(soft: Soft | None, dialogue: Record, index: Index, sets: Array, action: int) -> None:
    """Carry out an allowed action, and leave what it says in `reply`."""
    moves.open_move(dialogue, index, action)
    _complete_move(soft, dialogue, index, sets)
    moves.answer_questions(dialogue, index)


@kernel
def apply(
    event: int, number: int, dialogues: Array, turns: Array, index: Index, sets: Array, facts: Array,
    masks: Array, soft: Soft | None,
) -> None:  # fmt: skip
    """Apply an event to `dialogues[0]`. `number` is MOVE's action, or the tasks whose rows REFUSE is of."""
    dialogue = dialogues[0]
    if event == BEGIN:
        begin(dialogue, index)
    elif event == HEAR:
        hear(soft, dialogue, index, sets, turns[0])
    elif event == MOVE:
        make_move(soft, dialogue, index, sets, number)
    else:
        tally(dialogue, index)
        _settle_rows(soft, dialogue, index, sets, event, number)
    if event == HEAR or event == REFUSE:
        observe(soft, dialogue, index, sets, facts[0], masks[0])
