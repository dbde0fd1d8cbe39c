"""A workbook's zip archive, checked so that a small file cannot unpack to a great one."""

import posixpath
import sys
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from .layout import TooLarge

_FREE_BYTES, _BLOCK_BYTES, _LONGEST_ELEMENT, _MOST_TAGS = 4 << 20, 1 << 18, 4 << 20, 600_000


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        self._zip = ZipFile(file)
        self.parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}
        if "content.xml" in self.parts and any("workbook." in name for name in self.parts):
            raise ValueError("it is of two kinds at once")  # and calamine might load the one not surveyed
        ratio = 300 if "content.xml" in self.parts else 100  # .ods packs tighter: its cells state no places
        unread, free = file.seek(0, 2), _FREE_BYTES
        for part in self._zip.infolist():
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others unpack without bound
                raise ValueError("it is packed in an unusual way")
            part.file_size, room = sys.maxsize, ratio * part.compress_size  # the stated size may be a lie
            unread -= part.compress_size  # and parts may overlap
            with self._zip.open(part) as content:
                while block := content.read(_BLOCK_BYTES):
                    if unread < 0 or (room := room - len(block)) < -free:
                        raise TooLarge(f"unpacks to over {ratio} times its size")
            free += min(0, room)

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(self.parts[name.lower()])

    def blocks(self, name: str, tag: bytes) -> Iterator[bytes]:
        """A part in pieces, each of which ends with an element of this name."""
        rest, end = b"", tag + b">"
        with self.open(name) as part:
            while block := part.read(_BLOCK_BYTES):
                whole, found, rest = (rest + block).rpartition(end)
                yield whole + found
                if len(rest) > _LONGEST_ELEMENT:
                    whole, found, rest = rest.rpartition(b"/>")  # empty elements have no end tag
                    if len(rest) > _BLOCK_BYTES:
                        raise TooLarge(f"has a row or cell of over {_LONGEST_ELEMENT >> 20} MB")
                    yield whole + found
        yield rest

    def xml(self, name: str) -> Element:
        """A part that holds settings, and no cells."""
        with self.open(name) as part:
            xml = part.read(32 << 20)
            if part.read(1) or xml.count(b"<") + xml.count(b"=") // 4 > _MOST_TAGS:
                raise TooLarge(f"has over {_MOST_TAGS:,} styles or names")
        if b"<!DOCTYPE" in xml:  # whose entities could swell
            raise ValueError("it declares a document type")
        return fromstring(xml)

    def links(self, name: str) -> dict[str, str]:
        """The parts that a part refers to, both by the link's id and by its kind."""
        folder, file = posixpath.split(name)
        return {
            key: posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")
            for link in self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
            for key in (link.attrib["Id"], posixpath.basename(link.attrib["Type"]))
        }
