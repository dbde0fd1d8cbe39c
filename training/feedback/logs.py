"""From a server's conversations to dialogues, as the simulator would have cut and counted them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import pairwise

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from ...agent.insight import move_names
from ...agent.observation import DIALOGUE_FACTS, SLOT_FACTS, DialogueFact
from ...kb.constraints import Goal
from ...kb.errors import InputError
from ...store.logs import Logged
from ...store.tables import now
from ..run import Run
from .dialogues import Dialogues, Ending, Steps

_LONGEST_PAUSE = timedelta(minutes=30)


@dataclass(frozen=True)
class Logs:
    dialogues: Dialogues
    runs: NDArray[np.str_]  # the id of the one that held each dialogue
    wishes: list[Goal]  # what users were heard to want, in the dialogues that came to a result
    skipped: dict[str, int]  # conversations, by reason


@dataclass
class _Cut:
    """The turns of one search in which the policy chose, and how it ended."""

    turns: list[sa.Row] = field(default_factory=list)
    booking: str | None = None
    rating: int | None = None
    state: dict | None = None  # the agent's, if this is the conversation's last search


def read_logs(conversations: Sequence[Logged], layouts: dict[str, dict], run: Run) -> Logs:
    """Only conversations count whose observations and moves are laid out as `run`'s are."""
    moves, skipped, cuts = move_names(run.domain), Counter[str](), list[_Cut]()
    ours = {"dialogue_facts": DIALOGUE_FACTS, "slot_facts": SLOT_FACTS, "moves": moves}
    readable = {name for name, layout in layouts.items() if all(layout.get(k) == v for k, v in ours.items())}
    silent_since = now() - _pause(conversations)
    for conversation, turns in conversations:
        if any(turn.run not in readable for turn in turns):
            skipped["held by a run with other slots"] += 1
        elif conversation.status == "open" and conversation.updated_at > silent_since:
            skipped["still under way"] += 1
        elif own := list(_searches(turns, farewell=len(moves) - 1)):
            # The bot starts afresh after a cancellation, which is no search unless the user takes it up.
            own[1:] = [
                cut for cut in own[1:] if cut.turns[1:] or _fact(cut.turns[0], DialogueFact.HEARD_VALUE)
            ]
            own[-1].rating, own[-1].state = conversation.rating, conversation.state["agent"]
            cuts += own
        else:
            skipped["with no move of the policy"] += 1
    turns = [turn for cut in cuts for turn in cut.turns]
    facts = DIALOGUE_FACTS + SLOT_FACTS * len(run.domain.tracked)
    steps = Steps(
        np.frombuffer(bytearray().join(turn.observation for turn in turns), "<f4").reshape(-1, facts),
        np.frombuffer(bytearray().join(turn.mask for turn in turns), bool).reshape(-1, len(moves)),
        np.array([turn.action for turn in turns], np.int64),
        np.array([turn.probability for turn in turns], float),
    )
    dialogues = Dialogues(
        steps,
        np.array([len(cut.turns) for cut in cuts], np.int64),
        np.array([cut.booking is not None for cut in cuts], bool),
        np.array([cut.booking == "cancelled" for cut in cuts], bool),
        np.array([cut.rating for cut in cuts], float),
    )
    states = [cut.state for cut, end in zip(cuts, dialogues.endings, strict=True) if end != Ending.LEFT]
    runs = np.array([cut.turns[0].run for cut in cuts], str)
    return Logs(dialogues, runs, list(_wishes(states, run)), dict(skipped))


def _pause(conversations: Sequence[Logged]) -> timedelta:
    """The silence after which a user has gone: well past these users' own pauses."""
    pauses = [later.at - turn.at for _, turns in conversations for turn, later in pairwise(turns)]
    return min(3 * sorted(pauses)[len(pauses) * 99 // 100], _LONGEST_PAUSE) if pauses else _LONGEST_PAUSE


def _searches(turns: Sequence[sa.Row], farewell: int) -> Iterator[_Cut]:
    """A search ends with a booking, a goodbye or a fresh start. Talk after its end is no part of it."""
    cut = None
    for turn in turns:
        if cut and turn.booking in ("pending", "done", "unknown", "cancelled"):
            cut.booking, cut = turn.booking, None
        elif turn.action == farewell:
            cut = None
        elif turn.action is not None:
            if not _fact(turn, DialogueFact.TURN):
                cut = _Cut([turn])
                yield cut
            elif cut:
                cut.turns.append(turn)


def _fact(turn: sa.Row, fact: DialogueFact) -> float:
    return np.frombuffer(turn.observation, "<f4")[fact]


def _wishes(states: Sequence[dict | None], run: Run) -> Iterator[Goal]:
    for state in filter(None, states):
        with suppress(InputError):  # the table may have changed since
            held = run.agent.resume(state).constraints
            if wishes := tuple(wish for wish in held if wish.slot not in run.domain.details):
                yield Goal(wishes[:12])
