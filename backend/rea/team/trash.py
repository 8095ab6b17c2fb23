"""Deleting and restoring images and projects. `rea.db.trash` hides them meanwhile."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import count

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from rea.accounts.roles import Role
from rea.accounts.tables import User
from rea.db.columns import now
from rea.db.database import require
from rea.db.trash import including_deleted
from rea.drafts import service as drafts
from rea.errors import Conflict, NotFound
from rea.images import duplicates
from rea.images import service as images
from rea.images.tables import PURGED, Image
from rea.jobs import service as jobs
from rea.jobs.tables import Job, JobKind
from rea.projects import service as projects
from rea.projects.tables import Project
from rea.team import members
from rea.team.schemas import Deleted, DeletedImage, DeletedImages
from rea.text import fold

KEPT_FOR = timedelta(days=30)


def oldest_kept() -> datetime:
    """What was deleted before this cannot be restored, so the clean-up needs no lock against that."""
    return now() - KEPT_FOR


def _is_kept() -> ColumnElement[bool]:
    """Of images in the trash. One that a version names stays until an owner purges it."""
    return (Image.deleted_at > oldest_kept()) | (Image.is_frozen & (Image.deleted_at > PURGED))


def delete_images(session: Session, project_id: int, image_ids: Sequence[int]) -> None:
    _require_all(session, project_id, image_ids)
    session.execute(update(Image).where(Image.id.in_(image_ids)).values(deleted_at=now()))
    duplicates.release(session, image_ids)


def restore_images(session: Session, project_id: int, image_ids: Sequence[int]) -> None:
    _require_all(session, project_id, image_ids)
    with including_deleted(session):
        session.execute(update(Image).where(Image.id.in_(image_ids)).values(deleted_at=None))
    _resume_drafting(session, project_id)


def deleted_images(session: Session, project_id: int, *, offset: int, limit: int) -> DeletedImages:
    which = Image.project_id == project_id, _is_kept()
    columns = select(
        Image.id, Image.name, Image.deleted_at, Image.is_frozen, Image.accepted_pairs, Image.accepted_regions
    )
    page = columns.where(*which).order_by(Image.deleted_at.desc(), Image.id).offset(offset).limit(limit)
    with including_deleted(session):
        return DeletedImages(
            images=[
                DeletedImage(**row._mapping, kept_until=row.deleted_at + KEPT_FOR)
                for row in session.execute(page)
            ],
            total=session.scalar(select(func.count(Image.id)).where(*which)) or 0,
        )


def delete_project(session: Session, project_id: int) -> None:
    project = require(session, Project, project_id, lock=True)
    # No name holds a line break, so this frees the project's own.
    project.deleted_at, project.name_key = now(), f"deleted\n{project.id}"
    active = select(Job.id).where(Job.project_id == project_id, Job.active_key.is_not(None))
    for job_id in session.scalars(active.order_by(Job.id)).all():
        jobs.cancel(session, job_id)


def restore_project(session: Session, project_id: int) -> Project:
    """Under its old name, unless another project has taken that."""
    project = _deleted_project(session, project_id)
    stem = project.name[:80]
    names = ([project.name, f"{stem} (restored)"][n] if n < 2 else f"{stem} (restored {n})" for n in count())
    project.name = next(name for name in names if projects.find(session, name) is None)
    project.deleted_at, project.name_key = None, fold(project.name)
    session.flush()
    jobs.enqueue(session, JobKind.RECHECK, project_id)  # One may have been stopped half way.
    _resume_drafting(session, project_id)
    return project


def discard_project(session: Session, project_id: int) -> None:
    """Ends its time in the trash."""
    _deleted_project(session, project_id).deleted_at = oldest_kept()


def deleted_projects(session: Session, user: User) -> list[Deleted]:
    which = members.visible_to(user, Role.OWNER), Project.deleted_at > oldest_kept()
    query = select(Project.id, Project.name, Project.deleted_at).where(*which)
    with including_deleted(session):
        rows = session.execute(query.order_by(Project.deleted_at.desc()))
        return [Deleted(**row._mapping, kept_until=row.deleted_at + KEPT_FOR) for row in rows]


def _resume_drafting(session: Session, project_id: int) -> None:
    if images.count_waiting(session, project_id):
        drafts.start(session, project_id)


def _deleted_project(session: Session, project_id: int) -> Project:
    with including_deleted(session):
        project = require(session, Project, project_id, lock=True)
    if project.deleted_at is None:
        raise Conflict(f"{project.name} is not in the trash.")
    if project.deleted_at <= oldest_kept():
        raise NotFound(f"{project.name} has been deleted for good.")
    return project


def _require_all(session: Session, project_id: int, image_ids: Sequence[int]) -> None:
    is_kept = Image.deleted_at.is_(None) | _is_kept()
    query = select(Image.id).where(Image.project_id == project_id, Image.id.in_(image_ids), is_kept)
    with including_deleted(session):
        found = session.scalars(query.order_by(Image.id).with_for_update(key_share=True))
        if missing := set(image_ids) - set(found):
            raise NotFound(f"This project has no image {min(missing)}. Nothing was changed.")
