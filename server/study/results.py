"""What a study has gathered: each trial judged and flagged, and each participant's standing."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Literal, TypedDict

import numpy as np
import sqlalchemy as sa

from ...kb.constraints import Goal
from ...kb.domain import Domain, load_domain
from ...kb.errors import InputError
from ...kb.privacy.contacts import digits, phones_in
from ...simulator.records import is_success
from ...store import studies
from ...store.database import open_database
from ...store.privacy import mask_for
from ...store.tables import now
from . import cards, judging
from .design import Study
from .report import Report, Trial, summarise

_LEAST_SECONDS = 1.0  # to read a reply and answer it
_FASTEST_TYPING = 15  # characters a second


class Payment(TypedDict):
    worker: str
    submission: str | None
    participant: int
    status: str
    pay: Literal["yes", "check", "no"]
    flags: str
    dialogues: int
    minutes: float
    code: str | None
    consented_at: datetime


def open_study_database(study: Study, address: str | None = None, *, create: bool = False) -> sa.Engine:
    """Raises InputError for a database that is not this study's own, where pretend bookings would do harm."""
    if not (address or create or (study.folder / "study.db").exists()):
        raise InputError(f"{study.folder} has no study.db: serve the study first, or give its --database")
    engine = open_database(address or study.database, create=create)
    with engine.connect() as connection:
        is_foreign = studies.is_foreign(connection, study.id)
    engine.dispose()
    if is_foreign:
        raise InputError(f"{engine.url} holds other conversations; give each study a database of its own")
    return engine


@dataclass(frozen=True)
class Results:
    study: Study
    people: Sequence[sa.Row]
    trials: Sequence[Trial]  # those that were answered, or that their participant dropped out of

    @classmethod
    def read(cls, study: Study, connection: sa.Connection, domain: Domain | None = None) -> "Results":
        domain = domain or load_domain(next(iter(study.runs.values())))
        rows = studies.all_trials(connection)  # first, so that each has its participant and its turns
        people = {person.number: person for person in studies.all_participants(connection)}
        said = defaultdict(list)
        for turn in studies.said(connection):
            said[turn.conversation].append(turn)
        trials = [
            _judged(row, people[row.participant], study.design.cards[row.card], domain, turns)
            for row in rows
            if (turns := said[row.conversation])
            if row.answers or _status(people[row.participant]) == "dropped out"
        ]
        return cls(study, list(people.values()), trials)

    def report(self, without_flagged: bool = False) -> Report:
        """On the people. Only if there are none is it on the scripts, and then it says so."""
        scripted = bool(self.people) and all(person.scripted for person in self.people)
        flagged = {trial.participant for trial in self.trials if trial.flags and without_flagged}
        alike = [person for person in self.people if person.scripted == scripted]
        counted = {person.number: _status(person) for person in alike if person.number not in flagged}
        left_out = {"scripted": len(self.people) - len(alike), "flagged": len(alike) - len(counted)}
        trials = [trial for trial in self.trials if trial.participant in counted]
        return summarise(self.study, scripted, list(counted.values()), left_out, trials)

    def payments(self) -> list[Payment]:
        """The only records that hold workers' ids. Failing at the task never costs anyone their pay."""
        own = defaultdict(list)
        for trial in self.trials:
            own[trial.participant].append(trial)
        return [self._payment(person, own[person.number]) for person in self.people]

    def _payment(self, person: sa.Row, trials: list[Trial]) -> Payment:
        flags = ["scripted"] * person.scripted + sorted({flag for trial in trials for flag in trial.flags})
        seconds = (
            (person.finished_at or person.last_seen or person.consented_at) - person.consented_at
        ).total_seconds()
        return {
            "worker": person.worker,
            "submission": person.submission,
            "participant": person.number,
            "status": _status(person),
            "pay": "no" if not person.finished_at else "check" if flags else "yes",
            "flags": ", ".join(flags),
            "dialogues": sum(trial.rating is not None for trial in trials),
            "minutes": round(seconds / 60, 1),
            "code": person.finished_at and self.study.code(person.worker),
            "consented_at": person.consented_at,
        }


def _status(person: sa.Row) -> str:
    is_recent = person.last_seen and person.last_seen > now() - studies.GONE_AFTER
    return "finished" if person.finished_at else "under way" if is_recent else "dropped out"


def _judged(row: sa.Row, person: sa.Row, goal: Goal, domain: Domain, turns: list[sa.Row]) -> Trial:
    anonymous = _anonymiser(person, domain, turns)
    outcome, answers = judging.judge(goal, domain, turns), row.answers or {}
    is_copied = any(turn.typed and cards.is_copied(goal, domain, turn.said) for turn in turns)
    effort, success = judging.effort(goal, domain, turns), bool(is_success(outcome.value))
    flags = {"too fast": _is_too_fast(turns), "pasted": row.pasted, "copied the card": is_copied}
    flags["ignored the card"] = bool(answers) and not success and len(effort.unsaid) > len(effort.said)
    return Trial(
        participant=row.participant,
        number=row.number,
        run=row.run,
        card=cards.tiles(goal, domain, row.conversation),
        outcome=outcome.name.lower(),
        success=success,
        turns=judging.count_turns(turns),
        said_success=answers["achieved"] == "yes" if answers else None,
        understood=answers.get("understood"),
        rating=answers.get("rating"),
        comment=anonymous(answers.get("comment", "")),
        flags=[flag for flag, is_raised in flags.items() if is_raised],
        transcript=[(anonymous(turn.said), anonymous(turn.reply["text"])) for turn in turns],
    )


def _anonymiser(person: sa.Row, domain: Domain, turns: list[sa.Row]) -> Callable[[str], str]:
    """Workers often sign their comments, and a message for the team may hold anything."""
    ids = [re.escape(own) for own in (person.worker, person.submission) if own and len(own) > 3]
    left = {turn.said for turn in turns if any(act["act"] == "message" for act in turn.heard)}
    # No action runs in a study, so a number that the bot gives and the participant did not is the business's.
    typed = digits(" ".join(turn.said for turn in turns))
    given = (run[0] for turn in turns for run in phones_in(turn.reply["text"]))
    mask = mask_for(turns, domain.kinds, [phone for phone in given if digits(phone)[-6:] not in typed])

    def anonymous(text: str) -> str:
        if text in left:
            return "[message]"
        return mask(re.sub("|".join(ids), "[id]", text, flags=re.IGNORECASE) if ids else text)

    return anonymous


def _is_too_fast(turns: list[sa.Row]) -> bool:
    """Whether most messages came sooner than anyone could read the last reply and type them."""
    spare = [
        (turn.at - last.at).total_seconds() - _LEAST_SECONDS - turn.typed * len(turn.said) / _FASTEST_TYPING
        for last, turn in pairwise(turns)
    ]
    return bool(spare) and bool(np.median(spare) < 0)
