"""Any table's rows as lines of JSON, the same from either database. It knows no table by name."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import ARRAY, JSON, Column, Connection, Table, bindparam, func, select, text

from rea.db.columns import Moment

_AT_ONCE = 2000


def dump(connection: Connection, table: Table) -> Iterator[bytes]:
    """A line for each row: a list of its values."""
    adapter = _adapter(table.c)
    for rows in connection.execute(select(table).execution_options(yield_per=_AT_ONCE)).partitions():
        yield from (adapter.dump_json(tuple(row)) + b"\n" for row in rows)


def load(connection: Connection, table: Table, names: Sequence[str], lines: Iterable[bytes]) -> int:
    """Gives the number of rows. References within the table are set last, since they may point ahead."""
    adapter, count = _adapter(table.c[name] for name in names), 0
    inner = [key for key in table.foreign_keys if key.column.table is table]
    postponed: dict[object, list[dict[str, object]]] = {key: [] for key in inner}
    for some in batched(lines, _AT_ONCE, strict=False):
        rows = [dict(zip(names, adapter.validate_json(line), strict=True)) for line in some]
        for row in rows:
            for key in inner:
                if row[key.parent.name] is not None:
                    postponed[key].append({"_row": row[key.column.name], "_to": row[key.parent.name]})
                    row[key.parent.name] = None
        connection.execute(table.insert(), rows)
        count += len(rows)
    for key in inner:
        if postponed[key]:
            link = (
                table.update().where(key.column == bindparam("_row")).values({key.parent: bindparam("_to")})
            )
            connection.execute(link, postponed[key])
    return count


def last_id(connection: Connection, table: Table) -> int:
    if (column := table.autoincrement_column) is None:
        return 0
    if connection.dialect.name == "sqlite":
        handed_out = text("SELECT seq FROM sqlite_sequence WHERE name = :name").bindparams(name=table.name)
    else:
        handed_out = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, :id))").bindparams(
            name=table.name, id=column.name
        )
    return max(connection.scalar(handed_out) or 0, connection.scalar(select(func.max(column))) or 0)


def set_last_id(connection: Connection, table: Table, last: int) -> None:
    if (column := table.autoincrement_column) is None or last == 0:
        return
    if connection.dialect.name == "sqlite":
        values = {"name": table.name, "last": last}
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, column.name), last)))


def _adapter(columns: Iterable[Column[Any]]) -> TypeAdapter[tuple[Any, ...]]:
    def kind(column: Column[Any]) -> Any:
        stored = column.type.impl_instance if isinstance(column.type, Moment) else column.type
        return Any if isinstance(stored, JSON | ARRAY) else stored.python_type | None

    config = ConfigDict(ser_json_inf_nan="constants", ser_json_bytes="base64", val_json_bytes="base64")
    return TypeAdapter(tuple[*map(kind, columns)], config=config)  # type: ignore[arg-type, misc]
