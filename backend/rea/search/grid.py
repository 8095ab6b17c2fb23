"""The regions of one category by score, for judging a screenful at once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from pydantic import FiniteFloat
from sqlalchemy import delete, func, select, tuple_
from sqlalchemy.orm import Session, undefer

from rea.annotations.schemas import RegionRead
from rea.annotations.tables import Presence, Region
from rea.db.columns import now
from rea.db.database import upsert
from rea.db.trash import including_deleted
from rea.images.tables import Image
from rea.projects.tables import Project
from rea.search.pages import Page, Paging, Total, count
from rea.search.tables import RegionLease
from rea.team import leases
from rea.terms import Id, Output, Status

_IS_OBJECT = (Region.presence == Presence.LIVE) & ~Region.is_ignore


class GridRequest(Paging):
    category_id: Id
    status: Status = Status.PROPOSED
    order: Literal["confident", "doubtful"] = "confident"


class GridItem(Output):
    image_id: int
    image_name: str
    crop_url: str
    region: RegionRead


class CategoryCounts(Output):
    category_id: int
    proposed: int = 0
    accepted: int = 0
    rejected: int = 0


def page(session: Session, request: GridRequest, referee_id: UUID | None) -> Page[GridItem]:
    """Regions with no score come last. Given a referee, it leaves out what colleagues have."""
    which = [Region.category_id == request.category_id, Region.status == request.status, _IS_OBJECT]
    total = (
        Total()
        if request.cursor
        else count(session, select(Region.id).join(Image).where(*which), request.count_to)
    )
    if referee_id:
        held = select(RegionLease.region_id).where(
            RegionLease.user_id != referee_id, RegionLease.expires_at > now()
        )
        which += [leases.is_free_for(referee_id), Region.id.not_in(held)]
    query = (
        select(Region, Image).join_from(Region, Image).where(*which).options(undefer(Region.source_outline))
    )
    scored, unscored = (
        query.where(Region.score.is_not(None)),
        query.where(Region.score.is_(None)).order_by(Region.id),
    )
    key, is_falling = (Region.score, Region.id), request.order == "confident"
    scored = scored.order_by(*(column.desc() if is_falling else column for column in key))
    match request.position(tuple[FiniteFloat | None, UUID]):
        case None:
            parts = [scored, unscored]
        case None, last_id:
            parts = [unscored.where(Region.id > last_id)]
        case position:
            parts = [
                scored.where(tuple_(*key) < position if is_falling else tuple_(*key) > position),
                unscored,
            ]
    found: list[tuple[Region, Image]] = []
    for part in parts:
        found += session.execute(part.limit(request.limit + 1 - len(found)))
    rows, cursor = request.cut(found, lambda row: (row[0].score, row[0].id))
    items = [
        GridItem(
            image_id=image.id,
            image_name=image.name,
            crop_url=image.crop_url,
            region=RegionRead.model_validate(region),
        )
        for region, image in rows
    ]
    return Page(items=items, next=cursor, **dict(total))


def lease(session: Session, items: Sequence[GridItem], referee_id: UUID, *, afresh: bool) -> list[GridItem]:
    """Those that no colleague has taken since they were read. `afresh` ends the referee's other leases."""
    if afresh:
        is_over = (RegionLease.user_id == referee_id) | (RegionLease.expires_at <= now())
        over = select(RegionLease.region_id).where(is_over).with_for_update(skip_locked=True)
        session.execute(delete(RegionLease).where(RegionLease.region_id.in_(over)))
    if not items:
        return []
    terms = {"user_id": referee_id, "expires_at": now() + leases.LIFE}
    won = set(
        session.scalars(
            upsert(session, RegionLease)
            .values([{"region_id": key, **terms} for key in sorted(item.region.id for item in items)])
            .on_conflict_do_update(
                index_elements=[RegionLease.region_id],
                set_=terms,
                where=(RegionLease.user_id == referee_id) | (RegionLease.expires_at <= now()),
            )
            .returning(RegionLease.region_id)
        )
    )
    return [item for item in items if item.region.id in won]


def counts(session: Session, project: Project) -> list[CategoryCounts]:
    """From the index alone, which a join to the images would prevent."""
    ids = [category.id for category in project.categories]
    trash = select(Image.id).where(Image.project_id == project.id, Image.deleted_at.is_not(None))
    query = select(Region.category_id, Region.status, func.count())
    query = query.where(Region.category_id.in_(ids), _IS_OBJECT, Region.image_id.not_in(trash))
    found: dict[int, dict[str, int]] = defaultdict(dict)
    with including_deleted(session):
        for category_id, status, number in session.execute(
            query.group_by(Region.category_id, Region.presence, Region.status)
        ):
            found[category_id][status] = number
    return [CategoryCounts(category_id=key, **found[key]) for key in ids]
