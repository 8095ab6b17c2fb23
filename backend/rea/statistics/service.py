"""Keeps a project's tally. Only images that have changed are counted again."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import batched

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from rea.annotations.tables import Expression, Overdue, Presence, Region
from rea.db.database import Database, require, upsert
from rea.geometry.box import Box
from rea.images.conditions import overlaid
from rea.images.tables import Image
from rea.statistics.tables import ImageTally, ProjectTally
from rea.statistics.tally import Object, Picture, Tally, tally
from rea.terms import Status

_BATCH = 250  # Images to a transaction.


def total(session: Session, project_id: int) -> Tally:
    row = session.get(ProjectTally, project_id)
    return Counter(row.counts if row else {})


def count_overdue(session: Session, project_id: int) -> int:
    """Images whose rivals and described objects are still to be derived, as after a large import."""
    overdue = select(func.count()).select_from(Overdue).join(Image).where(Image.project_id == project_id)
    return session.scalar(overdue) or 0


def catch_up(db: Database, project_id: int, *, seconds: float) -> int:
    """Counts for about this long at most, and gives the number of images that are left to count."""
    deadline = time.monotonic() + seconds
    with db.read() as session:
        outdated = _outdated(session, project_id)
    for done, image_ids in enumerate(batched(outdated, _BATCH, strict=False)):
        if done and time.monotonic() > deadline:
            return len(outdated) - done * _BATCH
        with db.read() as session:
            counted = _count(session, image_ids)
        with db.write() as session:
            _store(session, project_id, image_ids, counted)
    return 0


def _outdated(session: Session, project_id: int) -> list[int]:
    """The images that are new, changed or gone."""
    present = select(Image.id, Image.revision).where(Image.project_id == project_id)
    counted = select(ImageTally.image_id, ImageTally.revision).where(ImageTally.project_id == project_id)
    differing = (session.scalars(a.except_(b)) for a, b in ((present, counted), (counted, present)))
    return sorted({*image_ids for image_ids in differing})


def _count(session: Session, image_ids: Sequence[int]) -> dict[int, tuple[int, Tally]]:
    """The revision and the tally of those images that are still there."""
    objects = defaultdict[int, list[Object]](list)
    regions = select(
        *(Region.image_id, Region.category_id, Region.is_described, Region.rivals),
        *(Region.cx, Region.cy, Region.w, Region.h),
    ).where(Region.image_id.in_(image_ids), Region.presence == Presence.LIVE)
    for image_id, category_id, is_described, rivals, *box in session.execute(
        regions.where(Region.status == Status.ACCEPTED, ~Region.is_ignore)
    ):
        objects[image_id].append(Object(category_id, Box(*box), is_described, rivals))

    pairs = defaultdict(list)
    expressions = select(Expression.image_id, Expression.text, Expression.judged_at).where(
        Expression.image_id.in_(image_ids), Expression.presence == Presence.LIVE
    )
    for pair in session.execute(
        expressions.where(Expression.status == Status.ACCEPTED, Expression.flag.is_(None))
    ):
        pairs[pair.image_id].append(pair)

    images = select(
        *(Image.id, Image.revision, Image.width, Image.height, Image.altitude),
        *(Image.drafted_conditions, Image.corrected_conditions),
    )
    counted = {}
    for image in session.execute(images.where(Image.id.in_(image_ids))):
        picture = Picture(
            image.width,
            image.height,
            image.altitude,
            overlaid(image.drafted_conditions, image.corrected_conditions),
            objects[image.id],
            [pair.text for pair in pairs[image.id]],
            [pair.judged_at for pair in pairs[image.id] if pair.judged_at],
        )
        counted[image.id] = image.revision, tally(picture)
    return counted


def _store(
    session: Session, project_id: int, image_ids: Sequence[int], counted: dict[int, tuple[int, Tally]]
) -> None:
    """The sum stays true to its rows whoever else counts at once. At worst a row is outdated again."""
    session.execute(
        upsert(session, ProjectTally).values(project_id=project_id, counts={}).on_conflict_do_nothing()
    )
    project = require(session, ProjectTally, project_id, lock=True)
    counts = Counter(project.counts)
    for old in session.scalars(
        delete(ImageTally).where(ImageTally.image_id.in_(image_ids)).returning(ImageTally.counts)
    ):
        counts.subtract(old)
    rows = []
    for image_id, (revision, new) in counted.items():
        counts.update(new)
        rows.append({"image_id": image_id, "project_id": project_id, "revision": revision, "counts": new})
    if rows:
        session.execute(insert(ImageTally), rows)
    project.counts = +counts
