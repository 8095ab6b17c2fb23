"""Decides when drafting must run again."""

from collections.abc import Generator
from contextlib import contextmanager

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from rea.annotations.schemas import ExpressionChange, RegionChange
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Edit, Presence, Region
from rea.drafts.proposal import DRAWN
from rea.errors import Conflict
from rea.images.tables import Drafting, Image
from rea.jobs import service as jobs
from rea.jobs.tables import JobKind
from rea.projects.tables import Category, Project
from rea.terms import Origin, Status
from rea.text import counted


def start(session: Session, project_id: int) -> int:
    """Has the project's waiting images drafted, and gives the job's id."""
    return jobs.enqueue(session, JobKind.DRAFT, project_id)


def reopen(session: Session, project_id: int) -> bool:
    """Marks its images, if it has any, as waiting. Only their missing or outdated steps then run."""
    query = update(Image).where(Image.project_id == project_id)
    waiting = query.values(drafting=Drafting.WAITING, drafting_error=None, revision=Image.revision + 1)
    session.execute(
        query.where(Image.proposed_with.is_distinct_from(DRAWN)).values(enriching=Drafting.WAITING)
    )
    return session.scalars(waiting.returning(Image.id)).first() is not None


@contextmanager
def following_changes(session: Session, project: Project) -> Generator[None]:
    """Brings the images up to date with whatever the block does to the locked project's categories."""

    def state() -> tuple[set[int], object]:
        targets = {category.id for category in project.categories if not category.is_landmark}
        return targets, (project.box_kind, [category.term for category in project.categories])

    targets_before, before = state()
    yield
    session.flush()
    targets_after, after = state()
    if targets_after - targets_before:
        session.execute(update(Image).where(Image.project_id == project.id).values(is_complete=False))
    if after != before and reopen(session, project.id):
        start(session, project.id)


def follow_edit(sheet: Sheet, edit: Edit) -> None:
    """Starts what the edit calls for in the background: new colours and words, checks, a new order."""

    def is_plain(change: object) -> bool:
        if not isinstance(change, RegionChange | ExpressionChange) or not change.before or not change.after:
            return False
        before, after = dict(change.before), dict(change.after)
        differing = {field for field in after if after[field] != before[field]}
        is_rejection = isinstance(change, RegionChange) and Status.REJECTED in {
            before.get("status"),
            after.get("status"),
        }
        return differing <= {"status", "confirmed", "text"} and not is_rejection

    session, project_id, arguments = sheet.session, sheet.image.project_id, {"image_id": sheet.image.id}
    sentences = [change for change in edit.changes if isinstance(change, ExpressionChange)]
    is_typed = any((c.after or {}).get("text") != (c.before or {}).get("text") for c in sentences)
    has_moved = not all(map(is_plain, edit.changes))
    if has_moved:
        jobs.enqueue(session, JobKind.DESCRIBE, project_id, arguments)
    if (is_typed or has_moved) and any(
        e.is_refereed and not e.checked_by for e in sheet.standing_expressions
    ):
        # Boxes are corrected in bursts, and each reading costs tokens.
        jobs.enqueue(session, JobKind.CHECK, project_id, arguments, soon=is_typed)
    if sentences and not jobs.find_active(session, JobKind.CALIBRATE, project_id):
        jobs.enqueue(session, JobKind.CALIBRATE, project_id, soon=False)
    if sheet.image.rank is not None and (sheet.image.is_complete or not sheet.image.open_pairs):
        jobs.enqueue(session, JobKind.RANK, project_id, soon=False)


def discard_category(session: Session, category: Category) -> None:
    """Deletes its drafts and rejections, unless any region of it that stands is someone's work."""
    regions = Region.category_id == category.id
    is_work = (Region.presence == Presence.LIVE) & (Region.status != Status.REJECTED)
    is_work &= Region.touched | (Region.origin != Origin.MODEL)
    # Edits lock their image, so none can slip in between the count and the deletion.
    session.execute(
        select(Image.id).where(Image.project_id == category.project_id).with_for_update(key_share=True)
    )
    if count := session.scalar(select(func.count()).where(regions, is_work)):
        raise Conflict(
            f"People or imports have labelled {counted(count, 'region')} as {category.name}. "
            "Relabel or reject them first."
        )
    session.execute(delete(Region).where(regions))
