"""A table, view or query of a live database, which is only ever read."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import exc

from ...errors import InputError, suggest
from ..columns import MAX_ROWS, Table, check_names, check_size
from .addresses import parsed, resolved, shown
from .objects import from_objects

PATIENCE_SECONDS = 5
_QUERY = re.compile(r"\s*(\(|--|/\*|(select|with)\b(?!$))", re.IGNORECASE)


class Database:
    """`sql` is a table's name or a query. It may be left out if there is one table. Raises InputError."""

    def __init__(self, address: str, sql: str | None, folder: Path) -> None:
        self._url, self._sql = parsed(address, folder), sql
        self.name = shown(self._url)

    def read(self) -> Table:
        with self._connected() as connection:
            sql = self._sql or self._only_table(connection)
            rows = self._rows(connection, sql)
            first = sa.select(sa.literal_column("1").label("one")).select_from(rows).limit(MAX_ROWS + 1)
            check_size(
                connection.scalar(sa.select(sa.func.count()).select_from(first.subquery())) or 0, self.name
            )
            keys = [] if _QUERY.match(sql) else self._primary_key(connection, sql)
            table = self._table(connection, _all_of(rows))
        return replace(table, part=sql, key=keys[0] if len(keys) == 1 else None)

    def read_where(self, name: str, text: str, *, exactly: bool) -> Table:
        """The rows whose cell equals `text`, which an index can find, or else those where it holds `text`."""
        cell = sa.column(name)
        # With no type of its own, the text is read as the column's type.
        equal = cell == sa.bindparam("text", text, type_=_Untyped())
        condition = equal if exactly else sa.cast(cell, sa.Text).contains(text, autoescape=True)
        with self._connected() as connection:
            if connection.dialect.name == "postgresql":
                connection.exec_driver_sql(f"SET LOCAL statement_timeout = {1000 * PATIENCE_SECONDS}")
            return self._table(connection, _all_of(self._rows(connection, self._sql)).where(condition))

    def fingerprint(self) -> object:
        """Changes when any cell does. Far cheaper than reading the table."""
        with self._connected() as connection:
            rows = self._rows(connection, self._sql)
            if connection.dialect.name == "postgresql":  # no row need leave the server
                total = sa.literal_column("sum(hashtextextended(rejoinder_rows::text, 0))")
                return connection.scalar(sa.select(total).select_from(rows))
            return sum(zlib.crc32(repr(row).encode()) for row in _streamed(connection, _all_of(rows))[1])

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        """Its transaction is never committed."""
        if self._url.get_backend_name() == "sqlite" and not Path(self.name).is_file():
            raise InputError(f"{self.name} does not exist: check the path")  # connecting would create it
        try:
            with _engine(resolved(self._url)).connect() as connection:
                yield connection
        except (ImportError, exc.NoSuchModuleError) as error:
            remedy = "install it; for PostgreSQL that is rejoinder's `postgres` extra"
            raise InputError(f"{self.name} needs a driver ({error}): {remedy}") from None
        except (exc.SQLAlchemyError, RecursionError) as error:  # the driver decodes JSON columns
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise InputError(f"cannot read {self.name} ({cause}): check the address and the SQL") from None

    def _table(self, connection: sa.Connection, query: sa.Select[Any]) -> Table:
        names, rows = _streamed(connection, query)
        check_names(names, f"the query of {self.name}")
        return from_objects(map(dict, map(zip, repeat(names), rows)), self.name)

    def _rows(self, connection: sa.Connection, sql: str | None) -> sa.FromClause:
        sql = sql or self._only_table(connection)
        if _QUERY.match(sql):
            query = sql.strip().rstrip(";").replace(":", r"\:") + "\n"  # it may end in a comment
            return sa.text(query).columns().subquery("rejoinder_rows")
        schema, name = _name_parts(sql)
        if not sa.inspect(connection).has_table(name, schema):
            remedy = suggest(sql, _tables(connection))
            raise InputError(f"{self.name} has no table {sql!r}, and that is no SELECT query; {remedy}")
        return sa.table(name, schema=schema).alias("rejoinder_rows")

    def _only_table(self, connection: sa.Connection) -> str:
        if len(names := _tables(connection)) != 1:
            choice = f"; {suggest('', names)}" if names else ""
            raise InputError(
                f"{self.name} has {len(names)} tables: give a name or a query with --sql{choice}"
            )
        return names[0]

    def _primary_key(self, connection: sa.Connection, sql: str) -> list[str]:
        schema, name = _name_parts(sql)
        return sa.inspect(connection).get_pk_constraint(name, schema)["constrained_columns"]


class _Untyped(sa.types.UserDefinedType[str]):
    cache_ok = True


@lru_cache(maxsize=8)
def _engine(url: sa.URL) -> sa.Engine:
    """It holds no connection between reads, so a restarted or replaced database is simply found again."""
    options: dict[str, Any] = {"poolclass": sa.NullPool, "hide_parameters": True}
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "postgresql":
        options["execution_options"] = {"postgresql_readonly": True}
        options["connect_args"] = {
            "connect_timeout": PATIENCE_SECONDS,
            "tcp_user_timeout": 2000 * PATIENCE_SECONDS,
        }
    return sa.create_engine(url, **options)


def _all_of(rows: sa.FromClause) -> sa.Select[Any]:
    return sa.select(sa.text("*")).select_from(rows)


def _streamed(connection: sa.Connection, query: sa.Select[Any]) -> tuple[list[str], Iterator[Any]]:
    result = connection.execute(query.execution_options(yield_per=2000))
    return list(result.keys()), chain.from_iterable(result.partitions())


def _tables(connection: sa.Connection) -> list[str]:
    inspector = sa.inspect(connection)
    return inspector.get_table_names() + inspector.get_view_names()


def _name_parts(sql: str) -> tuple[str | None, str]:
    schema, _, name = sql.strip().rpartition(".")
    return schema or None, name
