"""Looking a row up again where its table is kept, to see whether it is still as it was offered."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from ..booking.bookable import is_bookable
from ..domain import Domain
from ..errors import InputError
from ..spec.schema import Slot, Task
from ..tables.columns import Column, Table
from ..tables.rows import stock_counts
from ..tables.settling import settled
from ..tables.table import database_of, read_source

_JOINTS = re.compile("[;|] ")


def row_now(domain: Domain, row: int) -> dict[str, int] | None:
    """None if the row is gone, changed or no longer bookable. Otherwise its stock by its key, if it has one.

    With a key column, the cells that users never see may have changed. Raises InputError.
    """
    task, cells = domain.spec.tasks[domain.rows.task_of(row)], domain.cells(row)
    fixed = {
        name: cells[name] for name in ([task.key, *task.shown] if task.key else cells) if name != task.stock
    }
    for table in _candidates(task, fixed, domain.path.parent):
        if not len(table := _alike(settled(table, task, domain.spec.timezone), task, fixed)):
            continue
        if not len(table := table.only(is_bookable(table, task, domain.spec.today()))):
            return None
        if not task.stock:
            return {}
        if task.stock not in table.columns:
            raise InputError(f"the table has lost its stock column {task.stock!r}; put it back")
        counts = stock_counts(table.columns[task.stock], task).clip(0)
        return {domain.rows.key(row): int(counts.min() if task.key else counts.sum())}
    return None


def _candidates(task: Task, cells: Mapping[str, str], folder: Path) -> Iterator[Table]:
    """Ever wider sets of rows, of which the last holds the row if the table does."""
    # A database does not know the columns made from its JSON, nor how arrays and times are spelt here.
    plain = [
        n
        for n in cells
        if cells[n] and "." not in n and task.slots.get(n, Slot()).type not in ("list", "date")
    ]
    if not (task.is_live and plain):
        yield read_source(task, folder)
        return
    name, database = (
        next((n for n in (task.key, task.name_column) if n in plain), plain[0]),
        database_of(task, folder),
    )
    yield database.read_where(name, cells[name], exactly=True)
    yield database.read_where(name, cells[name], exactly=False)


def _alike(table: Table, task: Task, cells: Mapping[str, str]) -> Table:
    for name, text in sorted(cells.items(), key=lambda cell: cell[0] not in (task.key, task.name_column)):
        column = table.columns.get(name) or Column([""], np.zeros(len(table), np.int32))
        table = table.only(_holds(column, text, task.slots.get(name, Slot())))
    return table


def _holds(column: Column, text: str, slot: Slot) -> np.ndarray:
    if not text:
        return column.blanks(slot)[column.codes]
    if column.separator:  # which mark joins an array depends on the other rows
        plain = _JOINTS.sub(", ", text)
        return np.array([_JOINTS.sub(", ", cell) == plain for cell in column.spellings])[column.codes]
    return column.holds(text)
