"""A study's participants, and their trials: one conversation each, with a run, a goal card and answers."""

import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from . import conversations as conversation_queries
from .database import lock
from .tables import conversations, now, participants, trials, turns

GONE_AFTER = timedelta(minutes=30)  # of silence; their place is then free, though they may still finish


class Plan(NamedTuple):
    study: str
    quota: int
    dialogues: int  # for each participant
    runs: Sequence[str]
    cards: int
    conversation: Callable[[str, int], str]  # its id, for a worker's trial of this number


class Standing(NamedTuple):
    participant: sa.Row
    trial: sa.Row | None  # the one that waits for its answers


_LAST_SEEN = (
    sa.select(sa.func.max(conversations.c.updated_at))
    .join_from(trials, conversations)
    .where(trials.c.participant == participants.c.number)
    .scalar_subquery()
)


def is_foreign(connection: sa.Connection, study: str) -> bool:
    """Whether the database holds another study, or conversations that belong to none."""
    other = sa.exists().where(participants.c.study != study)
    served = sa.exists().where(conversations.c.id.not_in(sa.select(trials.c.conversation)))
    return bool(connection.scalar(sa.select(other | served)))


def is_full(connection: sa.Connection, quota: int, scripted: bool = False) -> bool:
    """Scripts have a quota of their own, so that a rehearsal takes no person's place."""
    holds_a_place = participants.c.finished_at.is_not(None) | (now() - GONE_AFTER < _LAST_SEEN)
    taken = sa.select(sa.func.count()).where(participants.c.scripted == scripted, holds_a_place)
    return connection.execute(taken).scalar_one() >= quota


def standing(connection: sa.Connection, worker: str) -> Standing | None:
    if not (
        found := connection.execute(participants.select().where(participants.c.worker == worker)).first()
    ):
        return None
    unanswered = trials.select().where(trials.c.participant == found.number, trials.c.answered_at.is_(None))
    return Standing(found, connection.execute(unanswered).first())


def enrol(connection: sa.Connection, plan: Plan, worker: str, submission: str | None, scripted: bool) -> bool:
    """Record a consent, and begin the first trial. Returns False if the study is full."""
    lock(connection, "study")
    if not standing(connection, worker):
        if is_full(connection, plan.quota, scripted):
            return False
        fields = {"worker": worker, "submission": submission, "scripted": scripted}
        connection.execute(participants.insert(), {"study": plan.study, "consented_at": now(), **fields})
    advance(connection, plan, worker)
    return True


def answer(
    connection: sa.Connection, plan: Plan, worker: str, trial: sa.Row, answers: dict[str, Any]
) -> None:
    """Keep the first answers to a trial, and go on to the next."""
    lock(connection, "study")
    waiting = trials.update().where(
        trials.c.conversation == trial.conversation, trials.c.answered_at.is_(None)
    )
    if connection.execute(waiting.values(answered_at=now(), answers=answers)).rowcount:
        conversation_queries.rate(connection, trial.conversation, answers["rating"])
        advance(connection, plan, worker)


def advance(connection: sa.Connection, plan: Plan, worker: str) -> None:
    """Unless a trial is under way, begin the next, or note that the participant has finished."""
    lock(connection, "study")
    found = standing(connection, worker)
    if not found or found.trial or found.participant.finished_at:
        return
    person = found.participant
    own = connection.execute(trials.select().where(trials.c.participant == person.number)).all()
    if (number := max((trial.number for trial in own), default=0) + 1) > plan.dialogues:
        connection.execute(
            participants.update().where(participants.c.worker == worker), {"finished_at": now()}
        )
    else:
        run, card = _assignment(connection, plan, person, own, number)
        conversation_queries.start(connection, conversation := plan.conversation(worker, number))
        fields = {
            "conversation": conversation,
            "run": run,
            "card": card,
            "started_at": now(),
            "pasted": False,
        }
        connection.execute(trials.insert(), {"participant": person.number, "number": number, **fields})


def _assignment(
    connection: sa.Connection, plan: Plan, person: sa.Row, own: Sequence[sa.Row], number: int
) -> tuple[str, int]:
    """Runs are balanced within a participant, then within each position, and each works down the cards."""
    alike = sa.select(trials).join(participants).where(participants.c.scripted == person.scripted).subquery()

    def counts(column: sa.ColumnElement, *conditions: sa.ColumnElement[bool]) -> Counter[Any]:
        grouped = sa.select(column, sa.func.count()).where(*conditions).group_by(column)
        return Counter(dict(connection.execute(grouped).all()))  # pyright: ignore

    met, here = Counter(trial.run for trial in own), counts(alike.c.run, alike.c.number == number)
    run = min(plan.runs, key=lambda run: (met[run], here[run], secrets.randbits(32)))
    seen, dealt = Counter(trial.card for trial in own), counts(alike.c.card, alike.c.run == run)
    return run, min(range(plan.cards), key=lambda card: (seen[card], dealt[card]))


def note_paste(connection: sa.Connection, conversation: str) -> None:
    connection.execute(trials.update().where(trials.c.conversation == conversation), {"pasted": True})


def run_of(connection: sa.Connection, conversation: str) -> str | None:
    return connection.scalar(sa.select(trials.c.run).where(trials.c.conversation == conversation))


def all_participants(connection: sa.Connection) -> Sequence[sa.Row]:
    listed = sa.select(participants, _LAST_SEEN.label("last_seen")).order_by(participants.c.number)
    return connection.execute(listed).all()


def all_trials(connection: sa.Connection) -> Sequence[sa.Row]:
    return connection.execute(trials.select().order_by(trials.c.participant, trials.c.number)).all()


def said(connection: sa.Connection, conversation: str | None = None) -> Sequence[sa.Row]:
    """The turns of one trial or of all, up to their answers."""
    query = sa.select(*turns.c["conversation", "at", "said", "typed", "heard", "reply"])
    query = query.join(trials, trials.c.conversation == turns.c.conversation)
    query = query.where(trials.c.answered_at.is_(None) | (turns.c.at <= trials.c.answered_at))
    query = query.where(turns.c.conversation == conversation) if conversation else query
    return connection.execute(query.order_by(turns.c.conversation, turns.c.number)).all()
