"""Copying a domain into a folder, with every file that it names."""

import shutil
from pathlib import Path

import msgspec
from msgspec.structs import replace

from .domain import FILE_NAME, Domain
from .faq import document_files, paths_of
from .spec.schema import QuestionsSpec, as_setting
from .tables.table import from_anywhere


def copy_domain(domain: Domain, folder: Path) -> None:
    tasks = []
    for number, task in enumerate(domain.spec.tasks, 1):
        task = from_anywhere(task, domain.path.parent)
        for field in ("goals",) if task.is_live else ("table", "goals"):
            if source := getattr(task, field):
                stem = f"{field}-{number}" if domain.is_composite else field
                task = replace(task, **{field: file_name(stem, Path(source))})
                shutil.copyfile(domain.path.parent / source, folder / getattr(task, field))
        # Written down, because a table whose last day has passed no longer shows that its rows expire.
        tasks.append(replace(task, expires=as_setting(domain.expires[number - 1]) or task.expires))
    sources = domain.spec.language.data
    language = replace(
        domain.spec.language, data=tuple(f"nlu-{place}.yml" for place in range(1, len(sources) + 1))
    )
    for source, name in zip(sources, language.data, strict=True):
        shutil.copyfile(domain.path.parent / source, folder / name)
    questions, writings = writings_to_copy(domain)
    (folder / FILE_NAME).write_bytes(
        msgspec.yaml.encode(replace(domain.spec, tasks=tuple(tasks), language=language, questions=questions))
    )
    for name, source in writings.items():
        copy_file(source, folder / name)


def placed_writings(
    spec: QuestionsSpec, faq: Path | None, documents: Path | None
) -> tuple[QuestionsSpec, dict[str, Path]]:
    """The settings for copies of an FAQ and of documents, and each copy's original by its name."""
    files = {}
    if faq:
        files[name := file_name("faq", faq)] = faq
        spec = replace(spec, faq=name)
    if documents:
        files |= {f"documents/{p.relative_to(documents).as_posix()}": p for p in document_files(documents)}
        spec = replace(spec, documents="documents")
    return spec, files


def writings_to_copy(domain: Domain) -> tuple[QuestionsSpec, dict[str, Path]]:
    return placed_writings(domain.spec.questions, *paths_of(domain))


def copy_file(source: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, place)


def file_name(stem: str, source: Path) -> str:
    """A plain name for a copy of `source`, with the ending that tells its format."""
    return stem + "".join(source.suffixes[-2 if source.suffix.lower() == ".gz" else -1 :]).lower()
