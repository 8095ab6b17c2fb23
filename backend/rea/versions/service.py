"""Making, finding and deleting versions."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from uuid import uuid7

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.db.columns import now
from rea.db.database import Database, require
from rea.db.trash import including_deleted
from rea.errors import Conflict, NotFound, Unavailable
from rea.jobs.runner import Outcome, Run, Task
from rea.manifests import taking
from rea.manifests.manifest import Manifest
from rea.projects.tables import Project
from rea.storage.files import Storage
from rea.team.accuracy import error_rate
from rea.text import counted, fold
from rea.versions import contents
from rea.versions.schemas import VersionCreate
from rea.versions.tables import Version, manifest_path


def listed(session: Session, project_id: int) -> Sequence[Version]:
    """Newest first."""
    return session.scalars(
        select(Version).where(Version.project_id == project_id).order_by(Version.id.desc())
    ).all()


def find(session: Session, project_id: int, version_id: int) -> Version:
    version = session.get(Version, version_id)
    if version is None or version.project_id != project_id:
        raise NotFound(f"This project has no version {version_id}.")
    return version


def named(session: Session, project_id: int, name: str) -> Version:
    versions = listed(session, project_id)
    if version := next((one for one in versions if fold(one.name) == fold(name.strip())), None):
        return version
    known = ", ".join(one.name for one in versions[:10]) or "none"
    raise NotFound(f"This project has no version called {name}. It has: {known}.")


def require_free(session: Session, project_id: int, name: str) -> None:
    if any(fold(version.name) == fold(name) for version in listed(session, project_id)):
        raise Conflict(
            f"There is already a version called {name}, and versions never change. Take a new name."
        )


def freeze(task: Task, storage: Storage, project_id: int, form: VersionCreate) -> Version:
    with task.db.read() as session:
        require_free(session, project_id, form.name)
    key, left_out = uuid7(), Counter[str]()
    path = manifest_path(storage, project_id, key)
    with storage.keeping_files():
        try:
            manifest = taking.take(
                task,
                project_id,
                path,
                left_out=left_out,
                on_progress=partial(task.report, "Freezing the accepted work"),
            )
            task.report("Counting")
            counts, checksum = contents.count(manifest), manifest.checksum()
            if not counts.charts.images:
                raise Conflict("Nothing has been accepted yet, so a version would be empty.")
            with task.write() as session:
                project = require(session, Project, project_id, lock=True)
                require_free(session, project_id, form.name)
                version = Version(
                    **form.model_dump() | {"creator": form.creator or project.name},
                    project_id=project_id,
                    title=project.name,
                    error_rate=error_rate(session, project_id),
                    flagged_left_out=left_out["flagged_expressions_left_out"],
                    key=key,
                    checksum=checksum,
                    contents=counts,
                )
                session.add(version)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    return version


def freeze_job(storage: Storage, run: Run) -> Outcome:
    return Outcome(describe(freeze(run, storage, run.job.project_id, VersionCreate(**run.job.arguments))))


def describe(version: Version) -> str:
    charts = version.contents.charts
    held = counted(charts.images, "image"), counted(charts.objects, "box"), counted(charts.pairs, "pair")
    return f"{version.name}: {', '.join(held)}."


def manifest_of(storage: Storage, version: Version) -> Manifest:
    manifest = Manifest(manifest_path(storage, version.project_id, version.key))
    if not manifest.path.exists() or manifest.checksum() != version.checksum:
        raise Unavailable(f"The manifest of {version.name} is missing or damaged. Restore it from a backup.")
    return manifest


def delete(version: Version) -> None:
    version.deleted_at = now()


def drop_images(db: Database, storage: Storage, project_id: int, image_ids: Collection[int]) -> None:
    """From every version that holds them. The caller must be `removing_files`."""
    with db.read() as session:
        versions = listed(session, project_id)
    for old in versions:
        before, key = Manifest(manifest_path(storage, project_id, old.key)), uuid7()
        if before.path.exists() and (
            after := before.without(image_ids, manifest_path(storage, project_id, key))
        ):
            counts, checksum = contents.count(after), after.checksum()
            with db.write() as session, including_deleted(session):
                version = require(session, Version, old.id, lock=True)
                version.purged += old.contents.charts.images - counts.charts.images
                version.key, version.checksum, version.contents = key, checksum, counts
    clear_unused(db, storage, project_id)


def clear_unused(db: Database, storage: Storage, project_id: int) -> None:
    """Removes deleted versions, and manifests that no version names. The caller must be `removing_files`."""
    with db.write() as session, including_deleted(session):
        used = set()
        for version in listed(session, project_id):
            if version.deleted_at:
                session.delete(version)
            else:
                used.add(manifest_path(storage, project_id, version.key))
        for path in set(storage.versions.glob(f"{project_id}/*")) - used:
            path.unlink()
