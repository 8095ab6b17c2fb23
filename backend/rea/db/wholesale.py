"""Statements about thousands of rows, with no object made for any of them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any, cast

import msgspec
from sqlalchemy import (
    ARRAY,
    ColumnDefault,
    ColumnElement,
    Connection,
    Dialect,
    SQLColumnExpression,
    Text,
    Uuid,
    text,
)
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session
from sqlalchemy.types import TypeEngine
lazy import psycopg

from rea.db.columns import Base, Json

type Insertion = Callable[[Connection], object]

_encode_lines = msgspec.json.Encoder().encode_lines
_NULL = r"\N"


def among(column: SQLColumnExpression[int], keys: Collection[int]) -> ColumnElement[bool]:
    """`IN`, with the range too: until it has analysed new rows, PostgreSQL would read the whole table."""
    return column.in_(keys) & column.between(min(keys, default=0), max(keys, default=0))


def analyse(session: Session, *tables: type[Base]) -> None:
    """PostgreSQL plans by what it last saw of a table, and may take a minute to look again by itself."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(text("SET LOCAL default_statistics_target = 10"))  # A sample of 3,000 rows.
        session.execute(text(f"ANALYZE (SKIP_LOCKED) {', '.join(table.__tablename__ for table in tables)}"))


def insertion(
    dialect: Dialect,
    mapped: type[Base],
    names: Sequence[str],
    rows: Sequence[tuple[object, ...]],
    shared: Mapping[str, object] = frozendict(),
) -> Insertion:
    """Converts a column at a time, and what all rows share, defaults too, only once."""
    if not rows:
        return lambda _connection: None
    table = mapped.__table__
    defaults = {
        column.name: default.arg(None) if callable(default.arg) else default.arg
        for column in table.c
        if isinstance(default := getattr(column, "default", None), ColumnDefault) and column.name not in names
    }
    same = {**defaults, **shared}
    convert = _for_sqlite if dialect.name == "sqlite" else _for_copy
    own = [convert(table.c[n].type, v, dialect) for n, v in zip(names, zip(*rows, strict=True), strict=True)]
    rest = [convert(table.c[name].type, [value], dialect)[0] for name, value in same.items()]
    whole = zip(*own, *map(repeat, rest), strict=False)
    into = f"{table.description} ({', '.join(map(dialect.identifier_preparer.quote, [*names, *same]))})"
    if dialect.name == "sqlite":
        statement, values = (
            f"INSERT INTO {into} VALUES ({', '.join('?' * (len(names) + len(same)))})",
            [*whole],
        )
        return lambda connection: connection.exec_driver_sql(statement, values)
    return partial(_copy, f"COPY {into} FROM STDIN", "\n".join(map("\t".join, whole)).encode())


def _for_sqlite(kind: TypeEngine[Any], values: Sequence[Any], dialect: Dialect) -> Sequence[Any]:
    if isinstance(kind, Json):
        return [None if line == "null" else line for line in _as_json(values).split("\n")]
    if isinstance(kind, Uuid):  # Given as objects or as text.
        return [value and str(value).replace("-", "") for value in values]
    convert = kind.dialect_impl(dialect).bind_processor(dialect)
    return [*map(convert, values)] if convert else values


def _for_copy(kind: TypeEngine[Any], values: Sequence[Any], dialect: Dialect) -> Sequence[str]:
    """In COPY's text form. The driver would take several times as long, a value at a time."""
    if isinstance(kind, Text):
        return [_NULL if value is None else _escaped(value) for value in values]
    lines = _as_json(values)
    if isinstance(kind, Json):
        lines = lines.replace("\\", "\\\\")
    elif isinstance(kind.dialect_impl(dialect), ARRAY):  # Of numbers.
        lines = lines.replace("[", "{").replace("]", "}")
    else:  # PostgreSQL reads numbers, truth values, times, UUIDs and our enumerations as JSON spells them.
        lines = lines.replace('"', "")
    return (
        [_NULL if line == "null" else line for line in lines.split("\n")]
        if "null" in lines
        else lines.split("\n")
    )


def _as_json(values: Sequence[object]) -> str:
    """A line for each."""
    return _encode_lines(values)[:-1].decode()


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace("\t", r"\t").replace("\n", r"\n").replace("\r", r"\r")


def _copy(statement: str, lines: bytes, connection: Connection) -> None:
    driver = cast(psycopg.Connection, connection.connection.driver_connection)
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            copy.write(lines)
    except psycopg.Error as error:  # Callers know a lost database by SQLAlchemy's errors.
        raise DBAPIError.instance(statement, None, error, psycopg.Error) from error
