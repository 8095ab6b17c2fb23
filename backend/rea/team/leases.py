"""Keeps two referees off the same image. A lease steers the queues; no edit is refused for one."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID

from sqlalchemy import BindParameter, ColumnElement, bindparam, delete, select
from sqlalchemy.orm import Session
from sqlalchemy.sql.dml import ReturningInsert

from rea.accounts.tables import User
from rea.db.columns import NOW, now
from rea.db.database import built_once, upsert
from rea.images.tables import Image
from rea.team.tables import Lease

LIFE = timedelta(minutes=5)

_IS_HERE = select(Image.id).where(Image.id == Lease.image_id, Image.project_id == bindparam("project"))
_RELEASE = delete(Lease).where(
    Lease.user_id == bindparam("user"),
    Lease.image_id.not_in(bindparam("keep", expanding=True)),
    _IS_HERE.exists(),
)


def is_free_for(user_id: UUID | BindParameter[UUID]) -> ColumnElement[bool]:
    """A condition on images."""
    is_held = Lease.user_id != user_id, Lease.expires_at > NOW
    return Image.id.not_in(select(Lease.image_id).where(*is_held))


def take(session: Session, image_ids: Sequence[int], user_id: UUID) -> list[int]:
    """Leases or renews those of these images that no one else has, and gives them in the same order."""
    terms, connection = {"user_id": user_id, "expires_at": now() + LIFE}, session.connection()
    # Sorted, so that two who ask at once cannot deadlock.
    won = {
        key
        for key in sorted(set(image_ids))
        if connection.scalar(_taking(session), terms | {"image_id": key})
    }
    return [image_id for image_id in dict.fromkeys(image_ids) if image_id in won]


@built_once
def _taking(session: Session) -> ReturningInsert[int]:
    """One statement, so that of two who ask at once only one wins."""
    new = upsert(session, Lease)
    return new.on_conflict_do_update(
        index_elements=[Lease.image_id],
        set_={"user_id": new.excluded.user_id, "expires_at": new.excluded.expires_at},
        where=(Lease.user_id == new.excluded.user_id) | (Lease.expires_at <= NOW),
    ).returning(Lease.image_id)


def release(session: Session, project_id: int, user_id: UUID, *, keep: Collection[int] = ()) -> None:
    session.connection().execute(_RELEASE, {"user": user_id, "project": project_id, "keep": [*keep]})


def holder(session: Session, image_id: int) -> str | None:
    return session.scalar(
        select(User.name).join(Lease).where(Lease.image_id == image_id, Lease.expires_at > now())
    )


def forget_expired(session: Session) -> None:
    session.execute(delete(Lease).where(Lease.expires_at < now()))
