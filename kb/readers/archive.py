"""A workbook's zip archive and the XML in it, read so that a small file cannot take much memory."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from .cells import TooLarge

_REMEDY = "copy the table into a new workbook, or save it as CSV"
_FREE_BYTES = 4 << 20  # that may be unpacked at any ratio
_BLOCK_BYTES, _LONGEST_ELEMENT = 1 << 18, 4 << 20
_SETTINGS_BYTES, _MOST_TAGS = 32 << 20, 600_000


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        self._unread, self._free = file.seek(0, 2), _FREE_BYTES
        self._zip = ZipFile(file)
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def open(self, name: str, ratio: int = 100) -> IO[bytes]:
        """A part that is at most `ratio` times its packed size. Tables in XML pack to about a tenth."""
        part = self._part(name)
        self._unread -= part.compress_size  # parts may overlap, or be named many times
        self._free -= max(0, part.file_size - ratio * part.compress_size)
        if min(self._unread, self._free) < 0:
            raise TooLarge(f"unpacks to over {ratio} times its size, the limit: {_REMEDY}")
        return self._zip.open(part)

    def opening(self, name: str) -> bytes:
        with self._zip.open(self._part(name)) as part:
            return part.read(1000)

    def blocks(self, name: str, starts: Sequence[bytes], ratio: int = 100) -> Iterator[bytes]:
        """A part in pieces, which are cut only before one of the `starts`."""
        rest = b""
        with self.open(name, ratio) as part:
            while block := part.read(_BLOCK_BYTES):
                rest += block
                cut = max(0, *map(rest.rfind, starts))
                whole, rest = rest[:cut], rest[cut:]
                if len(rest) > _LONGEST_ELEMENT:
                    raise TooLarge(
                        f"has a row or cell of over {_LONGEST_ELEMENT >> 20} MB, the limit: {_REMEDY}"
                    )
                if whole:
                    yield whole
        yield rest

    def whole(self, name: str) -> bytes:
        """A part that holds settings, and no cells."""
        with self.open(name) as part:
            content = part.read(_SETTINGS_BYTES)
            if part.read(1):
                raise TooLarge(
                    f"has over {_SETTINGS_BYTES >> 20} MB of styles or names, the limit: {_REMEDY}"
                )
        return content

    def links(self, name: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that a part refers to, by the link's id."""
        folder, file = posixpath.split(name)
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in named(
                parsed(self.whole(posixpath.join(folder, "_rels", f"{file}.rels"))), "Relationship"
            )
        }

    def _part(self, name: str) -> ZipInfo:
        part = self._parts[name.lower()]
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks the others without bound
            raise ValueError("it is packed in an unusual way")
        return part


def parsed(xml: bytes) -> Element:
    """Namespaces are not resolved, so a piece of a document will do, and so will Strict Open XML."""
    if xml.count(b"<") + xml.count(b"=") // 4 > _MOST_TAGS:
        raise TooLarge(f"has over {_MOST_TAGS:,} tags in one place, the limit: {_REMEDY}")
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, _refuse_doctype
    parser.Parse(xml, True)
    return builder.close()


def attributes(rest_of_tag: bytes) -> dict[str, str]:
    return parsed(b"<a %s/>" % rest_of_tag.removesuffix(b"/")).attrib


def named(root: Element, name: str) -> list[Element]:
    """The elements of this name, with any prefix."""
    return [element for element in root.iter() if element.tag.rpartition(":")[2] == name]


def _refuse_doctype(*_: object) -> None:
    raise ValueError("it declares a document type")  # whose entities could swell
