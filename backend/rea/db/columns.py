"""The declarative base, and column types that behave alike on both databases."""

from datetime import UTC, datetime
from enum import Enum as PythonEnum
from typing import Any, TypeForm

from pydantic import TypeAdapter
from sqlalchemy import DateTime, Dialect, Double, Enum, MetaData, Text, TypeDecorator, bindparam, text
from sqlalchemy.orm import DeclarativeBase


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """UTC both ways: SQLite drops an offset unconverted, and PostgreSQL answers in its own zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value and value.tzinfo is None:
            raise ValueError("A stored time needs a zone.")
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


NOW = bindparam("now", type_=Moment, callable_=now)  # For a statement that is built once: whenever it runs.


class Json(TypeDecorator[Any]):
    """A typed value, stored as JSON text. Replace it to change it: changes in place go unseen."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: TypeForm[Any]) -> None:
        super().__init__()
        self.shape = shape
        self._adapter: TypeAdapter[Any] = TypeAdapter(shape)

    def process_bind_param(self, value: object, dialect: Dialect) -> str | None:
        return None if value is None else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> object:
        return None if value is None else self._adapter.validate_json(value)


class Base(DeclarativeBase):
    # SQLite's table rebuilds drop constraints that have no name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    type_annotation_map = frozendict(
        {
            str: Text,
            float: Double,
            datetime: Moment,
            PythonEnum: Enum(
                PythonEnum, native_enum=False, length=20, values_callable=lambda kind: [m.value for m in kind]
            ),
        }
    )


def assign(row: Base, **values: object) -> None:
    """Sets only what differs: a flush looks into every row that was so much as touched."""
    for name, value in values.items():
        if getattr(row, name) != value:
            setattr(row, name, value)


def only_where(condition: str, *, on_sqlite: str | None = None) -> dict[str, Any]:
    """Makes an index partial, so that fewer rows pay for it. Queries must state its condition literally."""
    return {"postgresql_where": text(condition), "sqlite_where": text(on_sqlite or condition)}


# Ids appear in addresses and histories, so SQLite must never hand one out again.
FRESH_IDS = {"sqlite_autoincrement": True}
