"""The tables as a migration left them, which need not be as this program's code has them."""

from typing import Any

from sqlalchemy import CHAR, Connection, DateTime, MetaData, NullPool, Table, Uuid, create_engine, event

from rea.db import migrate
from rea.db.columns import Moment


def tables(connection: Connection, revision: str) -> list[Table]:
    """Of a database that is at this revision. Each comes after those that it refers to."""
    metadata = MetaData()
    event.listen(metadata, "column_reflect", _restore_type)
    metadata.reflect(connection, only=_names(revision, "table"))
    return metadata.sorted_tables


def rewind(connection: Connection, revision: str) -> None:
    """Replaces this program's tables, and all that they hold, with the empty ones of an earlier revision."""
    kinds, cascade = (
        (("table", "virtual"), "") if connection.dialect.name == "sqlite" else (("table",), "CASCADE")
    )
    for name in ["alembic_version", *_names("head", *kinds)]:
        connection.exec_driver_sql(f'DROP TABLE IF EXISTS "{name}" {cascade}')
    migrate.upgrade(connection, revision)


def _names(revision: str, *kinds: str) -> list[str]:
    """From a database that is made for the purpose: a real one may hold other programs' tables too."""
    with create_engine("sqlite://", poolclass=NullPool).begin() as blank:
        migrate.upgrade(blank, revision)
        found = [row.name for row in blank.exec_driver_sql("PRAGMA table_list") if row.type in kinds]
    return [name for name in found if not name.startswith(("sqlite_", "alembic_"))]


def _restore_type(_inspector: object, _table: Table, column: dict[str, Any]) -> None:
    """SQLite knows neither zones nor UUIDs."""
    if isinstance(column["type"], DateTime):
        column["type"] = Moment()
    elif isinstance(column["type"], CHAR):
        column["type"] = Uuid()
