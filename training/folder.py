"""A run as a self-contained folder. Nothing in it is a pickle or code."""

import hashlib
import shutil
import tempfile
from os import PathLike
from pathlib import Path

import msgspec
import safetensors.numpy
from msgspec import Struct
from msgspec.structs import replace

from ..kb.copying import copy_domain, writings_to_copy
from ..kb.domain import FILE_NAME, Domain, load_domain
from ..kb.errors import InputError, reading
from ..nlu.models.model import Arrays, Model
from ..policies.rule import THRESHOLDS
from .learners import RULE
from .run import FORMAT, Manifest, Run

MANIFEST = "run.json"
WEIGHTS = "policy.safetensors"
LANGUAGE = "language.safetensors"
REPORT = "report.html"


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
    needed = (name for name in (FILE_NAME, *manifest.files) if name != REPORT)
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise _damaged(folder, f"{missing[0]} is missing")
    if manifest.rule and set(manifest.rule) != set(THRESHOLDS):
        raise _damaged(folder, f"the rule's thresholds in {MANIFEST} are incomplete")
    weights = None if manifest.policy == RULE else _arrays(folder, WEIGHTS, manifest)
    language = Model.from_flat(_arrays(folder, LANGUAGE, manifest)) if LANGUAGE in manifest.files else None
    run = Run(load_domain(folder), manifest, weights, language)
    try:
        _ = run.policy
    except InputError:
        raise
    except (ValueError, KeyError) as error:
        raise InputError(
            f"the policy in {folder} does not fit its domain ({error}): undo your edits to {FILE_NAME}, "
            "or make them in a copy of the domain and train that with --from"
        ) from None
    return run


class _Version(Struct):
    rejoinder_run: int


def _damaged(folder: Path, cause: str) -> InputError:
    return InputError(
        f"the run {folder} is damaged ({cause}): restore it from a copy, or train into a new folder"
    )


def _arrays(folder: Path, name: str, manifest: Manifest) -> Arrays:
    with reading(folder / name):
        content = (folder / name).read_bytes()
    if hashlib.sha256(content).hexdigest() != manifest.files.get(name):
        raise _damaged(folder, f"{name} has changed since it was written")
    return safetensors.numpy.load(content)


def check_destination(folder: Path, domain: Domain) -> None:
    """Raise InputError unless a run may be written here: nothing, an empty folder, or another run."""
    if folder.exists() and not (folder.is_dir() and (not any(folder.iterdir()) or _files_of(folder))):
        raise InputError(f"{folder} exists and is not a run: choose another --out, or move it away")
    if folder.resolve() in Path.cwd().parents or folder.resolve() == Path.cwd():
        raise InputError(f"{folder} holds the working folder, so it cannot be replaced: choose another --out")
    names = (
        domain.path.name,
        domain.task.goals,
        *(task.table for task in domain.tasks if not task.is_live),
        *domain.spec.language.data,
    )
    sources = [domain.path.parent / name for name in names if name]
    sources += writings_to_copy(domain)[1].values()
    for name, written in _files_of(folder).items():
        is_editable = name not in (MANIFEST, WEIGHTS, LANGUAGE) and (folder / name).is_file()
        if is_editable and (now := _digest(folder / name)) != written and now not in map(_digest, sources):
            raise InputError(
                f"{folder / name} has edits that would be lost: make them in the domain too, "
                f"train {folder} itself, or choose another --out"
            )
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder.resolve().parent).close()  # fail now, not after training


def _digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _contents(folder: Path) -> list[str]:
    """What a folder holds, with its documents one by one."""
    paths = [*folder.glob("*"), *folder.glob("documents/**/*")]
    names = (path.relative_to(folder).as_posix() for path in paths)
    return sorted(n for n in names if n.split("/")[0] != "documents" or not (folder / n).is_dir())


def _files_of(folder: Path) -> dict[str, str]:
    """The files that belong to the run in `folder`, with their digests; none if it is not a run."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes())
        return {MANIFEST: "", **manifest["files"]} if "rejoinder_run" in manifest else {}
    except (OSError, msgspec.DecodeError, TypeError, KeyError):
        return {}


def save(run: Run, folder: Path, report: str = "") -> Run:
    """Write the run beside `folder`, then swap it in. Files that the owner added to an older run stay."""
    check_destination(folder, run.domain)
    folder = folder.resolve()
    staging = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    new, old, ours = staging / "new", staging / "old", _files_of(folder)
    kept = [name for name in _contents(folder) if name not in ours]
    try:
        manifest = _write(run, new, report)
        if clash := next((name for name in kept if (new / name).exists()), None):
            raise InputError(f"{folder / clash} is in the new run's way: move it, or choose another --out")
    except BaseException:
        shutil.rmtree(staging)
        raise
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    for name in kept:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (old / name).rename(folder / name)
    shutil.rmtree(staging)
    return Run(run.domain, manifest, run.weights, run.language)


def _write(run: Run, folder: Path, report: str) -> Manifest:
    folder.mkdir()
    copy_domain(run.domain, folder)
    if report:
        (folder / REPORT).write_bytes(report.encode())
    if run.language:
        (folder / LANGUAGE).write_bytes(safetensors.numpy.save(run.language.flat()))
    if run.weights is not None:
        (folder / WEIGHTS).write_bytes(safetensors.numpy.save(run.weights))
    manifest = replace(run.manifest, files={name: _digest(folder / name) for name in _contents(folder)})
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    return manifest
