"""What the owner's commands share: the database, and listing or exporting its records."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import exc

from ..kb.errors import InputError
from ..store.database import DEFAULT_ADDRESS, cause, open_database
from ..store.export import export
from ..store.reports import Record, Tabulation
from .output import columns, show

_NEWEST = 50


def database(options: Namespace) -> AbstractContextManager[sa.Engine]:
    return guarded(open_database(options.database or DEFAULT_ADDRESS, create=False))


@contextmanager
def guarded(engine: sa.Engine) -> Iterator[sa.Engine]:
    try:
        yield engine
    except exc.DBAPIError as error:
        raise InputError(f"the database failed ({cause(error)}); try again") from None
    finally:
        engine.dispose()


def save(
    engine: sa.Engine,
    report: Callable[[sa.Connection], Iterable[Record]],
    path: Path,
    as_table: Tabulation = iter,
) -> None:
    with engine.connect() as connection:
        show(f"Wrote {export(report(connection), path, as_table)} records to {path}.")


def list_newest(
    engine: sa.Engine, report: Callable[[sa.Connection], Iterable[Record]], fields: Sequence[str]
) -> None:
    with engine.connect() as connection:
        records = list(islice(report(connection), _NEWEST + 1))
    rows = [[one_line(record[name]) for name in fields] for record in records[:_NEWEST]]
    show(columns([[name.replace("_", " ") for name in fields], *rows]) if rows else "There are none.")
    if len(records) > _NEWEST:
        show(f"These are the newest {_NEWEST}. --export writes them all.")


def one_line(value: Any) -> str:
    """A user's line break must not pass for another record."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M} UTC"
    return " ".join(("" if value is None else str(value)).split())
