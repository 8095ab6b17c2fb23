"""Statements about thousands of rows, with no object made for any of them."""

from collections.abc import Collection, Mapping, Sequence
from itertools import repeat
from typing import cast

from sqlalchemy import ColumnDefault, ColumnElement, SQLColumnExpression
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session
lazy import psycopg

from rea.db.columns import Base


def among(column: SQLColumnExpression[int], keys: Collection[int]) -> ColumnElement[bool]:
    """`IN`, with the range too: until it has analysed new rows, PostgreSQL would read the whole table."""
    return column.in_(keys) & column.between(min(keys, default=0), max(keys, default=0))


def insert_rows(
    session: Session,
    mapped: type[Base],
    names: Sequence[str],
    rows: Sequence[tuple[object, ...]],
    shared: Mapping[str, object] = frozendict(),
) -> None:
    """Converts what all rows share, defaults too, only once. SQLAlchemy would do it for every row."""
    if not rows:
        return
    table, connection = mapped.__table__, session.connection()
    dialect = connection.dialect

    def stored(name: str, values: Sequence[object]) -> Sequence[object]:
        convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        return [*map(convert, values)] if convert else values

    defaults = {
        column.name: default.arg(None) if callable(default.arg) else default.arg
        for column in table.c
        if isinstance(default := getattr(column, "default", None), ColumnDefault) and column.name not in names
    }
    own = {name: stored(name, values) for name, values in zip(names, zip(*rows, strict=True), strict=True)}
    same = {name: repeat(*stored(name, [value])) for name, value in {**defaults, **shared}.items()}
    into = f"{table.description} ({', '.join(map(dialect.identifier_preparer.quote, [*own, *same]))})"
    whole = zip(*own.values(), *same.values(), strict=False)
    if dialect.name == "sqlite":
        marks = ", ".join("?" * (len(own) + len(same)))
        connection.exec_driver_sql(f"INSERT INTO {into} VALUES ({marks})", [*whole])
        return
    driver = cast(psycopg.Connection, connection.connection.driver_connection)
    statement = f"COPY {into} FROM STDIN"
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            for row in whole:
                copy.write_row(row)
    except psycopg.Error as error:  # Callers know a lost database by SQLAlchemy's errors.
        raise DBAPIError.instance(statement, None, error, psycopg.Error) from error
