"""Excel's binary .xlsb: the parts of an .xlsx, each as a row of records. [MS-XLSB] gives their numbers."""

from collections.abc import Iterator
from functools import partial
from struct import unpack, unpack_from
from typing import Any

from .archive import Archive
from .cells import REMEMBERED, TOO_LONG, Cells, Sheet, TooLarge, Values
from .xlsx import number_formats

_ROW, _SHORT_NUMBER, _SHARED, _STRING_ITEM, _FORMAT, _STYLE, _COLUMNS = 0, 2, 7, 19, 44, 47, 60
_TRUTHS, _NUMBERS, _TEXTS, _RICH_TEXT = (4, 10), (5, 9), (6, 8), 62  # the second of each is a formula's
_CELLS = {_SHORT_NUMBER, _SHARED, *_TRUTHS, *_NUMBERS, *_TEXTS, _RICH_TEXT}
_BOOK, _SHEET, _MERGED, _CELL_STYLES = 153, 156, 176, 617
_BLOCK_BYTES = 1 << 20


def sheets(archive: Archive, name: str) -> list[Sheet]:
    """`name` is that of the workbook's main part."""
    book = [(kind, body) for kind, body in _records(archive, name) if kind in (_BOOK, _SHEET)]
    links = archive.links(name)
    parts = {kind: part for kind, part in links.values() if part in archive}
    items = _records(archive, parts["sharedStrings"]) if "sharedStrings" in parts else ()
    strings = [_text(body, 1) for kind, body in items if kind == _STRING_ITEM]
    formats = _formats(archive, parts["styles"]) if "styles" in parts else []
    is_1904 = any(body[0] & 1 for kind, body in book if kind == _BOOK)
    read = partial(_read, archive, strings, dict(enumerate(formats)), is_1904)
    return [
        Sheet(_text(body, 12 + 2 * len(link)), not body[0], partial(read, links[link][1]))
        for kind, body in book
        if kind == _SHEET and links.get(link := _text(body, 8), ("", ""))[0] == "worksheet"
    ]


def _records(archive: Archive, name: str) -> Iterator[tuple[int, bytes]]:
    """Each starts with its kind and its size, in bytes of seven bits."""
    with archive.open(name) as part:
        data, at = b"", 0
        while True:
            if len(data) - at < _BLOCK_BYTES and (more := part.read(_BLOCK_BYTES)):
                data, at = data[at:] + more, 0
            if at >= len(data):
                return
            if (kind := data[at]) > 127:
                kind = kind & 127 | data[(at := at + 1)] << 7
            size, shift = data[(at := at + 1)] & 127, 7
            while data[at] > 127 and shift < 28:
                size, shift = size | (data[(at := at + 1)] & 127) << shift, shift + 7
            if size > _BLOCK_BYTES - 6:
                raise TooLarge(TOO_LONG)
            yield kind, data[at + 1 : (at := at + 1 + size)]


def _text(body: bytes, start: int) -> str:
    return body[start + 4 : start + 4 + 2 * unpack_from("<I", body, start)[0]].decode("utf-16-le", "replace")


def _formats(archive: Archive, name: str) -> list[str]:
    own, numbers = dict[int, str](), list[int]()
    for kind, body in _records(archive, name):
        if kind == _FORMAT:
            own[unpack_from("<H", body)[0]] = _text(body, 2)
        elif kind == _CELL_STYLES:  # those before are named styles
            numbers.clear()
        elif kind == _STYLE:
            numbers += unpack_from("<H", body, 2)
    return number_formats(own, numbers)


def _read(archive: Archive, strings: list[str], formats: dict[int, str], is_1904: bool, name: str) -> Cells:
    cells, known, row = Cells(Values(is_1904)), dict[tuple[int, bytes], tuple[int, int]](), 0
    for record in _records(archive, name):
        kind, body = record
        if kind in _CELLS:
            if record not in known:
                if len(known) > REMEMBERED:
                    known.clear()
                column, style = unpack_from("<iH", body)
                known[record] = column, cells.values.code(_value(kind, body, strings), formats.get(style, ""))
            cells.put(row, *known[record])
        elif kind == _ROW:
            row, _, _, flags = unpack_from("<iIHH", body)
            if flags & 0x1000:
                cells.hidden_rows.append(row)
        elif kind == _COLUMNS:
            first, last, width, _, flags = unpack_from("<IIIIH", body)
            cells.hidden_columns += [range(first, last + 1)] * bool(flags & 1 or not width)
        elif kind == _MERGED:
            cells.merged.append(unpack_from("<iii", body))
    return cells


def _value(kind: int, body: bytes, strings: list[str]) -> Any:
    if kind == _SHARED:
        return strings[unpack_from("<I", body, 8)[0]]
    if kind == _SHORT_NUMBER:  # 30 bits of an integer or of a float, perhaps in hundredths
        (bits,) = unpack_from("<i", body, 8)
        number = bits >> 2 if bits & 2 else unpack("<d", bytes([0, 0, 0, 0, body[8] & 252, *body[9:12]]))[0]
        return number / (100 if bits & 1 else 1)
    if kind in _NUMBERS:
        return unpack_from("<d", body, 8)[0]
    return bool(body[8]) if kind in _TRUTHS else _text(body, 8 + (kind == _RICH_TEXT))
