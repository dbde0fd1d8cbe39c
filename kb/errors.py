"""The one error that means "the input is at fault", and help with wording it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """A file, setting or act cannot be used. The message is one line: the cause, then the remedy."""


class NothingToBook(InputError):
    """A table is sound, but has no row that may be booked just now."""


def brief(value: object) -> str:
    """Quote a user's value on one short line."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def suggest(wrong: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or else the choices."""
    names = {name.casefold(): name for name in known}
    if close := get_close_matches(wrong[:100].casefold(), names, n=1):
        return f"did you mean {names[close[0]]!r}?"
    shown = [repr(name) for name in names.values()]
    return "use one of " + ", ".join(shown[:12]) + (", ..." if len(shown) > 12 else "")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to open or decode `path` into an InputError."""
    try:
        yield
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text: save it again with UTF-8 as its encoding") from None
    except FileNotFoundError:
        raise InputError(f"{path} does not exist: check the path") from None
    except (OSError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read ({cause}): check the path and the file") from None
