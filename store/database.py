"""Opening a SQLite or PostgreSQL database, and bringing its tables up to date."""

import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy import event, exc

from ..kb.errors import InputError

DEFAULT_ADDRESS = "sqlite:///rejoinder.db"
REVISION = "0004"  # the latest in migrations/
PATIENCE_SECONDS = 5
_OLDEST_SQLITE = (3, 35)  # the first with RETURNING
_FORMS = "write it as sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME"


def open_database(address: str, *, create: bool = True) -> sa.Engine:
    """Connect and migrate. Raises InputError, whose message never holds the password."""
    url = _url(address)
    if url.get_backend_name() == "sqlite" and not create and not Path(url.database or "").is_file():
        raise InputError(f"there is no database {url.database}; give the server's own with --database")
    if url.get_backend_name() == "sqlite" and sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise InputError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and 3.35 or later is needed; "
            "use a newer Python, or PostgreSQL"
        )
    try:
        engine = _engine(url)
        if not _is_up_to_date(engine):
            _migrate(engine)
    except (ImportError, exc.NoSuchModuleError) as error:
        raise InputError(f"{url} needs a driver ({error}); install rejoinder's `postgres` extra") from None
    except exc.DBAPIError as error:
        raise InputError(f"cannot use {url} ({cause(error)}); check --database") from None
    return engine


def cause(error: Exception) -> str:
    """The first line of the driver's own complaint. The rest may quote users' text."""
    return str(getattr(error, "orig", error)).partition("\n")[0] or type(error).__name__


@contextmanager
def writing(engine: sa.Engine) -> Iterator[sa.Connection]:
    """A transaction that may write."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":  # a reader that turns writer would fail at once, not wait
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def lock(connection: sa.Connection, name: str) -> None:
    """Keep other holders of `name` out until the transaction ends. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(zlib.crc32(f"rejoinder {name}".encode()))))


def limit_statements(engine: sa.Engine) -> None:
    """For a server, whose few connections must never be stuck, nor hold a lock while it is."""
    if engine.dialect.name == "postgresql":
        _time_out(engine, "statement_timeout", PATIENCE_SECONDS)
        _time_out(engine, "idle_in_transaction_session_timeout", 2 * PATIENCE_SECONDS)
        engine.dispose()  # the connections that it has were made without them


def wipe(engine: sa.Engine) -> bool:
    """Overwrite what has been deleted. Returns False if a reader keeps SQLite from doing so."""
    if engine.dialect.name != "sqlite":
        return True
    deadline = time.monotonic() + PATIENCE_SECONDS
    with engine.connect() as connection:
        connection.detach()  # so that the pool never lends out its short timeout
        connection.exec_driver_sql("PRAGMA busy_timeout=100")  # while it waits, no one else can write
        while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.2)
    return True


def _time_out(engine: sa.Engine, setting: str, seconds: int) -> None:
    @event.listens_for(engine, "connect")
    def _(connection: Any, _: Any) -> None:
        connection.cursor().execute(f"SET {setting} = '{seconds}s'")
        connection.commit()


def _url(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (exc.ArgumentError, ValueError):
        raise InputError(f"the database's address is not a URL; {_FORMS}") from None
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() not in ("sqlite", "postgresql") or url.database in (None, "", ":memory:"):
        raise InputError(f"{url} is neither a SQLite file nor a PostgreSQL database; {_FORMS}")
    return url


def _engine(url: sa.URL) -> sa.Engine:
    is_sqlite = url.get_backend_name() == "sqlite"
    engine = sa.create_engine(
        url,
        connect_args={"timeout": PATIENCE_SECONDS, "isolation_level": None}
        if is_sqlite
        else {"connect_timeout": PATIENCE_SECONDS, "tcp_user_timeout": 2000 * PATIENCE_SECONDS},
        # Whatever the database's default, a count made after waiting for a lock must see the other's commit.
        isolation_level=None if is_sqlite else "READ COMMITTED",
        pool_pre_ping=not is_sqlite,
        hide_parameters=True,
        json_serializer=lambda value: msgspec.json.encode(value).decode(),
        json_deserializer=msgspec.json.decode,
    )
    if is_sqlite:
        event.listen(engine, "connect", _set_pragmas)
    else:
        _time_out(engine, "lock_timeout", PATIENCE_SECONDS)
    return engine


def _set_pragmas(connection: Any, _: Any) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _is_up_to_date(engine: sa.Engine) -> bool:
    """Asking Alembic would take longer than most commands do."""
    with engine.connect() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return False
        return connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == REVISION


def _migrate(engine: sa.Engine) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:  # or rebuilding a table would delete the rows that refer to it
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
    try:
        with writing(engine) as connection:  # the pool's only connection, so the same one
            if engine.dialect.name == "postgresql":  # another process may be migrating large tables
                connection.exec_driver_sql("SET LOCAL lock_timeout = '10min'")
            lock(connection, "migrations")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", f"{__package__}:migrations")
            command.upgrade(config, REVISION)
    except CommandError:
        raise InputError(
            f"{engine.url} belongs to a newer release or to another program; upgrade, or use a new one"
        ) from None
    finally:
        engine.dispose()
