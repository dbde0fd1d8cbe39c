"""A run: a self-contained folder that holds a domain and its policy. Nothing in it is a pickle or code."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import safetensors.numpy
from msgspec import Struct
from msgspec.structs import replace

from ..agent import Agent, BookingResult, Conversation, Policy
from ..agent.acts import Book
from ..kb.domain import FILE_NAME, Domain, load_domain
from ..kb.errors import InputError, reading
from ..kb.scaffold import file_name
from ..nlu.keywords import Keywords
from ..policies.network import NetworkPolicy, Weights, weight_shapes
from ..policies.rule import THRESHOLDS, RulePolicy
from ..simulator.own_user import UserClass
from ..simulator.settings import Settings
from .evaluation import Examiner
from .measurement import Measurement

FORMAT = 1
MANIFEST = "run.json"
WEIGHTS = "policy.safetensors"


class CurvePoint(Struct, frozen=True):
    """A checkpoint's score on the validation goals, after so many training dialogues."""

    dialogues: int
    success: float
    turns: float
    reward: float


class Manifest(Struct, frozen=True, kw_only=True):
    """What run.json holds."""

    rejoinder_run: int = FORMAT
    policy: str
    seed: int
    effort: float
    user: str | None  # for the record only: loading a run imports nothing
    interrupted: bool
    simulator: Settings
    learner: dict[str, Any]
    rule: dict[str, float]
    curve: list[CurvePoint]
    measurements: dict[str, Measurement]  # on the test goals, by policy
    weights_sha256: str | None = None
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    domain: Domain
    manifest: Manifest
    weights: Weights | None

    @cached_property
    def rule(self) -> Policy:
        """The tuned rule policy, which every run keeps as its yardstick."""
        return RulePolicy(self.manifest.rule)

    @cached_property
    def policy(self) -> Policy:
        return NetworkPolicy(self.weights) if self.weights else self.rule

    @cached_property
    def agent(self) -> Agent:
        return Agent(self.domain, self.policy, Keywords(self.domain))

    def conversation(
        self, saved: Any = None, *, book: Callable[[Book], BookingResult] | None = None
    ) -> Conversation:
        """Open a conversation, or take one up from `Conversation.save()`."""
        return Conversation(self.agent, saved, book=book)

    def examiner(
        self, noise: float | None = None, user: str | UserClass | None = None, seed: int = 0
    ) -> Examiner:
        """Users like those in training, with goals that were held out."""
        return Examiner(self.domain, self.manifest.simulator.with_noise(noise), "test", user, seed)

    def evaluate(
        self,
        dialogues: int = 10_000,
        *,
        noise: float | None = None,
        user: str | UserClass | None = None,
        seed: int = 0,
    ) -> Measurement:
        return self.examiner(noise, user, seed).play(self.policy, dialogues).measurement()


def load(folder: str | PathLike[str]) -> Run:
    """Load a run. Raises InputError if the folder is not one, or is damaged."""
    folder = Path(folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a run, as it has no {MANIFEST}: make one with `rejoinder train`")
    with reading(folder / MANIFEST):
        text = (folder / MANIFEST).read_text("utf-8-sig")
    try:
        version = msgspec.json.decode(text, type=_Version).rejoinder_run
        if version != FORMAT:
            raise InputError(
                f"{folder} has run format {version} and this release reads {FORMAT}: upgrade rejoinder"
            )
        manifest = msgspec.json.decode(text, type=Manifest)
    except msgspec.DecodeError as error:
        raise _damaged(folder, f"{MANIFEST}: {error}") from None
    if missing := [name for name in (FILE_NAME, *manifest.files) if not (folder / name).is_file()]:
        raise _damaged(folder, f"{missing[0]} is missing")
    if set(manifest.rule) != set(THRESHOLDS):
        raise _damaged(folder, f"the rule's thresholds in {MANIFEST} are incomplete")
    return Run(
        load_domain(folder), manifest, None if manifest.policy == "rule" else _weights(folder, manifest)
    )


class _Version(Struct):
    rejoinder_run: int


def _damaged(folder: Path, cause: str) -> InputError:
    return InputError(f"the run {folder} is damaged ({cause}): restore it from a copy, or train again")


def _weights(folder: Path, manifest: Manifest) -> Weights:
    with reading(folder / WEIGHTS):
        stored = (folder / WEIGHTS).read_bytes()
    if hashlib.sha256(stored).hexdigest() != manifest.weights_sha256:
        raise _damaged(folder, f"{WEIGHTS} has changed since it was written")
    weights = safetensors.numpy.load(stored)
    widths = (len(weights.get(name, ())) for name in ("slot_in_bias", "context_in_bias"))
    if {name: array.shape for name, array in weights.items()} != weight_shapes(*widths):
        raise _damaged(folder, f"{WEIGHTS} does not fit the network")
    return weights


def check_destination(folder: Path) -> None:
    """Raise InputError unless a run may be written here: nothing, an empty folder, or another run."""
    if folder.exists() and not (folder.is_dir() and (not any(folder.iterdir()) or _files_of(folder))):
        raise InputError(f"{folder} exists and is not a run: choose another --out, or move it away")
    if folder.resolve() in Path.cwd().parents or folder.resolve() == Path.cwd():
        raise InputError(f"{folder} holds the working folder, so it cannot be replaced: choose another --out")
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder.resolve().parent).close()  # fail now, not after training


def _files_of(folder: Path) -> set[str]:
    """The files that belong to the run in `folder`; none if it is not a run."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes())
        return {MANIFEST, *manifest["files"]} if "rejoinder_run" in manifest else set()
    except (OSError, msgspec.DecodeError, TypeError, KeyError):
        return set()


def save(run: Run, folder: Path) -> Run:
    """Write the run beside `folder`, then swap it in. Files that the owner added to an older run stay."""
    check_destination(folder)
    folder = folder.resolve()
    staging = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    new, old, ours = staging / "new", staging / "old", _files_of(folder)
    kept = [path.name for path in folder.glob("*") if path.name not in ours]
    try:
        manifest = _write(run, new)
        if clash := next((name for name in kept if (new / name).exists()), None):
            raise InputError(f"{folder / clash} is in the new run's way: move it, or choose another --out")
    except BaseException:
        shutil.rmtree(staging)
        raise
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    for name in kept:
        (old / name).rename(folder / name)
    shutil.rmtree(staging)
    return Run(run.domain, manifest, run.weights)


def _write(run: Run, folder: Path) -> Manifest:
    folder.mkdir()
    domain, digest = run.domain, None
    task = domain.task
    for field in ("table", "goals"):
        if source := getattr(task, field):
            task = replace(task, **{field: file_name(field, Path(source))})
            shutil.copyfile(domain.path.parent / source, folder / getattr(task, field))
    (folder / FILE_NAME).write_bytes(msgspec.yaml.encode(replace(domain.spec, tasks=(task,))))
    if run.weights:
        stored = safetensors.numpy.save(run.weights)
        (folder / WEIGHTS).write_bytes(stored)
        digest = hashlib.sha256(stored).hexdigest()
    manifest = replace(
        run.manifest, weights_sha256=digest, files=tuple(sorted(p.name for p in folder.iterdir()))
    )
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    return manifest
