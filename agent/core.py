"""The compiled entry point for one live conversation. Training runs the same routines in a batch."""

from ..kb.compiled import Array, kernel
from ..kb.index import Index
from .beliefs import tally
from .matching import look_up
from .moves import book, make_move
from .observation import observe
from .tracker import begin, hear, refuse

BEGIN, RESUME, HEAR, REFUSE, BOOK, MOVE = range(6)


@kernel
def apply(
    event: int,
    number: int,
    dialogues: Array,
    turns: Array,
    index: Index,
    sets: Array,
    facts: Array,
    masks: Array,
) -> None:
    """Apply an event to `dialogues[0]`. `number` is MOVE's action, or the tasks whose rows REFUSE is of."""
    dialogue = dialogues[0]
    if event == BEGIN:
        begin(dialogue, index)
    elif event == RESUME:
        tally(dialogue, index)
        look_up(dialogue, index, sets)
    elif event == HEAR:
        hear(dialogue, index, sets, turns[0])
    elif event == REFUSE:
        refuse(dialogue, index, sets, number)
    elif event == BOOK:
        book(dialogue, index)
    else:
        make_move(dialogue, index, sets, number)
    if event == HEAR or event == REFUSE:
        observe(dialogue, index, facts[0], masks[0])
