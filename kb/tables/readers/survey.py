"""The layout of each sheet in an archive. Only tags are looked at: the values are left to calamine.

A pattern finds the tags, since an XML parser's call for each would take longer than loading the cells.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from io import BufferedReader
from struct import unpack_from
from xml.etree.ElementTree import fromstring

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, coordinate_to_tuple, range_boundaries

from .archive import Archive
from .layout import Layout, TooLarge

_XLSX_TAG = re.compile(
    rb'<(?:\w++:)?+(c|row|col|mergeCell)(?=[\s/>])(?: r="([A-Z]*+)(\d++)")?+([^<]*+)(?:<v>(\d++)<)?+'
)
_ODS_TAG = re.compile(rb"<(/?)table:(?:covered-)?(table(?:-cell|-row|-column)?(?:-group)?)(?=[\s/>])([^<]*)")
_ODS_SPACES = re.compile(rb"""text:c\s*=\s*["'](\d+)""")
_MOST_REPEATS, _REPEATS_A_CELL, _FREE_TAGS, _TAGS_A_BYTE = 1_000_000, 10, 1_100_000, 2
_ROW, _STRING, _COLUMNS, _SHEET, _MERGED, _SHARED_CELL = 0, 19, 60, 156, 176, 7  # records of [MS-XLSB]
_CELLS = {*range(2, 12), 62}


def survey(archive: Archive) -> dict[str, Layout]:
    """By the sheet's name."""
    if "content.xml" in archive.parts:
        return _ods(archive)
    main = archive.links("")["officeDocument"] if "_rels/.rels" in archive.parts else "xl/workbook.xml"
    links = {key: part for key, part in archive.links(main).items() if part.lower() in archive.parts}
    strings = [name for name in archive.parts if "sharedstrings." in name][:1]
    if main.endswith(".bin"):
        sizes = [len(body) for name in strings for kind, body in _records(archive, name) if kind == _STRING]
        sheets = (_texts(body, 8) for kind, body in _records(archive, main) if kind == _SHEET)
        return {name: _xlsb(archive, links[link], sizes) for link, name in sheets if link in links}
    blocks = (block for name in strings for block in archive.blocks(name, b"si"))
    sizes = [len(item) for block in blocks for item in re.split(rb"<(?:\w++:)?+si\b", block)[1:]]
    formats = _formats(archive, links["styles"]) if "styles" in links else {}
    return {
        sheet.attrib["name"]: _xlsx(archive, links[link], sizes, formats)
        for sheet in archive.xml(main).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in links
    }


@lru_cache(maxsize=4096)
def _settings(rest_of_tag: bytes) -> dict[str, str]:
    """Attributes, with "_" for the colon of a prefix. An element with no content has the key "/"."""
    rest = rest_of_tag[: rest_of_tag.rindex(b">")]
    settings = fromstring(b"<a %s/>" % rest.removesuffix(b"/").replace(b":", b"_")).attrib
    return settings | {"/": ""} if rest.endswith(b"/") else settings


def _formats(archive: Archive, name: str) -> dict[int, str]:
    """By the style's number."""
    styles = archive.xml(name)
    own = {int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    numbers = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/*"))
    return {style: own.get(n) or BUILTIN_FORMATS.get(n, "") for style, n in enumerate(numbers)}


def _xlsx(archive: Archive, name: str, sizes: list[int], formats: dict[int, str]) -> Layout:
    layout, styles, longest, row, column = Layout(), set[tuple[int, str]](), max(sizes, default=0), -1, -1
    room = _FREE_TAGS + _TAGS_A_BYTE * archive.parts[name.lower()].compress_size
    for tags in map(_XLSX_TAG.findall, archive.blocks(name, b"row")):
        if (room := room - len(tags)) < 0:
            raise TooLarge(f"packs over {_TAGS_A_BYTE} cells into a byte")
        for tag, letters, digits, rest, value in tags:
            settings = _settings(rest)
            if tag == b"c":
                if letters:
                    own_row, column = int(digits) - 1, column_index_from_string(letters.decode()) - 1
                elif "r" in settings:
                    own_row, column = (place - 1 for place in coordinate_to_tuple(settings["r"]))
                else:
                    own_row, column = row, column + 1
                if "/" not in settings:
                    layout.cells += 1
                    layout.rows.add(own_row)
                    layout.columns.add(column)
                    if (kind := settings.get("t", "n")) == "s":
                        layout.copied += sizes[int(value)] if value else longest
                    elif kind == "n" and "s" in settings:
                        styles.add((column, settings["s"]))
            elif tag == b"row":
                row, column = int(digits or settings.get("r") or row + 2) - 1, -1
                if _is_hidden(settings, "ht"):
                    layout.hidden_rows.append(range(row, row + 1))
            elif tag == b"mergeCell":
                left, top, _, bottom = range_boundaries(settings["ref"].replace("_", ":"))
                if left and top and bottom:
                    layout.merged[top - 1, left - 1] = bottom - 1
            elif _is_hidden(settings, "width"):
                layout.hidden_columns.append(range(int(settings["min"]) - 1, int(settings["max"])))
    for column, style in styles:
        layout.formats[column].add(formats.get(int(style or 0), ""))
    return layout


def _is_hidden(settings: dict[str, str], size: str) -> bool:
    return settings.get("hidden") in ("1", "true") or float(settings.get(size) or 1) == 0


def _ods(archive: Archive) -> dict[str, Layout]:
    layouts, layout, folded = dict[str, Layout](), Layout(), [False]  # whether each open group is folded
    row = column = height = repeats = 0
    for block in archive.blocks("content.xml", b"table:table-row"):
        pieces = _ODS_TAG.split(block)
        for is_end, tag, rest, content in zip(*(pieces[n::4] for n in (1, 2, 3, 4)), strict=True):
            if is_end:
                folded = folded[:-1] if tag.endswith(b"group") else folded
                continue
            settings = {} if tag == b"table-cell" and b"table:number" not in rest else _settings(rest)
            width = max(1, int(settings.get("table_number-columns-repeated", 1)))
            if tag == b"table-cell":
                if b"value" in rest:
                    if (repeats := repeats + width * height - _REPEATS_A_CELL) > _MOST_REPEATS:
                        raise TooLarge(f"repeats cells over {_MOST_REPEATS:,} times")
                    spaces = sum(map(int, _ODS_SPACES.findall(content))) if b"text:c" in content else 0
                    layout.cells += width * height
                    layout.copied += width * height * (len(rest) + len(content) + spaces)
                    layout.rows.update((row, row + height - 1))
                    layout.columns.update(range(column, column + width))
                    if spanned := settings.get("table_number-rows-spanned"):
                        layout.merged[row, column] = row + int(spanned) - 1
                column += width
                continue
            is_hidden = folded[-1] or settings.get("table_visibility", "visible") != "visible"
            if tag == b"table":
                layout = layouts[settings.get("table_name", "")] = Layout()
                row = column = height = 0
            elif tag == b"table-row":
                row, column, height = (
                    row + height,
                    0,
                    max(1, int(settings.get("table_number-rows-repeated", 1))),
                )
                layout.hidden_rows += [range(row, row + height)] * is_hidden
            elif tag == b"table-column":
                layout.hidden_columns += [range(column, column := column + width)] * is_hidden
            elif "/" not in settings:
                folded.append(folded[-1] or settings.get("table_display") == "false")
    return layouts


def _xlsb(archive: Archive, name: str, sizes: list[int]) -> Layout:
    layout, row = Layout(), 0
    for kind, body in _records(archive, name):
        if kind in _CELLS:
            layout.cells += 1
            layout.rows.add(row)
            layout.columns.add(unpack_from("<I", body)[0])
            layout.copied += sizes[unpack_from("<I", body, 8)[0]] if kind == _SHARED_CELL else 0
        elif kind == _ROW:
            row, _, _, flags = unpack_from("<IIHH", body)
            layout.hidden_rows += [range(row, row + 1)] * bool(flags & 0x1000)
        elif kind == _COLUMNS:
            first, last, width, _, flags = unpack_from("<IIIIH", body)
            layout.hidden_columns += [range(first, last + 1)] * bool(flags & 1 or not width)
        elif kind == _MERGED:
            top, bottom, left = unpack_from("<III", body)
            layout.merged[top, left] = bottom
    return layout


def _records(archive: Archive, name: str) -> Iterator[tuple[int, bytes]]:
    """Each starts with its kind and its size, in bytes of seven bits."""

    def number() -> int:
        byte = part.read(1)[0]
        return byte if byte < 128 else byte & 127 | number() << 7

    with BufferedReader(archive.open(name)) as part:  # pyright: ignore[reportArgumentType]
        while part.peek(1):
            kind, size = number(), number()
            if size > 1 << 20:
                raise TooLarge("has a cell of over 1 MB")
            yield kind, part.read(size)


def _texts(body: bytes, start: int) -> tuple[str, str]:
    """Two in a row, each after its length."""
    middle = start + 4 + 2 * unpack_from("<I", body, start)[0]
    return body[start + 4 : middle].decode("utf-16-le"), body[middle + 4 :].decode("utf-16-le")
