"""Decides when drafting must run again."""

from collections.abc import Generator
from contextlib import contextmanager

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from rea.annotations import backlog, categories
from rea.annotations.schemas import Change, ExpressionChange, ImageChange, RegionChange
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Edit
from rea.db.database import require
from rea.db.trash import including_deleted
from rea.drafts.proposal import DRAWN
from rea.images.tables import Drafting, Image
from rea.jobs import service as jobs
from rea.jobs.tables import JobKind
from rea.language.vocabulary import Term
from rea.language.windows import windows_of
from rea.projects import service as projects
from rea.projects.tables import Category, Project
from rea.terms import Status


def start(session: Session, project_id: int) -> int:
    """Has the project's waiting images drafted, and gives the job's id."""
    return jobs.enqueue(session, JobKind.DRAFT, project_id)


def lock_images(session: Session, project_id: int) -> None:
    """Waits for edits that are under way. In order of id, so that two who lock many cannot deadlock."""
    images = select(Image.id).where(Image.project_id == project_id).order_by(Image.id)
    session.execute(select(func.count()).select_from(images.with_for_update(key_share=True).subquery()))


def reopen(session: Session, project_id: int) -> bool:
    """Marks its images, if it has any, as waiting. Only their missing or outdated steps then run."""
    lock_images(session, project_id)
    here = Image.project_id == project_id
    images = update(Image).where(here)
    is_enriched = Image.proposed_with.is_distinct_from(DRAWN) & (Image.enriching != Drafting.WAITING)
    session.execute(images.where(is_enriched).values(enriching=Drafting.WAITING))
    is_begun = (Image.drafting != Drafting.WAITING) | (Image.revision > 0)
    session.execute(
        images.where(is_begun).values(
            drafting=Drafting.WAITING, drafting_error=None, revision=Image.revision + 1
        )
    )
    return session.scalar(select(Image.id).where(here).limit(1)) is not None


@contextmanager
def following_changes(session: Session, project: Project) -> Generator[None]:
    """Brings the images up to date with whatever the block does to the locked project's categories."""

    def state() -> tuple[dict[int, Term], object]:
        return {c.id: c.term for c in project.categories}, (project.box_kind, project.written_splits)

    (before, settings), was_removed = (
        state(),
        {category.id for category in projects.removed(session, project)},
    )
    yield
    session.flush()
    after, new_settings = state()
    if (before, settings) == (after, new_settings):
        return
    with including_deleted(session):  # What is in the trash may be restored.
        # This locks every image, so no edit is half way through while the regions change under it.
        if not reopen(session, project.id):
            return
        start(session, project.id)
        images = Image.project_id == project.id
        targets = [{key for key, term in terms.items() if not term.is_landmark} for terms in (before, after)]
        if targets[1] - targets[0]:
            session.execute(update(Image).where(images, Image.is_complete).values(is_complete=False))
        is_restored = was_removed & after.keys()
        for category_id in sorted((before.keys() - after.keys()) | is_restored):
            categories.follow(session, require(session, Category, category_id))
        # A category that is merely new bears on no sentence and no count.
        if is_restored or settings != new_settings or not before.items() <= after.items():
            backlog.add_all(session, project.id)


def follow_splits(session: Session, project: Project) -> None:
    """Call it when flights have changed their splits, since some splits get no drafts."""
    if project.written_splits and reopen(session, project.id):
        start(session, project.id)
        backlog.add_all(session, project.id)


def follow_edit(sheet: Sheet, edit: Edit) -> None:
    """Starts what the edit calls for in the background: new colours and words, checks, a new order."""

    def is_plain(change: Change) -> bool:
        if isinstance(change, ImageChange):
            return not change.after.keys() & {"complete_category_ids", "view"}
        if not change.before or not change.after:
            return False
        before, after = dict(change.before), dict(change.after)
        differing = {field for field in after if after[field] != before[field]}
        is_rejection = Status.REJECTED in {before.get("status"), after.get("status")}
        return differing <= {"status", "confirmed", "text"} and not is_rejection

    session, project_id = sheet.session, sheet.image.project_id
    arguments: dict[str, object] = {"image_id": sheet.image.id}
    sentences = [change for change in edit.changes if isinstance(change, ExpressionChange)]
    is_typed = any((c.after or {}).get("text") != (c.before or {}).get("text") for c in sentences)
    has_moved = not all(map(is_plain, edit.changes))
    if has_moved:
        jobs.enqueue(
            session, JobKind.DESCRIBE, project_id, arguments | {"windows": _windows_touched(sheet, edit)}
        )
    is_unchecked = any(e.is_refereed and not e.checked_by for e in sheet.standing_expressions)
    if ((is_typed or has_moved) and is_unchecked) or (has_moved and _wants_suggestions(sheet, edit)):
        # Boxes are corrected in bursts, and each reading costs tokens.
        jobs.enqueue(session, JobKind.CHECK, project_id, arguments, soon=is_typed)
    is_due = not sheet.image.open_pairs or sheet.image.revision % 10 == 0  # A new fit needs many verdicts.
    if sentences and is_due and not jobs.find_active(session, JobKind.CALIBRATE, project_id):
        jobs.enqueue(session, JobKind.CALIBRATE, project_id, soon=False)
    if sheet.image.rank is not None and (sheet.image.is_complete or not sheet.image.open_pairs):
        jobs.enqueue(session, JobKind.RANK, project_id, soon=False)


def _wants_suggestions(sheet: Sheet, edit: Edit) -> bool:
    """Whether it has drawn, moved or relabelled a region whose category has attributes."""
    regions = (sheet.regions[change.id] for change in edit.changes if isinstance(change, RegionChange))
    return any(r.stands and sheet.vocabulary.terms[r.category_id].attributes for r in regions)


def _windows_touched(sheet: Sheet, edit: Edit) -> list[int] | None:
    """By their places in `windows_of`. None for the whole image."""
    windows, boxes = windows_of(sheet.image.width, sheet.image.height), []
    for change in edit.changes:
        if isinstance(change, ImageChange):
            return None
        ids = [change.id] if isinstance(change, RegionChange) else sheet.expressions[change.id].target_ids
        boxes += [sheet.regions[key].box for key in ids if key in sheet.regions]
    return [i for i, window in enumerate(windows) if any(map(window.holds, boxes))] if windows else None
