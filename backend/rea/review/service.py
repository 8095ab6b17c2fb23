from enum import StrEnum, auto
from typing import Any

from sqlalchemy import UnaryExpression, select
from sqlalchemy.orm import Session

from rea.images.tables import Image


class Order(StrEnum):
    USEFUL = auto()
    IMAGES = auto()
    CONFIDENT = auto()
    DOUBTFUL = auto()


_FIRST: frozendict[Order, UnaryExpression[Any]] = frozendict(
    {
        Order.USEFUL: Image.rank.asc().nulls_last(),
        Order.CONFIDENT: Image.most_confident.desc(),
        Order.DOUBTFUL: Image.least_confident.asc(),
    }
)


def queue(session: Session, project_id: int, order: Order, *, after: int, limit: int) -> list[int]:
    """The next images that have open pairs. Past the last one it starts over, so that none is left behind."""
    is_open = select(Image.id).where(Image.project_id == project_id, Image.open_pairs > 0)
    if order != Order.IMAGES:
        return list(session.scalars(is_open.order_by(_FIRST[order], Image.id).limit(limit)))
    is_open = is_open.order_by(Image.id)
    later = list(session.scalars(is_open.where(Image.id > after).limit(limit)))
    return later + list(session.scalars(is_open.where(Image.id <= after).limit(limit - len(later))))


def neighbours(session: Session, image: Image) -> tuple[int | None, int | None]:
    """The images before and after this one in its project."""
    ids = select(Image.id).where(Image.project_id == image.project_id).limit(1)
    return (
        session.scalar(ids.where(Image.id < image.id).order_by(Image.id.desc())),
        session.scalar(ids.where(Image.id > image.id).order_by(Image.id)),
    )
