"""Freezes a project's accepted work, from one unchanging view of the database."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from rea.annotations import backlog
from rea.annotations.tables import Presence, Region
from rea.datasets.gathering import gather
from rea.db.database import require
from rea.db.trash import including_deleted
from rea.formats.record import ImageRecord, RegionRecord
from rea.geometry.box import Box
from rea.images.conditions import overlaid
from rea.images.tables import Flight, Image
from rea.jobs.runner import Task
from rea.manifests.manifest import Entry, Head, Manifest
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
    on_progress: Callable[[int, int], None],
) -> Manifest:
    """Of the images on which someone has passed a verdict. `left_out` counts as it does for an export."""
    backlog.work_off(task.db, project_id)
    taken = []

    def noting(entry: Entry) -> Entry:
        taken.append(entry.image_id)
        return entry

    with task.db.read() as session:
        project = require(session, Project, project_id)
        chosen = select(Image.id).join(Flight).where(Image.project_id == project_id, Flight.split.in_(splits))
        image_ids = session.scalars(chosen.order_by(Image.id)).all()
        dataset = gather(session, project, image_ids=set(image_ids), left_out=left_out)
        categories = {
            row.id: record for row, record in zip(project.categories, dataset.categories, strict=True)
        }
        head, records = Head(categories, [row.term for row in project.categories]), iter(dataset.images)

        def entries() -> Iterator[Entry]:
            for number, some in enumerate(batched(image_ids, _AT_ONCE, strict=False)):
                on_progress(number * _AT_ONCE, len(image_ids))
                yield from _entries(session, head, some, records)

        manifest = Manifest.write(path, head, map(noting, entries()))
    for some in batched(taken, _AT_ONCE, strict=False):
        with task.write() as session, including_deleted(session):
            session.execute(update(Image).where(Image.id.in_(some), ~Image.is_frozen).values(is_frozen=True))
    return manifest


def _entries(
    session: Session, head: Head, image_ids: Sequence[int], records: Iterator[ImageRecord]
) -> Iterator[Entry]:
    denied = _denied(session, image_ids, {key: category.name for key, category in head.categories.items()})
    facts = select(
        *(Image.id, Image.altitude, Image.fingerprint, Image.held_out, Image.patches),
        *(Image.drafted_conditions, Image.corrected_conditions),
    )
    rows = session.execute(facts.where(Image.id.in_(image_ids)).order_by(Image.id)).all()
    for row, record in zip(rows, records, strict=False):
        if record.regions or record.expressions or record.complete or denied[row.id]:
            conditions = overlaid(row.drafted_conditions, row.corrected_conditions)
            yield Entry(
                row.id,
                record,
                row.altitude,
                conditions,
                row.fingerprint,
                row.held_out,
                row.patches or (),
                denied[row.id],
            )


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
