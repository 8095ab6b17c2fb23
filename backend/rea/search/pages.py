"""Pages that follow one another by a cursor, so that the last costs no more than the first."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, TypeForm

from pydantic import Field, TypeAdapter
from pydantic_core import to_json
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from rea.errors import Invalid
from rea.terms import Input, Output


class Paging(Input):
    cursor: Annotated[str, Field(max_length=200)] | None = None
    limit: int = Field(default=50, ge=1, le=500)
    count_to: int = Field(
        default=1000, ge=0, le=10**9, description="Where `total` stops. Counting takes time."
    )

    def position[Key](self, shape: TypeForm[Key]) -> Key | None:
        if self.cursor is None:
            return None
        try:
            return TypeAdapter(shape).validate_json(urlsafe_b64decode(self.cursor))
        except ValueError as error:
            raise Invalid("This cursor is not the `next` of one of these pages.") from error

    def cut[Row](self, rows: Sequence[Row], key: Callable[[Row], object]) -> tuple[Sequence[Row], str | None]:
        """Give it one row more than the limit, where there is one. With the cursor of the next page."""
        if len(rows) <= self.limit:
            return rows, None
        return rows[: self.limit], urlsafe_b64encode(to_json(key(rows[self.limit - 1]))).decode()


class Total(Output):
    total: int | None = Field(default=None, description="On the first page only.")
    total_is_capped: bool = Field(default=False, description="There are more, which were not counted.")


class Page[Item](Total):
    items: list[Item]
    next: str | None = Field(description="The cursor of the next page.")


def count(session: Session, query: Select[*tuple[Any, ...]], most: int) -> Total:
    return count_parts(session, [query], most)


def count_parts(session: Session, parts: Iterable[Select[*tuple[Any, ...]]], most: int) -> Total:
    found = 0
    for part in parts:
        found += session.scalars(
            select(func.count()).select_from(part.limit(most + 1 - found).subquery())
        ).one()
        if found > most:
            break
    return Total(total=min(found, most), total_is_capped=found > most)
