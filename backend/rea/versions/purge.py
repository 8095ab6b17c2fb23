"""Removes images and projects for good: rows, files, and their part in versions and rounds' snapshots.

The trash records what is due and upkeep does the work, so a purge that is cut short goes on by itself.
"""

import shutil
from collections.abc import Sequence
from itertools import batched, groupby

from sqlalchemy import ColumnElement, Table, delete, select, update
from sqlalchemy.orm import Session

from rea.annotations.tables import PairEntry
from rea.db.columns import Base
from rea.db.database import Database, require
from rea.db.trash import including_deleted
from rea.errors import NotFound
from rea.images import duplicates
from rea.images.tables import PURGED, Image
from rea.projects.tables import Project
from rea.storage.files import Storage
from rea.team.trash import oldest_kept
from rea.training import files as rounds
from rea.versions import service
from rea.versions.tables import Version

_AT_ONCE = 25  # Images in a transaction: referees wait behind it on SQLite.


def request(session: Session, project_id: int, image_ids: Sequence[int]) -> None:
    """From now on they are in no list and no export, and cannot be restored."""
    which = Image.project_id == project_id, Image.id.in_(image_ids)
    with including_deleted(session):
        found = session.scalars(select(Image.id).where(*which).order_by(Image.id).with_for_update())
        if missing := set(image_ids) - set(found):
            raise NotFound(f"This project has no image {min(missing)}. Nothing was purged.")
        session.execute(update(Image).where(*which).values(deleted_at=PURGED))
    duplicates.release(session, image_ids)


def purge_due(db: Database, storage: Storage) -> bool:
    """False while an import, an export or a backup is under way: the work is then left to a later call."""
    with db.read() as session, including_deleted(session):
        images = session.execute(select(Image.project_id, Image.id, Image.is_frozen).where(_is_due())).all()
        project_ids = session.scalars(select(Project.id).where(Project.deleted_at <= oldest_kept())).all()
        untidy = set(session.scalars(select(Version.project_id).where(Version.deleted_at.is_not(None))))
    if not (images or project_ids or untidy):
        return True
    with storage.removing_files() as may_remove:
        if not may_remove:
            return False
        for project_id, rows in groupby(sorted(images), key=lambda row: row.project_id):
            is_frozen = {row.id: row.is_frozen for row in rows}
            if any(is_frozen.values()):
                service.drop_images(db, storage, project_id, is_frozen)
                rounds.drop_images(storage, project_id, is_frozen)
            _remove_downloads(storage, project_id)
            _remove_images(db, storage, project_id, list(is_frozen), _is_due())
        for project_id in untidy:
            service.clear_unused(db, storage, project_id)
        for project_id in project_ids:
            _remove_project(db, storage, project_id)
    return True


def _is_due() -> ColumnElement[bool]:
    """Time alone never takes an image from a version."""
    return (Image.deleted_at <= oldest_kept()) & (~Image.is_frozen | (Image.deleted_at == PURGED))


def _remove_project(db: Database, storage: Storage, project_id: int) -> None:
    with db.read() as session, including_deleted(session):
        image_ids = session.scalars(select(Image.id).where(Image.project_id == project_id)).all()
    _remove_images(db, storage, project_id, image_ids)
    for folder in (storage.versions, storage.rounds):
        shutil.rmtree(folder / str(project_id), ignore_errors=True)
    _remove_downloads(storage, project_id)
    for folder in storage.scratch.glob(f"upload-{project_id}-*"):
        shutil.rmtree(folder, ignore_errors=True)
    with db.write() as session:
        projects = Base.metadata.tables[Project.__tablename__]
        _delete(session, projects, projects.c.id == project_id)


def _remove_downloads(storage: Storage, project_id: int) -> None:
    for folder in storage.scratch.glob(f"download-{project_id}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def _remove_images(
    db: Database, storage: Storage, project_id: int, image_ids: Sequence[int], *only: ColumnElement[bool]
) -> None:
    images = Base.metadata.tables[Image.__tablename__]
    for some in batched(image_ids, _AT_ONCE, strict=False):
        with db.write() as session, including_deleted(session):
            require(session, Project, project_id, lock=True)
            due = select(Image.id, Image.sha256).where(Image.id.in_(some), *only).with_for_update()
            hashes = dict(session.execute(due).all())
            session.execute(
                delete(PairEntry).where(PairEntry.project_id == project_id, PairEntry.image_id.in_(hashes))
            )
            _delete(session, images, images.c.id.in_(hashes))
            duplicates.release(session, hashes)
            shared = session.scalars(select(Image.sha256).where(Image.sha256.in_(hashes.values())))
            # Before the commit, since only the rows say that these files are still to go.
            for sha256 in set(hashes.values()) - set(shared):
                for file in storage.image_files(sha256):
                    file.unlink(missing_ok=True)


def _delete(session: Session, table: Table, which: ColumnElement[bool]) -> None:
    """With every row that refers to these, in whatever table."""
    for other in reversed(Base.metadata.sorted_tables):
        for key in other.foreign_keys:
            if key.column.table is table and other is not table:
                _delete(session, other, key.parent.in_(select(key.column).where(which)))
    session.execute(delete(table).where(which))
