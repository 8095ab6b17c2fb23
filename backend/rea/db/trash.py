"""Hides deleted rows from every statement, so that no query has to remember to.

A table takes part by having a `deleted_at` column.
"""

from collections.abc import Generator
from contextlib import contextmanager
from functools import cache
from weakref import WeakKeyDictionary

from sqlalchemy import Executable
from sqlalchemy.orm import ORMExecuteState, Session, with_loader_criteria
from sqlalchemy.orm.interfaces import ORMOption

from rea.db.columns import Base

_HIDING = WeakKeyDictionary[Executable, Executable]()


@contextmanager
def including_deleted(session: Session) -> Generator[None]:
    before = session.info.get("including_deleted", False)
    session.info["including_deleted"] = True
    try:
        yield
    finally:
        session.info["including_deleted"] = before


def hide_deleted(state: ORMExecuteState) -> None:
    is_of_known_rows = state.is_column_load or state.is_relationship_load or state.is_executemany
    if not (state.is_insert or is_of_known_rows or state.session.info.get("including_deleted")):
        # A statement that is built once and run often keeps its cache key only as the same object.
        if state.statement not in _HIDING:
            _HIDING[state.statement] = state.statement.options(*_criteria())
        state.statement = _HIDING[state.statement]


@cache
def _criteria() -> list[ORMOption]:
    return [
        with_loader_criteria(
            mapper, mapper.class_.deleted_at.is_(None), include_aliases=True, propagate_to_loaders=False
        )
        for mapper in Base.registry.mappers
        if "deleted_at" in mapper.columns
    ]
