from collections.abc import Sequence
from enum import StrEnum, auto
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from rea.images.tables import Image
from rea.team import leases


class Order(StrEnum):
    USEFUL = auto()
    IMAGES = auto()
    CONFIDENT = auto()
    DOUBTFUL = auto()


_FIRST: frozendict[Order, tuple[ColumnElement[Any], ...]] = frozendict(
    {
        # A near-duplicate teaches least.
        Order.USEFUL: (Image.duplicate_of.is_not(None), Image.rank.asc().nulls_last()),
        Order.CONFIDENT: (Image.most_confident.desc(),),
        Order.DOUBTFUL: (Image.least_confident.asc(),),
    }
)


def queue(
    session: Session, project_id: int, order: Order, *only: ColumnElement[bool], after: int, limit: int
) -> list[int]:
    """The next images that have open pairs. Past the last one it starts over, so that none is left behind."""
    is_open = select(Image.id).where(Image.project_id == project_id, Image.open_pairs > 0, *only)
    if order != Order.IMAGES:
        return list(session.scalars(is_open.order_by(*_FIRST[order], Image.id).limit(limit)))
    is_open = is_open.order_by(Image.id)
    later = list(session.scalars(is_open.where(Image.id > after).limit(limit)))
    return later + list(session.scalars(is_open.where(Image.id <= after).limit(limit - len(later))))


def lease(
    session: Session,
    project_id: int,
    user_id: UUID,
    order: Order,
    *,
    keep: Sequence[int],
    skip: Sequence[int],
    after: int,
    limit: int,
) -> list[int]:
    """The next images that no one else has, which are then this referee's: those to keep, then new ones."""
    kept = select(Image.id, Image.open_pairs).where(Image.project_id == project_id, Image.id.in_(keep))
    open_pairs = {row.id: row.open_pairs for row in session.execute(kept)}
    held = leases.take(session, [image_id for image_id in keep if image_id in open_pairs], user_id)
    given = [image_id for image_id in held if open_pairs[image_id] and image_id not in skip][:limit]
    tried = [*keep, *skip]
    # More than once only where a colleague who asked at the same moment got some first.
    while len(given) < limit:
        only = leases.is_free_for(user_id), Image.id.not_in(tried)
        found = queue(session, project_id, order, *only, after=after, limit=limit - len(given))
        if not found:
            break
        given += leases.take(session, found, user_id)
        tried += found
    leases.release(session, project_id, user_id, keep=[*held, *given])
    return given


def neighbours(session: Session, image: Image) -> tuple[int | None, int | None]:
    """The images before and after this one in its project."""
    ids = select(Image.id).where(Image.project_id == image.project_id).limit(1)
    return (
        session.scalar(ids.where(Image.id < image.id).order_by(Image.id.desc())),
        session.scalar(ids.where(Image.id > image.id).order_by(Image.id)),
    )
