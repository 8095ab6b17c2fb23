"""Searches. Hits come image by image, which is the order in which a referee gets through them soonest."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import batched, chain
from typing import Any
from uuid import UUID

from pydantic import Field
from sqlalchemy import Row, Select, bindparam, select, tuple_
from sqlalchemy.orm import QueryableAttribute, Session, lazyload, load_only

from rea.accounts.tables import User
from rea.annotations import words
from rea.annotations.tables import Expression, PairEntry, Region
from rea.geometry.box import Box
from rea.images.schemas import ImageRead
from rea.images.tables import Image
from rea.search.filters import ImageFilter, PairFilter, RegionFilter
from rea.search.pages import Page, Paging, Total, count, count_parts
from rea.terms import Authorship, Id, Output, Status

type _Row = Row[*tuple[Any, ...]]
type _Hits = Select[*tuple[Any, ...]]

_MOST_BOXES = 20
_PART = 1100  # Images. As a rule, enough for the usual count.


def _hits(table: type[Region | Expression], *columns: QueryableAttribute[Any]) -> _Hits:
    return (
        select(table.id, table.status, table.authorship, User.name, Image, *columns)
        .join_from(table, Image)
        .outerjoin(User, User.id == table.judged_by)
        .where(table.id.in_(bindparam("ids", expanding=True)))
        .order_by(Image.id, table.id)
        .options(load_only(Image.name, Image.sha256), lazyload(Image.flight))
    )


_IN_TRASH = select(Image.__table__.c.id).where(Image.__table__.c.deleted_at.is_not(None))
_SHAPE = Region.category_id, Region.cx, Region.cy, Region.w, Region.h, Region.angle
_TARGETS = select(Region.id, *_SHAPE).where(Region.id.in_(bindparam("ids", expanding=True)))
_REGION_HITS = _hits(Region, *_SHAPE, Region.score, Region.is_described)
_PAIR_HITS = _hits(Expression, Expression.text, Expression.target_ids, Expression.confidence, Expression.flag)


class PairSearch(PairFilter, Paging):
    from_image: Id | None = Field(default=None, description="Leaves out earlier images, but counts them.")


class RegionSearch(RegionFilter, Paging):
    pass


class ImageSearch(ImageFilter, Paging):
    pass


class Hit(Output):
    id: UUID
    image_id: int
    image_name: str
    crop_url: str
    thumbnail_url: str
    status: Status
    authorship: Authorship
    referee_name: str | None
    category_id: int | None
    confidence: float | None
    boxes: list[Box] = Field(description="Of a pair, its first targets'.")


class PairHit(Hit):
    text: str
    targets: int
    flag: str | None = Field(description="Why it is in doubt.")


class RegionHit(Hit):
    is_described: bool


def pairs(session: Session, project_id: int, search: PairSearch) -> Page[PairHit]:
    matching = select(PairEntry.image_id, PairEntry.id).where(
        PairEntry.project_id == project_id, *search.on_pairs()
    )
    if of_images := [*search.on_images()]:
        # As a test of each row, not a join: most rows fail on their own columns, and need no image read.
        matching = matching.where(select(Image.id).where(Image.id == PairEntry.image_id, *of_images).exists())
    else:
        matching = matching.where(PairEntry.image_id.not_in(_IN_TRASH))
    image_ids = words.images_with(session, words.telling_terms(project_id, search.patterns))
    ids, cursor, total = _page(session, matching, search, search.from_image, image_ids)
    found = _with_images(session, _PAIR_HITS, ids)
    target_ids = {*expression.target_ids[:_MOST_BOXES] for expression, _ in found}
    regions = {row.id: row for row in session.execute(_TARGETS, {"ids": [*target_ids]}).all()}
    hits = []
    for expression, shared in found:
        targets = [regions[key] for key in expression.target_ids[:_MOST_BOXES] if key in regions]
        hits.append(
            PairHit(
                **shared,
                category_id=targets[0].category_id if targets else None,
                confidence=expression.confidence,
                boxes=[*map(_box, targets)],
                text=expression.text,
                targets=len(expression.target_ids),
                flag=expression.flag.reason if expression.flag else None,
            )
        )
    return Page(items=hits, next=cursor, **dict(total))


def regions(session: Session, project_id: int, search: RegionSearch) -> Page[RegionHit]:
    matching = select(Image.id, Region.id).join_from(Image, Region).where(Image.project_id == project_id)
    ids, cursor, total = _page(session, matching.where(*search.on_images(), *search.on_regions()), search)
    hits = [
        RegionHit(
            **shared,
            category_id=region.category_id,
            confidence=region.score,
            boxes=[_box(region)],
            is_described=region.is_described,
        )
        for region, shared in _with_images(session, _REGION_HITS, ids)
    ]
    return Page(items=hits, next=cursor, **dict(total))


def images(session: Session, project_id: int, search: ImageSearch) -> Page[ImageRead]:
    which = Image.project_id == project_id, *search.on_images()
    rest = select(Image).where(*which, Image.id > (search.position(Id) or 0)).order_by(Image.id)
    rows, cursor = search.cut(session.scalars(rest.limit(search.limit + 1)).all(), lambda image: image.id)
    total = Total() if search.cursor else count(session, select(Image.id).where(*which), search.count_to)
    return Page(items=[ImageRead.model_validate(image) for image in rows], next=cursor, **dict(total))


def _page(
    session: Session,
    matching: Select[int, UUID],
    paging: Paging,
    from_image: int | None = None,
    image_ids: Sequence[int] | None = None,
) -> tuple[list[UUID], str | None, Total]:
    """`matching` selects an image's id and a row's. Given `image_ids`, only those images are read."""
    image_id, row_id = matching.selected_columns
    position = paging.position(tuple[Id, UUID])
    start = position[0] if position else from_image or 0
    rest = matching.where(image_id >= start).order_by(image_id, row_id)
    if position:
        rest = rest.where(tuple_(image_id, row_id) > position)
    found: list[Row[int, UUID]] = []
    for part in _parts(rest, image_ids and image_ids[bisect_left(image_ids, start) :], 2 * paging.limit):
        found += session.execute(part.limit(paging.limit + 1 - len(found))).all()
        if len(found) > paging.limit:
            break
    rows, cursor = paging.cut(found, tuple)
    if position:
        total = Total()
    elif cursor or from_image:
        total = count_parts(session, _parts(matching, image_ids), paging.count_to)
    else:  # A search that finds little has read every row already, and must not do so twice.
        total = Total(total=len(rows))
    return [row[1] for row in rows], cursor, total


def _parts(
    query: Select[int, UUID], image_ids: Sequence[int] | None, first: int = _PART
) -> Iterator[Select[int, UUID]]:
    """The query a few images at a time, so that whoever has enough can stop."""
    if image_ids is None:
        yield query
    elif image_ids:
        for some in chain([image_ids[:first]], batched(image_ids[first:], _PART, strict=False)):
            yield query.where(query.selected_columns[0].in_(bindparam(None, some, literal_execute=True)))


def _with_images(session: Session, hits: _Hits, ids: Sequence[UUID]) -> list[tuple[_Row, dict[str, Any]]]:
    """Each row, in order, with the fields that all hits have."""
    return [
        (
            row,
            {
                "id": row.id,
                "image_id": row.Image.id,
                "image_name": row.Image.name,
                "crop_url": row.Image.crop_url,
                "thumbnail_url": row.Image.thumbnail_url,
                "status": row.status,
                "authorship": row.authorship,
                "referee_name": row.name,
            },
        )
        for row in session.execute(hits, {"ids": ids}).all()
    ]


def _box(region: _Row) -> Box:
    return Box(region.cx, region.cy, region.w, region.h, region.angle)
