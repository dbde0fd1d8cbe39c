"""Excel's .xlsx and .xlsm.

Calamine sets memory aside for every gap and tells of nothing hidden, and openpyxl takes ten times as long.
So a sheet is cut at its tags here, and only cells that are more than plain go through the XML parser.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain, count, filterfalse, islice, zip_longest
from operator import itemgetter
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_ISO8601
from openpyxl.utils.escape import unescape

from ..pieces import in_groups
from .archive import Archive, attributes, named, parsed
from .cells import REMEMBERED, Cells, Sheet, TooLarge, Values

_MOST_ROWS = 1_048_576
_TRUE = ("1", "true")
_ROW = re.compile(rb'<row(?: r="(\d+)"|(?=[\s/>]))([^<>]*)>')
# The column; and of a cell that is just digits or plain text, as most are, its attributes and its value.
_CELL = re.compile(
    rb'<c(?: r="([A-Z]++)\d++"|(?=[\s/>]))'
    rb'(?:((?: s="\d++")?+(?: t="(?:s|n|inlineStr)")?+)>(?:<f\b[^<>]*+>(?:[^<]*+</f>)?+)?+'
    rb"(?:<v>(?=-?\d++\.?\d*+<)|<is><t>)([^<&_\r]++)(?:</v>|</t></is>)</c>)?+"
)
_PLAIN_STRING = re.compile(r"<si><t>([^<&_\r]++)</t></si>")
_REFERENCE = re.compile(rb"""[^<>]*?\sr\s*=\s*["']([A-Za-z]+)""")
_SETTING = re.compile(rb"<(col|mergeCell)\s([^<>]*)>")
_ROOT_PREFIX = re.compile(rb"<(\w+:)(?:worksheet|sst)\b")


def sheets(archive: Archive, name: str) -> list[Sheet]:
    """`name` is that of the workbook's main part."""
    book, links = parsed(archive.whole(name)), archive.links(name)
    parts = {kind: part for kind, part in links.values() if part in archive}
    strings = list(_strings(archive, parts["sharedStrings"])) if "sharedStrings" in parts else []
    formats = _formats(parsed(archive.whole(parts["styles"]))) if "styles" in parts else []
    is_1904 = any(each.get("date1904") in _TRUE for each in named(book, "workbookPr"))
    read = _Reader(archive, strings, formats, is_1904).read
    return [
        Sheet(sheet.attrib["name"], sheet.get("state", "visible") == "visible", partial(read, links[link][1]))
        for sheet in named(book, "sheet")
        for key, link in sheet.items()
        if key.endswith(":id") and links.get(link, ("", ""))[0] == "worksheet"
    ]


def number_formats(own: dict[int, str], numbers: Sequence[int]) -> list[str]:
    """Each style's format, or "" for the general one."""
    patterns = BUILTIN_FORMATS | own
    return ["" if (pattern := patterns.get(number, "")) == "General" else pattern for number in numbers]


def _formats(styles: Element) -> list[str]:
    own = [each for group in named(styles, "numFmts")[:1] for each in group]
    return number_formats(
        {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in own},
        [int(style.get("numFmtId", 0)) for group in named(styles, "cellXfs")[:1] for style in group],
    )


def _blocks(archive: Archive, name: str, *tags: bytes) -> Iterator[bytes]:
    """Whole elements with these tags, without the prefix that some programs give to every tag."""
    prefix = found[1] if (found := _ROOT_PREFIX.search(archive.opening(name))) else b""
    for block in archive.blocks(name, [b"<" + prefix + tag for tag in tags]):
        yield block.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</") if prefix else block


def _strings(archive: Archive, name: str) -> Iterator[str]:
    for block in _blocks(archive, name, b"si"):
        if (start := block.find(b"<si")) < 0:
            continue
        parts = _PLAIN_STRING.split(block[start:].partition(b"</sst")[0].decode())
        others = iter(parsed("".join(["<a>", *parts[::2], "</a>"]).encode()).findall("si"))
        for before, plain in zip_longest(parts[::2], parts[1::2]):
            if before:
                yield from map(_text, islice(others, before.count("<si")))
            if plain:
                yield plain


def _text(item: Element) -> str:
    """Plain, or in runs of several fonts."""
    text = item.findtext("t") or ""
    if len(item) > 1 or not text:
        text += "".join(run.findtext("t") or "" for run in item.findall("r"))
    return unescape(text) if "_x" in text else text


class _Reader:
    """Of a workbook's sheets, which share their values."""

    def __init__(self, archive: Archive, strings: list[str], formats: list[str], is_1904: bool) -> None:
        self._archive, self._formats = archive, dict(enumerate(formats))
        self._values, self._known = Values(is_1904), dict[bytes, int]()
        self._strings = self._values.text_codes(strings)

    def read(self, name: str) -> Cells:
        cells, row, seen = Cells(self._values), -1, 0
        for block in _blocks(self._archive, name, b"row", b"mergeCell"):
            rows, _, tail = block.partition(b"</sheetData")
            head, *pieces = _ROW.split(rows)
            _take_settings(head + tail, cells)
            numbers, lengths, parts = list[int](), list[int](), list[bytes]()
            for number, rest, content in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
                stated, is_hidden = _row_settings(rest)
                numbers.append(row := int(number or stated or row + 2) - 1)
                if is_hidden:
                    cells.hidden_rows.append(row)
                parts += (own := _CELL.split(content)[1:])
                lengths.append(len(own) // 4)
            if (seen := seen + len(numbers)) > _MOST_ROWS:
                raise TooLarge(f"has more than {_MOST_ROWS:,} rows, which no sheet can: save it as CSV")
            if parts:
                letters, kinds, plain, written = (parts[n::4] for n in range(4))
                columns, codes = _columns(written, letters, lengths), self._codes(kinds, plain, written)
                cells.extend(np.repeat(numbers, lengths), columns, codes)
        return cells

    def _codes(self, kinds: list[bytes], plain: list[bytes], written: list[bytes]) -> NDArray[np.intc]:
        codes, seen = np.zeros(len(kinds), np.intc), defaultdict(count().__next__)
        order, edges = in_groups(np.fromiter(_picked(seen, kinds), np.intc, len(kinds)), len(seen))
        for kind, own in zip(seen, np.split(order, edges[1:-1]), strict=True):
            if kind is None:
                codes[own] = self._parsed_codes(_picked(written, own.tolist()))
                continue
            settings, values = _settings(kind), _picked(plain, own.tolist())
            if settings.get("t") == "inlineStr":
                texts = defaultdict(count().__next__)
                places = np.fromiter(_picked(texts, values), np.intp, len(own))
                codes[own] = self._values.text_codes(list(map(bytes.decode, texts)))[places]
            elif settings.get("t") == "s":
                codes[own] = self._strings[np.fromstring(b" ".join(values), np.intp, sep=" ")]
            else:
                numbers = np.fromiter(map(float, values), float, len(own))
                codes[own] = self._values.number_codes(numbers, self._format(settings))
        return codes

    def _parsed_codes(self, written: Sequence[bytes]) -> list[int]:
        if len(known := self._known) > REMEMBERED:
            known.clear()
        new = list(filterfalse(known.__contains__, dict.fromkeys(written)))
        elements = parsed(b"<c".join([b"<a>", *new]).replace(b"</row>", b"") + b"</a>").findall("c")
        known.update(zip(new, map(self._code, elements), strict=True))
        return list(map(known.__getitem__, written))

    def _code(self, cell: Element) -> int:
        code, kind = self._values.code, cell.get("t", "n")
        if kind == "inlineStr" and (item := cell.find("is")) is not None:
            return code(_text(item))
        if not (text := cell.findtext("v")) or kind == "e":
            return 0
        match kind:
            case "s":
                return int(self._strings[int(text)])
            case "n":
                with suppress(ValueError):  # some programs leave out the type of text
                    return code(float(text), self._format(cell.attrib))
            case "b":
                return code(text in _TRUE)
            case "d" if not re.search(r":\d\d(\.\d+)?[Z+-]", text):  # one with a zone stays text, to keep it
                return code(from_ISO8601(text))
        return code(unescape(text))

    def _format(self, settings: dict[str, str]) -> str:
        return self._formats.get(int(settings.get("s") or 0), "")


def _picked(source: Any, keys: Sequence[Any]) -> Sequence[Any]:
    return itemgetter(*keys)(source) if len(keys) > 1 else [source[key] for key in keys]


@cache
def _column(letters: bytes) -> int:
    return column_index_from_string(letters.decode()) - 1


def _columns(written: list[bytes], letters: list[bytes], lengths: list[int]) -> NDArray[np.intc]:
    if not all(letters):
        return np.fromiter(_unstated_columns(written, letters, lengths), np.intc)
    if letters == (first := letters[: lengths[0]]) * len(lengths):
        return np.tile(np.fromiter(map(_column, first), np.intc), len(lengths))
    return np.fromiter(map(_column, letters), np.intc)


def _unstated_columns(written: list[bytes], letters: list[bytes], lengths: list[int]) -> Iterator[int]:
    """A cell may give its place further on in its tag, or else follows the one before it."""
    column = -1
    for cell, given, place in zip(written, letters, chain.from_iterable(map(range, lengths)), strict=True):
        given = given or ((found := _REFERENCE.match(cell)) and found[1])
        column = _column(given) if given else column + 1 if place else 0
        yield column


_settings = lru_cache(maxsize=256)(attributes)


@lru_cache(maxsize=64)
def _row_settings(rest_of_tag: bytes) -> tuple[str | None, bool]:
    settings = attributes(rest_of_tag)
    return settings.get("r"), _is_hidden(settings, "ht")


def _is_hidden(settings: dict[str, str], size: str) -> bool:
    return settings.get("hidden") in _TRUE or float(settings.get(size) or 1) == 0


def _take_settings(xml: bytes, cells: Cells) -> None:
    tags = (b"<%s %s/>" % (tag, rest.removesuffix(b"/")) for tag, rest in _SETTING.findall(xml))
    for each in parsed(b"<a>%s</a>" % b"".join(tags)):
        if each.tag == "mergeCell":
            left, top, _, bottom = range_boundaries(each.attrib["ref"])
            if left and top and bottom:
                cells.merged.append((top - 1, bottom - 1, left - 1))
        elif _is_hidden(each.attrib, "width"):
            cells.hidden_columns.append(range(int(each.attrib["min"]) - 1, int(each.attrib["max"])))
