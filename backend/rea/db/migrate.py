"""Brings a database to this program's schema."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Literal

from sqlalchemy import Connection, func, inspect, select, text
from sqlalchemy.exc import OperationalError
lazy from alembic import command
lazy from alembic.config import Config

from rea.config import bundled
from rea.db.database import Database
from rea.errors import Conflict, Unavailable

type Age = Literal["empty", "older", "current", "newer"]

_ADVISORY_LOCK = 0x524541


def revisions() -> list[str]:
    """Oldest first. From the files' names, since loading Alembic would slow every command's start."""
    return sorted(path.name.partition("_")[0] for path in bundled("migrations").glob("versions/[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    has_one = inspect(connection).has_table("alembic_version")
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if has_one else None


def age_of(revision: str | None) -> Age:
    if revision is None:
        return "empty"
    known = revisions()
    return "newer" if revision not in known else "current" if revision == known[-1] else "older"


def schema_age(db: Database) -> Age:
    """It changes nothing."""
    with _explaining(db), db.engine.connect() as connection:
        return age_of(revision_of(connection))


def migrate(db: Database, back_up: Callable[[], object]) -> None:
    """Safe to call from several processes at once. `back_up` runs before an older database is touched."""
    with db.writers_turn():  # Of two that put a new file into WAL mode at once, SQLite refuses one.
        if schema_age(db) == "current":
            return
    with restructuring(db) as connection:
        age = age_of(revision_of(connection))  # Another process may have come first.
        if age == "newer":
            raise Conflict(
                "A newer REA-Engine wrote this database. Upgrade this program, or go back to the backup "
                "that the upgrade left in the data folder's `backups`."
            )
        if age == "older":
            back_up()
        upgrade(connection)


@contextmanager
def restructuring(db: Database) -> Generator[Connection]:
    """One transaction in which tables may change, while no other process changes them."""
    with _explaining(db), db.writers_turn(), db.engine.connect() as connection:
        try:
            if db.is_sqlite:
                # With them on, rebuilding a table deletes its children. Inside a transaction this is ignored.
                connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
            with connection.begin():
                if not db.is_sqlite:
                    connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
                yield connection
        finally:
            connection.invalidate()  # Its foreign keys may be off, so it must not be used again.


def upgrade(connection: Connection, revision: str = "head") -> None:
    command.upgrade(alembic_config(connection), revision)
    if connection.dialect.name == "sqlite" and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise Conflict("Rows would refer to others that are missing, so the database is left unchanged.")


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


@contextmanager
def _explaining(db: Database) -> Generator[None]:
    try:
        yield
    except OperationalError as error:
        raise Unavailable(f"The database at {db.engine.url} cannot be used: {error.orig}") from error
