"""Opening a text file, gzipped or not."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ...errors import InputError, brief, reading

_FREE_BYTES, _RATIO = 16 << 20, 100  # tables pack to about a tenth
_SETTING = "with --encoding (`encoding` in domain.yaml), such as cp1252 or utf-16"


@contextmanager
def opened(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """`encoding` is the owner's setting, for files that have one. Others are UTF-8."""
    try:
        is_utf8 = codecs.lookup(encoding or "utf-8").name == "utf-8"
        "".encode(encoding or "utf-8")  # some codecs are not for text
    except (LookupError, ValueError):
        raise InputError(f"there is no encoding {brief(encoding)}: name the file's {_SETTING}") from None
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with reading(path):
        try:
            if opener is gzip.open:
                _check_unpacked_size(path)
            with opener(path, "rt", encoding="utf-8-sig" if is_utf8 else encoding) as file:
                yield file
        except zlib.error as error:
            raise OSError(error) from None
        except UnicodeError:
            if not encoding:
                raise
            raise InputError(
                f"{path} is not {encoding.upper()} text: save it again as UTF-8, "
                f"or name its encoding {_SETTING}"
            ) from None


def _check_unpacked_size(path: Path) -> None:
    with gzip.open(path) as file:
        file.seek(_FREE_BYTES + _RATIO * path.stat().st_size)  # unpacks that far, and keeps nothing
        if file.read(1):
            raise InputError(f"{path} unpacks to over {_RATIO} times its size, the limit: give it unpacked")


def blocks(file: IO[str]) -> Iterator[str]:
    while block := file.read(1 << 20):
        if "\0" in block:
            raise UnicodeError("no text holds NUL")
        yield block


def read_text(path: Path, encoding: str | None = None) -> str:
    with opened(path, encoding) as file:
        return "".join(blocks(file))


def empty(path: Path) -> InputError:
    return InputError(f"{path} is empty: give a table with a header and at least one row")
