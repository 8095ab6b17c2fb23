from collections.abc import Sequence
from enum import StrEnum, auto
from uuid import UUID

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from rea.images.tables import Image
from rea.team import leases


class Order(StrEnum):
    USEFUL = auto()
    IMAGES = auto()
    CONFIDENT = auto()
    DOUBTFUL = auto()


def _stages(order: Order, after: int) -> list[Select[int]]:
    """What comes first, and what then. Each can be read off an index, which one mixed order could not."""
    ids = select(Image.id)
    match order:
        case Order.USEFUL:
            distinct = ids.where(Image.duplicate_of.is_(None))  # A near-duplicate teaches least.
            return [
                distinct.where(Image.rank >= 0).order_by(Image.rank),
                distinct.where(Image.rank.is_(None)),
                ids.where(Image.duplicate_of.is_not(None)),
            ]
        case Order.IMAGES:
            return [ids.where(Image.id > after), ids.where(Image.id <= after)]
        case Order.CONFIDENT:
            return [ids.order_by(Image.most_confident.desc())]
        case Order.DOUBTFUL:
            return [ids.order_by(Image.least_confident)]


def queue(
    session: Session, project_id: int, order: Order, *only: ColumnElement[bool], after: int, limit: int
) -> list[int]:
    """The next images that have open pairs. Past the last one it starts over, so that none is left behind."""
    found: list[int] = []
    for stage in _stages(order, after):
        if len(found) < limit:
            is_open = stage.where(Image.project_id == project_id, Image.open_pairs > 0, *only)
            found += session.scalars(is_open.order_by(Image.id).limit(limit - len(found)))
    return found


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
