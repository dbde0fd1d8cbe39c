"""What the owner has written for side questions: FAQ entries, and documents cut into passages."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .domain import Domain
from .errors import InputError, brief, suggest
from .tables.table import read_table, read_text
from .tables.values import words

MAX_ENTRIES = 100_000
MAX_DOCUMENT_BYTES = 10_000_000  # in all
_MARKDOWN, _PLAIN = (".md", ".markdown"), (".txt",)
_PASSAGE_WORDS, _SENTENCE_WORDS = 110, 100
_WRAPPED = 50  # characters
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|No|vs))(?<!\b(?:Mrs|e\.g|i\.e))[.!?][\"')\]\u201d]*\s+(?=[^a-z])"
)


class Entry(NamedTuple):
    question: str
    answer: str
    about: str = ""  # a row's name, or "" for all rows


class Passage(NamedTuple):
    sentences: tuple[str, ...]
    source: str  # the file, within the folder
    heading: str = ""
    about: str = ""


@dataclass(frozen=True)
class Writings:
    entries: list[Entry]
    passages: list[Passage]
    notes: list[str]  # for the owner


class Scopes:
    """Which entries or passages are general, and which are about each row."""

    def __init__(self, items: Sequence[Entry] | Sequence[Passage]) -> None:
        self._places = defaultdict(list)
        for place, item in enumerate(items):
            self._places[item.about and name_key(item.about)].append(place)
        self._general = np.array(self._places.pop("", []), int)
        self.is_of_a_row = np.array([bool(item.about) for item in items], bool)

    def of(self, rows: Sequence[str]) -> NDArray[np.intp]:
        own = [place for key in dict.fromkeys(map(name_key, rows)) for place in self._places.get(key, ())]
        return np.concatenate([np.array(own, int), self._general])


def name_key(name: str) -> str:
    """Names with one key differ only in case, spaces, punctuation or a leading "the"."""
    return "".join(words(re.sub(r"(?i)^\s*the\s+", "", name).replace("&", " and ")))


def paths_of(domain: Domain) -> tuple[Path | None, Path | None]:
    """The FAQ, and the folder of documents."""
    spec, folder = domain.spec.questions, domain.path.parent
    return folder / spec.faq if spec.faq else None, folder / spec.documents if spec.documents else None


def writings_of(domain: Domain) -> Writings:
    names = [name for task in domain.tasks for name in domain.rows.columns[task.name_column].spellings]
    return read_writings(*paths_of(domain), names)


def read_writings(faq: Path | None, documents: Path | None, names: Collection[str]) -> Writings:
    """`names` are the rows'. Raises InputError."""
    keys = set(map(name_key, names)) - {""} if faq or documents else set()
    entries = _entries(faq) if faq else []
    passages = (
        [p for path in document_files(documents) for p in _passages(path, documents, keys)]
        if documents
        else []
    )
    if documents and not passages:
        raise InputError(f"the documents in {documents} hold no text: write some, or leave them out")
    strays = [entry.about for entry in entries if entry.about and name_key(entry.about) not in keys]
    notes = [
        f"{len(strays):,} FAQ entries are about no row of the table, such as {brief(stray)}, and will not be "
        f"used; {suggest(stray, filter(None, names))}"
        for stray in strays[:1]
    ]
    return Writings([e for e in entries if not e.about or name_key(e.about) in keys], passages, notes)


def document_files(folder: Path) -> list[Path]:
    """Hidden files and other formats are passed over. Raises InputError."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder: give the one that holds your .md or .txt files")
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _MARKDOWN + _PLAIN
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    ]
    if not files:
        raise InputError(f"{folder} holds no .md or .txt file: save your documents as Markdown or text")
    if sum(path.stat().st_size for path in files) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{folder} holds over {MAX_DOCUMENT_BYTES:,} bytes of text, the limit: give a part")
    return files


def _entries(path: Path) -> list[Entry]:
    table = read_table(path)
    columns = {"".join(words(name)).removesuffix("s"): column for name, column in table.columns.items()}
    if missing := next((name for name in ("question", "answer") if name not in columns), None):
        has = ", ".join(map(brief, list(table.columns)[:8]))
        raise InputError(
            f"{path} has no column {missing!r}, only {has}: name them question, answer and about"
        )
    if len(table) > MAX_ENTRIES:
        raise InputError(f"{path} has more than {MAX_ENTRIES:,} entries, which is the limit: give a part")
    given = [columns[name] for name in Entry._fields if name in columns]
    rows = zip(*([column.spellings[code] for code in column.codes.tolist()] for column in given), strict=True)
    entries = [Entry(*row) for row in dict.fromkeys(rows) if any(row)]
    if half := next((entry for entry in entries if not (entry.question and entry.answer)), None):
        lacking, has = "answer" if half.question else "question", brief(next(filter(None, half)))
        raise InputError(f"{path}: the entry {has} has no {lacking}; write one, or remove the entry")
    return entries


def _passages(path: Path, folder: Path, keys: Collection[str]) -> Iterator[Passage]:
    """A passage is about a row if its file, a folder above that or a heading above it has the row's name."""
    text, place = read_text(path), path.relative_to(folder)
    blocks = _markdown_blocks(text) if path.suffix.lower() in _MARKDOWN else _plain_blocks(text)
    for headings, block in blocks:
        titles = [*place.parent.parts, place.stem.replace("_", " "), *headings]
        about = next((title for title in reversed(titles) if name_key(title) in keys), "")
        sentences = list(_sentences(block))
        sizes = [len(sentence.split()) for sentence in sentences]
        share, start = sum(sizes) / (1 + sum(sizes) // _PASSAGE_WORDS), 0  # so that none is left a stub
        for stop in range(1, len(sentences) + 1):
            if stop == len(sentences) or sum(sizes[start:stop]) + sizes[stop] / 2 > share:
                yield Passage(tuple(sentences[start:stop]), place.as_posix(), titles[-1], about)
                start = stop


def _plain_blocks(text: str) -> Iterator[tuple[list[str], str]]:
    """Paragraphs. A short line was ended on purpose, unless the next goes on in lower case."""
    for paragraph in re.split(r"\n\s*\n", text):
        lines = paragraph.splitlines()
        yield (
            [],
            "".join(
                line
                + (" " if below[:1].islower() or (len(line) > _WRAPPED and below[:1].isalnum()) else "\n")
                for line, below in zip(lines, [*lines[1:], ""], strict=False)
            ),
        )


def _markdown_blocks(text: str) -> Iterator[tuple[list[str], str]]:
    """Each paragraph, list or table as lines without markup, with the headings that it stands under."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    def plain(node: SyntaxTreeNode) -> str:
        inside = "".join(map(plain, node.children))
        match node.type:
            case "text" | "code_inline" | "fence" | "code_block":
                return node.content
            case "softbreak" | "hardbreak":
                return " " if node.type == "softbreak" else "\n"
            case "html_block":
                return re.sub(r"(?s)<!--.*?(-->|$)|<[^<>]*>", "", node.content)
            case "link" if "://" in str(address := node.attrs["href"]) and address != inside:
                return f"{inside} ({address})"
            case "table":
                head, *rows = (
                    [plain(cell) for cell in row.children] for row in node.walk() if row.type == "tr"
                )
                cells = (zip(head, row, strict=False) for row in rows)
                return "\n".join("; ".join(": ".join(filter(None, c)) for c in row if c[1]) for row in cells)
        return "" if node.type == "image" else inside + "\n" * (node.type == "paragraph")

    headings: dict[str, str] = {}
    text = re.sub(r"(?s)\A---\n\w+:.*?\n---\n", "", text)  # front matter
    for node in SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children:
        if node.type == "heading":
            headings = {tag: title for tag, title in headings.items() if tag < node.tag} | {
                node.tag: plain(node)
            }
        else:
            yield list(headings.values()), plain(node)


def _sentences(block: str) -> Iterator[str]:
    for line in block.splitlines():
        ends = [found.end() for found in _SENTENCE_END.finditer(line)]
        for start, stop in zip([0, *ends], [*ends, len(line)], strict=True):
            parts = line[start:stop].split()
            for first in range(0, len(parts), _SENTENCE_WORDS):
                if any(map(str.isalnum, sentence := " ".join(parts[first : first + _SENTENCE_WORDS]))):
                    yield sentence
