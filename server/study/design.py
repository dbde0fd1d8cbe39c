"""A study's folder: study.yaml for the owner to edit, the fixed design, and a copy of each run."""

import copy
import dataclasses
import hashlib
import hmac
import math
import secrets
import tempfile
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from ...kb.booking.bookable import follows_the_date
from ...kb.booking.expiry import NEVER
from ...kb.constraints import Goal
from ...kb.domain import Domain
from ...kb.errors import InputError
from ...kb.spec.yaml_files import read_yaml, without_nulls
from ...store.studies import Plan
from ...training import Run, load
from ...training.evaluation.evaluator import Evaluator
from ...training.evaluation.measurement import Measurement
from ...training.folder import save
from ..dialogue.session import conversation_id
from ..settings import is_url
from .cards import draw_cards

SETTINGS, DESIGN = "study.yaml", "design.json"
_PROLIFIC_URL = "https://app.prolific.com/submissions/complete?cc={code}"
_SIMULATED_DIALOGUES, _LEAST_SPARE_PLACES = 4000, 20
_CONSENT = (
    "You will chat with an automated assistant to make a pretend booking, and then answer a few questions. "
    "Nothing is really booked.\n"
    "We keep your messages, your answers, their times and your participant id. The id serves only to pay "
    "you, and is left out of our reports. Please type nothing personal.\n"
    "Taking part is your choice, and you can stop at any time by closing this page."
)
_NO_CONTACT_DETAILS = {"request_message": "Please type your message, with nothing personal in it."}
_Name = Annotated[str, Meta(pattern=r"^[\w-]{1,100}$")]


class StudySettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What study.yaml holds."""

    format: Literal[1] = 1
    title: str = "Try a booking assistant"
    consent: str = _CONSENT
    participants: Annotated[int, Meta(ge=1, le=100_000)]
    dialogues: Annotated[int, Meta(ge=1, le=20)]  # for each
    worker_parameter: _Name = "participant"
    submission_parameter: _Name | None = None
    completion_code: _Name | None = None  # without one, each participant gets their own
    return_url: str | None = None  # where `{code}` stands for the code

    def __post_init__(self) -> None:
        if self.return_url and not is_url(self.return_url):
            raise ValueError("return_url is not a URL like https://crowd.example/done?code={code}")


class Design(Struct, frozen=True):
    """What design.json holds."""

    rejoinder_study: Literal[1]
    secret: str
    cards: list[Goal]
    simulated: dict[str, Measurement]  # by run, on those cards


@dataclasses.dataclass(frozen=True)
class Study:
    folder: Path
    settings: StudySettings
    design: Design

    @property
    def id(self) -> str:
        return self._signed("study")[:16]

    @property
    def runs(self) -> dict[str, Path]:
        return {name: self.folder / "runs" / name for name in self.design.simulated}

    @property
    def database(self) -> str:
        return f"sqlite:///{self.folder / 'study.db'}"

    @property
    def plan(self) -> Plan:
        def conversation(worker: str, number: int) -> str:
            return conversation_id("socket", self.token(worker, number))

        quota, dialogues = self.settings.participants, self.settings.dialogues
        if self.settings.submission_parameter:  # the platform counts, and refills a place that is returned
            quota += max(quota, _LEAST_SPARE_PLACES)
        return Plan(self.id, quota, dialogues, list(self.runs), len(self.design.cards), conversation)

    @property
    def query(self) -> str:
        """What follows the server's address in a platform's link."""
        names = (self.settings.worker_parameter, self.settings.submission_parameter)
        blank = "{{%NAME%}}" if names[0] == "PROLIFIC_PID" else "<id>"
        return "?" + "&".join(f"{name}={blank.replace('NAME', name)}" for name in names if name)

    def token(self, worker: str, number: int) -> str:
        """Opens the conversation of one trial. It is worked out anew, so the database holds no token."""
        return self._signed(f"trial {number} {worker}")[:32]

    def code(self, worker: str) -> str:
        return self.settings.completion_code or self._signed(f"code {worker}")[:8].upper()

    def return_url(self, worker: str) -> str | None:
        url = self.settings.return_url
        return url and url.replace("{code}", quote(self.code(worker))).replace("{worker}", quote(worker))

    def _signed(self, text: str) -> str:
        return hmac.new(self.design.secret.encode(), text.encode(), hashlib.sha256).hexdigest()


def create_study(
    folder: str | PathLike[str],
    runs: Sequence[str | PathLike[str]],
    *,
    participants: int = 40,
    dialogues: int | None = None,
    prolific: str | None = None,
    return_url: str | None = None,
    seed: int = 0,
) -> Study:
    """Write a study of two or more runs of one table. `prolific` is the study's completion code there."""
    folder, named = Path(folder), {Path(run).resolve().name: load(run) for run in runs}
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists: choose another name for the study, or move it away")
    if len(named) < max(2, len(runs)):
        raise InputError("a study compares runs: give two or more, in folders of different names")
    _check_comparable(named)
    named = {name: _for_pretending(run) for name, run in named.items()}
    given = {
        "participants": participants,
        "dialogues": min(len(named), 4) if dialogues is None else dialogues,
    }
    if prolific is not None:
        given |= {"worker_parameter": "PROLIFIC_PID", "submission_parameter": "SESSION_ID"}
        given |= {"completion_code": prolific, "return_url": _PROLIFIC_URL}
    try:
        settings = msgspec.convert(given | ({"return_url": return_url} if return_url else {}), StudySettings)
    except msgspec.ValidationError as error:
        raise InputError(f"{str(error).replace('$.', '')}; see docs/studies.md") from None
    dealt = max(math.ceil(participants * settings.dialogues / len(named)), settings.dialogues)  # to each run
    cards = draw_cards(next(iter(named.values())).domain, dealt, seed)
    simulated = {name: _simulate(run, cards) for name, run in named.items()}
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.resolve().parent) as staging:
        new = Path(staging, "study")
        for name, run in named.items():
            save(run, new / "runs" / name)
        (new / SETTINGS).write_bytes(msgspec.yaml.encode(settings))
        (new / DESIGN).write_bytes(msgspec.json.encode(Design(1, secrets.token_hex(32), cards, simulated)))
        new.replace(folder)
    return load_study(folder)


def load_study(folder: str | PathLike[str]) -> Study:
    folder = Path(folder)
    if not (folder / DESIGN).is_file():
        raise InputError(
            f"{folder} is not a study, as it has no {DESIGN}: make one with `rejoinder study create`"
        )
    try:
        settings = msgspec.convert(without_nulls(read_yaml(folder / SETTINGS), StudySettings), StudySettings)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{folder / SETTINGS}: {str(error).replace('$.', '')}; see docs/studies.md"
        ) from None
    try:
        return Study(folder, settings, msgspec.json.decode((folder / DESIGN).read_bytes(), type=Design))
    except msgspec.DecodeError as error:
        raise InputError(
            f"{folder / DESIGN} is damaged or of a newer release ({error}): restore it, or upgrade rejoinder"
        ) from None


def _for_pretending(run: Run) -> Run:
    """Pretend bookings neither sell out nor outlive the rows that later participants' cards ask for."""
    domain, spec = run.domain, run.domain.spec
    if domain.task.stock or any(domain.expires):
        spec = replace(spec, tasks=(replace(domain.task, stock=None, expires=NEVER),))
    spec = replace(spec, language=replace(spec.language, wording=_NO_CONTACT_DETAILS | spec.language.wording))
    return dataclasses.replace(run, domain=Domain(spec, domain.path))


def _check_comparable(runs: dict[str, Run]) -> None:
    def outline(domain: Domain) -> object:
        return domain.searchable, domain.details, {domain.rows.key(row) for row in range(len(domain.rows))}

    (first, one), *_ = runs.items()
    for name, run in runs.items():
        if run.domain.is_composite or run.domain.task.finds or run.domain.task.schedule:
            raise InputError(
                f"a study's cards are for one task that books a row with no schedule, and {name} is not that"
            )
        if run.domain.task.is_live or follows_the_date(run.domain.task):
            raise InputError(
                f"the rows of {name} change by themselves, and the judge needs them as they were; "
                "study runs whose table is a file, with no `today` in `bookable`"
            )
        if outline(run.domain) != outline(one.domain):
            raise InputError(f"{name} and {first} differ in their rows or slots; compare runs of one table")


def _simulate(run: Run, cards: list[Goal]) -> Measurement:
    """The run's own simulated users, who keep to their card as participants are asked to."""
    domain, settings = copy.copy(run.domain), run.manifest.simulator
    domain.goals = cards
    settings = replace(
        settings, refusal=0, traits=replace(settings.traits, fickleness=(0, 0), relaxing=(0, 0))
    )
    return Evaluator(domain, settings).play(run.policy, _SIMULATED_DIALOGUES).measurement()
