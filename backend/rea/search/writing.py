"""The writing queue: images with regions that wait for a person's sentence."""

from uuid import UUID

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.annotations.tables import Region
from rea.images.tables import Image
from rea.search.pages import Total, count
from rea.team import leases
from rea.terms import Id, Input

_MOST_COUNTED = 10_000


class WritingRequest(Input):
    keep: list[Id] = Field(default=[], max_length=100, description="Images in view or loaded ahead.")
    skip: list[Id] = Field(default=[], max_length=10_000)
    limit: int = Field(default=4, ge=0, le=20)


class WritingRead(Total):
    image_ids: list[int] = Field(description="Their sheets say which regions have `needs_sentence`.")


def size(session: Session, project_id: int) -> Total:
    return count(
        session,
        select(Region.id).join(Image).where(Image.project_id == project_id, Region.needs_sentence),
        _MOST_COUNTED,
    )


def lease(session: Session, project_id: int, user_id: UUID, request: WritingRequest) -> list[int]:
    """The images to keep, as far as they still have work, and then new ones."""
    images = select(Image.id).where(Image.project_id == project_id, leases.is_free_for(user_id))
    has_work = select(Region.id).where(Region.image_id == Image.id, Region.needs_sentence).exists()
    waiting = images.where(has_work, Image.id.not_in(request.skip))
    still_open = set(session.scalars(waiting.where(Image.id.in_(request.keep))))
    new = session.scalars(
        waiting.where(Image.id.not_in(request.keep)).order_by(Image.id).limit(request.limit)
    )
    wanted = [*(key for key in request.keep if key in still_open), *new][: request.limit]
    kept = session.scalars(images.where(Image.id.in_(request.keep)))
    held = leases.take(session, [*wanted, *kept], user_id)
    leases.release(session, project_id, user_id, keep=held)
    return [key for key in held if key in wanted]
