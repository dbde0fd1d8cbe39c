"""One policy with one seed, trained and tested. A trial travels as bytes, so any machine can take it."""

import hashlib
import io
import socket
import tempfile
import time
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from ...kb.copying import copy_domain
from ...kb.domain import Domain, load_domain
from ...kb.errors import InputError
from ...simulator.settings import Settings
from ...simulator.users.own_user import user_class
from ..evaluation.evaluator import Evaluator
from ..folder import save
from ..recipe import recipe_for
from ..reports.assessment import Assessment, assess
from ..trainer import Trainer, check_device

FORMAT = 1


class Plan(Struct, frozen=True, kw_only=True):
    """What all the trials of a comparison share."""

    rejoinder_comparison: int = FORMAT
    release: str
    benchmark: str | None
    domain: str  # the SHA-256 of its files
    rows: str | None = None  # the SHA-256 of its rows, if some are in a database
    simulator: Settings
    user: str | None
    noise: tuple[float, ...]
    dialogues: int
    effort: float
    starter: bool


class Result(Struct, frozen=True):
    assessment: Assessment
    cpu_seconds: float  # of training
    worker: str


@dataclass(frozen=True)
class Trial:
    policy: str
    seed: int
    plan: Plan
    domain: bytes  # its folder, zipped
    device: str

    def run(self) -> tuple[Result, bytes]:
        """The result, and the trained run's folder, zipped."""
        check_device(self.device)
        plan, (domain, _) = self.plan, _opened(self.domain, self.plan.rows)
        users = Evaluator(domain, plan.simulator, "train", plan.user and user_class(plan.user), self.seed)
        recipe = recipe_for(self.policy, domain, plan.effort, from_scratch=not plan.starter)
        started = time.process_time()
        run = Trainer(users, plan.effort, self.device).trained(recipe)
        seconds = round(time.process_time() - started, 1)
        assessment = assess(self.policy, run.policy, users, plan.noise, plan.dialogues, run.manifest.curve)
        with tempfile.TemporaryDirectory() as scratch:
            save(run, Path(scratch, "run"))
            return Result(assessment, seconds, socket.gethostname()), zipped(Path(scratch, "run"))


def zipped(folder: Path) -> bytes:
    """The same files give the same bytes."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            archive.writestr(zipfile.ZipInfo(path.relative_to(folder).as_posix()), path.read_bytes())
    return content.getvalue()


def unzip(content: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(folder)


def zipped_domain(domain: Domain) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        copy_domain(domain, Path(scratch))
        return zipped(Path(scratch))


def live_rows(domain: Domain) -> str | None:
    """A digest of rows that the domain's files do not hold, and that each worker therefore reads anew."""
    if not any(task.is_live for task in domain.tasks):
        return None
    digest = hashlib.sha256()
    for row in range(len(domain.rows)):
        digest.update(msgspec.json.encode(domain.rows.values(row)))
    return digest.hexdigest()


@lru_cache(maxsize=1)
def _opened(content: bytes, rows: str | None) -> tuple[Domain, tempfile.TemporaryDirectory[str]]:
    """A worker loads the domain and draws its goals once. The folder lasts as long as this is cached."""
    folder = tempfile.TemporaryDirectory()
    unzip(content, Path(folder.name))
    if live_rows(domain := load_domain(folder.name)) != rows:
        raise InputError("the database's rows have changed since the comparison began: compare on an export")
    return domain, folder
