"""Reading a table from a file or a database. A reader with a heavy library is imported when it is needed."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..errors import InputError, NothingToBook
from ..spec.schema import Source, Task
from .columns import Column as Column
from .columns import Table, check_size
from .pieces import uncollected
from .readers.delimited import read_delimited
from .readers.objects import from_objects, read_lines, read_objects
from .readers.text import read_text as read_text
from .settling import settled
from .zones import check_clocks

if TYPE_CHECKING:
    from .readers.sql import Database

_DELIMITED, _LINES = (".csv", ".tsv", ".txt"), (".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ENDINGS = (*_DELIMITED, ".json", *_LINES, *_WORKBOOKS, ".parquet", ".gz")


@uncollected()
def read_source(source: Source, folder: Path) -> Table:
    """Paths are taken from `folder`."""
    if source.sql and not source.is_live:
        raise InputError(f"{source.table} is no database's URL, so it takes no SQL: leave that out")
    if source.is_live:
        database = database_of(source, folder)
        if not len(table := database.read()):
            raise NothingToBook(f"{database.name} gives no rows: check the SQL, or add some")
        return _checked(table, database.name)
    return read_table(folder / source.table, source.encoding, source.sheet)


def read_task(task: Task, folder: Path, timezone: str) -> Table:
    """As `read_source`, for a task that was written down, and so must hold no password."""
    if task.is_live:
        from .readers.addresses import check_no_secret

        check_no_secret(task.table)
    check_clocks(table := read_source(task, folder), task, timezone)
    return settled(table, task, timezone)


def from_anywhere(task: Task, folder: Path) -> Task:
    """The task with a database's address that holds outside `folder` too."""
    if not task.is_live:
        return task
    from .readers.addresses import portable

    return replace(task, table=portable(task.table, folder)[0])


def database_of(source: Source, folder: Path) -> "Database":
    from .readers.sql import Database

    return Database(source.table, source.sql, folder)


def read_table(path: Path, encoding: str | None = None, sheet: str | None = None) -> Table:
    """Read a file by its ending. Raises InputError unless it has rows and two columns."""
    ending, text_ending = path.suffix.lower(), Path(path.name.lower().removesuffix(".gz")).suffix
    if sheet is not None and ending not in _WORKBOOKS:
        raise InputError(f"{path} is no workbook, so it has no sheet {sheet!r}: leave that out")
    if text_ending in _DELIMITED:
        table = read_delimited(path, encoding)
    elif text_ending == ".json":
        table = from_objects(read_objects(path, encoding), path)
    elif text_ending in _LINES:
        table = from_objects(read_lines(path, encoding), path)
    elif ending in _WORKBOOKS:
        from .readers.sheets import read_sheet

        table = read_sheet(path, sheet)
    elif ending == ".parquet":
        from .readers.parquet import read_parquet

        table = read_parquet(path)
    else:
        raise InputError(
            f"{path} is not named as a table: give a .csv, .tsv, .xlsx, .json, .jsonl or .parquet file"
        )
    return _checked(table, path)


def _checked(table: Table, where: object) -> Table:
    check_size(len(table), where)
    if not any(column.codes.any() for column in table.columns.values()):
        raise InputError(f"{where} has no rows: add at least one below the column names")
    if len(table.columns) < 2:
        raise InputError(
            f"{where} has only one column: add a second, so that there is something to search by"
        )
    return table
