"""Freezes a project's accepted work, from one unchanging view of the database."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from rea.annotations import backlog
from rea.annotations.tables import Presence, Region
from rea.datasets.gathering import gather
from rea.db.database import require
from rea.db.trash import including_deleted
from rea.formats.record import RegionRecord
from rea.geometry.box import Box
from rea.images.conditions import overlaid
from rea.images.tables import Flight, Image
from rea.jobs.runner import Task
from rea.manifests.manifest import Entry, Manifest
from rea.projects.tables import Project
from rea.terms import Split, Status

_AT_ONCE = 500


def take(
    task: Task,
    project_id: int,
    path: Path,
    *,
    splits: Collection[Split] = frozenset(Split),
    left_out: Counter[str] | None = None,
) -> Manifest:
    """Of the images on which someone has passed a verdict. `left_out` counts as it does for an export."""
    backlog.work_off(task.db, project_id)
    taken = []

    def entries(session: Session, project: Project) -> Iterator[Entry]:
        chosen = select(Image.id).join(Flight).where(Image.project_id == project_id, Flight.split.in_(splits))
        image_ids = session.scalars(chosen.order_by(Image.id)).all()
        records = iter(gather(session, project, image_ids=set(image_ids), left_out=left_out).images)
        for number, some in enumerate(batched(image_ids, _AT_ONCE, strict=False)):
            task.report("Freezing the accepted work", number * _AT_ONCE, len(image_ids))
            denied = _denied(session, some, {category.id: category.name for category in project.categories})
            facts = select(
                *(Image.id, Image.altitude, Image.fingerprint, Image.held_out),
                *(Image.drafted_conditions, Image.corrected_conditions),
            )
            for row in session.execute(facts.where(Image.id.in_(some)).order_by(Image.id)).all():
                record, conditions = next(records), overlaid(row.drafted_conditions, row.corrected_conditions)
                if record.regions or record.expressions or record.complete or denied[row.id]:
                    taken.append(row.id)
                    yield Entry(
                        row.id,
                        record,
                        row.altitude,
                        conditions,
                        row.fingerprint,
                        row.held_out,
                        denied[row.id],
                    )

    with task.db.read() as session:
        project = require(session, Project, project_id)
        ids, records = [category.id for category in project.categories], gather(session, project).categories
        manifest = Manifest.write(path, dict(zip(ids, records, strict=True)), entries(session, project))
    for some in batched(taken, _AT_ONCE, strict=False):
        with task.write() as session, including_deleted(session):
            session.execute(update(Image).where(Image.id.in_(some), ~Image.is_frozen).values(is_frozen=True))
    return manifest


def _denied(
    session: Session, image_ids: Sequence[int], names: Mapping[int, str]
) -> Mapping[int, list[RegionRecord]]:
    rejected = select(
        Region.image_id, Region.category_id, Region.cx, Region.cy, Region.w, Region.h, Region.angle
    ).where(
        Region.image_id.in_(image_ids),
        Region.presence == Presence.LIVE,
        Region.status == Status.REJECTED,
        Region.merged_into.is_(None),
        ~Region.is_ignore,
    )
    found = defaultdict(list)
    for image_id, category_id, *shape in session.execute(rejected.order_by(Region.id)):
        found[image_id].append(RegionRecord(names[category_id], Box(*shape), status=Status.REJECTED))
    return found
