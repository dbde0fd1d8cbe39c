"""What a task's settings and its table's own do to each other, once the table is read."""

import re
from dataclasses import replace

import numpy as np
from msgspec import structs

from ..errors import InputError
from ..spec.schema import Slot, Task
from .columns import Column, Table
from .zones import in_timezone


def settled(table: Table, task: Task, timezone: str) -> Table:
    """The cells as users are to see them."""
    columns = {
        name: _settled(column, task.slots[name], timezone) if name in task.slots else column
        for name, column in table.columns.items()
    }
    if task.stock and task.stock.isdecimal():  # `stock: 1` is a column of ones
        columns.setdefault(task.stock, Column(["", task.stock], np.ones(len(table), np.int32)))
    return replace(
        table, columns=columns, hidden_rows=table.hidden_rows and settled(table.hidden_rows, task, timezone)
    )


def _settled(column: Column, slot: Slot, timezone: str) -> Column:
    if slot.type == "date":
        return in_timezone(column, slot, timezone)
    if slot.type == "number" and slot.decimal == "," and (texts := column.texts) is not None:
        # What the file holds as a number was spelt with a point, whatever its text cells have.
        return column.respelt(
            t if t in texts else re.sub(r"(?<=\d)\.(?=\d)", ",", t) for t in column.spellings
        )
    return column


def without_hidden(task: Task, table: Table) -> Task:
    """A column that the workbook hides is hidden, whatever domain.yaml says. Raises InputError."""
    if task.name_column in table.hidden:
        raise InputError(
            f"{task.table} hides the column {task.name_column!r}, which names the rows; "
            "unhide it, or choose another `name_column`"
        )
    hidden = {
        name: structs.replace(slot, use="hidden") for name, slot in task.slots.items() if name in table.hidden
    }
    task = structs.replace(task, slots=task.slots | hidden)
    if hidden and not any(slot.use == "search" for slot in task.slots.values()):
        raise InputError(f"{task.table} hides every column that can be searched; unhide one")
    return task
