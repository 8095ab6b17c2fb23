"""Keeps two referees off the same image. A lease steers the queues; no edit is refused for one."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from rea.accounts.tables import User
from rea.db.columns import now
from rea.db.database import upsert
from rea.images.tables import Image
from rea.team.tables import Lease

LIFE = timedelta(minutes=5)


def is_free_for(user_id: UUID) -> ColumnElement[bool]:
    """A condition on images."""
    return Image.id.not_in(select(Lease.image_id).where(Lease.user_id != user_id, Lease.expires_at > now()))


def take(session: Session, image_ids: Sequence[int], user_id: UUID) -> list[int]:
    """Leases or renews those of these images that no one else has, and gives them in the same order."""
    if not image_ids:
        return []
    terms = {"user_id": user_id, "expires_at": now() + LIFE}
    # One statement, so that of two who ask at once only one wins; sorted, so that they cannot deadlock.
    won = set(
        session.scalars(
            upsert(session, Lease)
            .values([{"image_id": image_id, **terms} for image_id in sorted(set(image_ids))])
            .on_conflict_do_update(
                index_elements=[Lease.image_id],
                set_=terms,
                where=(Lease.user_id == user_id) | (Lease.expires_at <= now()),
            )
            .returning(Lease.image_id)
        )
    )
    return [image_id for image_id in dict.fromkeys(image_ids) if image_id in won]


def release(session: Session, project_id: int, user_id: UUID, *, keep: Collection[int] = ()) -> None:
    is_here = select(Image.id).where(Image.id == Lease.image_id, Image.project_id == project_id).exists()
    session.execute(delete(Lease).where(Lease.user_id == user_id, Lease.image_id.not_in(keep), is_here))


def holder(session: Session, image_id: int) -> str | None:
    return session.scalar(
        select(User.name).join(Lease).where(Lease.image_id == image_id, Lease.expires_at > now())
    )


def forget_expired(session: Session) -> None:
    session.execute(delete(Lease).where(Lease.expires_at < now()))
