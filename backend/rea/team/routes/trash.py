from typing import Annotated

from fastapi import APIRouter, Query

from rea.api.dependencies import CurrentUser, Db
from rea.projects.routes import present
from rea.projects.schemas import ProjectRead
from rea.team import trash
from rea.team.schemas import Deleted, DeletedImages, ImageChoice
from rea.terms import Id

router = APIRouter()


@router.get("/projects/{project_id}/trash")
def list_deleted_images(
    project_id: Id, db: Db, offset: Id = 0, limit: Annotated[int, Query(ge=1, le=500)] = 100
) -> DeletedImages:
    with db.read() as session:
        return trash.deleted_images(session, project_id, offset=offset, limit=limit)


@router.post("/projects/{project_id}/trash", status_code=204)
def delete_images(project_id: Id, form: ImageChoice, db: Db) -> None:
    """They can be restored, with all that is on them, for 30 days."""
    with db.write() as session:
        trash.delete_images(session, project_id, form.image_ids)


@router.post("/projects/{project_id}/trash/restore", status_code=204)
def restore_images(project_id: Id, form: ImageChoice, db: Db) -> None:
    with db.write() as session:
        trash.restore_images(session, project_id, form.image_ids)


@router.delete("/projects/{project_id}", status_code=204)
def delete_project(project_id: Id, db: Db) -> None:
    """Stops its jobs and frees its name. It can be restored for 30 days."""
    with db.write() as session:
        trash.delete_project(session, project_id)


@router.get("/deleted-projects")
def list_deleted_projects(db: Db, user: CurrentUser) -> list[Deleted]:
    """Those that you own."""
    with db.read() as session:
        return trash.deleted_projects(session, user)


@router.post("/deleted-projects/{project_id}/restore")
def restore_project(project_id: Id, db: Db, user: CurrentUser) -> ProjectRead:
    with db.write() as session:
        return present(session, trash.restore_project(session, project_id), user)


@router.delete("/deleted-projects/{project_id}", status_code=204)
def discard_project(project_id: Id, db: Db) -> None:
    """Deletes it for good, with its files, without waiting for its 30 days."""
    with db.write() as session:
        trash.discard_project(session, project_id)
