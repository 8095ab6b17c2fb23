"""Run by `rea.db.migrate`, which holds the connection, the locks and the transaction."""

from typing import Literal

from alembic import context
from sqlalchemy import Enum, TypeDecorator

from rea.db.columns import Base


def render(kind: str, item: object, _context: object) -> str | Literal[False]:
    """Migrations name plain SQL types, so that they keep working when ours change."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{item.impl!r}"
    if kind == "type" and isinstance(item, Enum):
        return f"sa.String({item.length})"
    return False


def is_drafted(name: str | None, _kind: str, _parents: object) -> bool:
    """The index of terms differs between the databases, and is written by hand."""
    return not (name or "").startswith("image_terms_index")


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    render_item=render,
    include_name=is_drafted,
)
context.run_migrations()
