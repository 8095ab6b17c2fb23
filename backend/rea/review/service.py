from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from functools import cache
from uuid import UUID

from sqlalchemy import Integer, Select, bindparam, literal_column, select
from sqlalchemy.orm import Session

from rea.images.tables import Image
from rea.team import leases

_KEPT = select(Image.id, Image.open_pairs).where(
    Image.project_id == bindparam("project"), Image.id.in_(bindparam("keep", expanding=True))
)


class Order(StrEnum):
    USEFUL = auto()
    IMAGES = auto()
    CONFIDENT = auto()
    DOUBTFUL = auto()


@cache
def _stages(order: Order, *, is_leasing: bool, skips_locked: bool = False) -> list[Select[int]]:
    """What comes first, and what then. Each can be read off an index, which one mixed order could not."""
    zero = literal_column("0", Integer)  # A parameter would hide that the partial indexes fit.
    ids = select(Image.id).where(Image.project_id == bindparam("project"), Image.open_pairs > zero)
    ids = ids.where(Image.deleted_at.is_(None))
    if is_leasing:
        ids = ids.where(
            leases.is_free_for(bindparam("user")), Image.id.not_in(bindparam("tried", expanding=True))
        )
        ids = ids.with_for_update(key_share=True, skip_locked=skips_locked, of=Image)
    match order:
        case Order.USEFUL:
            distinct = ids.where(Image.duplicate_of.is_(None))  # A near-duplicate teaches least.
            stages = [
                distinct.where(Image.rank >= zero).order_by(Image.rank),
                distinct.where(Image.rank.is_(None)),
                ids.where(Image.duplicate_of.is_not(None)),
            ]
        case Order.IMAGES:
            stages = [ids.where(Image.id > bindparam("after")), ids.where(Image.id <= bindparam("after"))]
        case Order.CONFIDENT:
            stages = [ids.order_by(Image.most_confident.desc())]
        case Order.DOUBTFUL:
            stages = [ids.order_by(Image.least_confident)]
    return [stage.order_by(Image.id).limit(bindparam("limit", type_=Integer)) for stage in stages]


def _first(session: Session, stages: Iterable[Select[int]], limit: int, **values: object) -> list[int]:
    found: list[int] = []
    for stage in stages:
        if len(found) < limit:
            found += session.connection().scalars(stage, values | {"limit": limit - len(found)})
    return found


def queue(session: Session, project_id: int, order: Order, *, after: int, limit: int) -> list[int]:
    """The next images that have open pairs. Past the last one it starts over, so that none is left behind."""
    return _first(session, _stages(order, is_leasing=False), limit, project=project_id, after=after)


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
    open_pairs = dict(session.execute(_KEPT, {"project": project_id, "keep": keep}).all() if keep else ())
    held = leases.take(session, [image_id for image_id in keep if image_id in open_pairs], user_id)
    given = [image_id for image_id in held if open_pairs[image_id] and image_id not in skip][:limit]
    tried = [*keep, *skip]

    def add(count: int, *, skips_locked: bool) -> None:
        stages = _stages(order, is_leasing=True, skips_locked=skips_locked)
        values = {"project": project_id, "user": user_id, "after": after, "tried": tried}
        while found := _first(session, stages, count - len(given), **values):
            given.extend(leases.take(session, found, user_id))
            tried.extend(found)

    add(limit, skips_locked=True)  # Colleagues who ask at once pass each other's picks by.
    if limit and not given:
        add(1, skips_locked=False)  # A lock may also be a job's, which is no reason to say that none is left.
    leases.release(session, project_id, user_id, keep=[*held, *given])
    return given


def neighbours(session: Session, image: Image) -> tuple[int | None, int | None]:
    """The images before and after this one in its project."""
    ids = select(Image.id).where(Image.project_id == image.project_id).limit(1)
    return (
        session.scalar(ids.where(Image.id < image.id).order_by(Image.id.desc())),
        session.scalar(ids.where(Image.id > image.id).order_by(Image.id)),
    )
