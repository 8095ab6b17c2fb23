import re
import shutil
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID, uuid4

from fastapi import APIRouter, Header, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool

from rea.api.dependencies import CurrentUser, Db, Files
from rea.api.errors import problems
from rea.datasets import exporting, sample, uploads
from rea.db.database import Database, require
from rea.errors import NotFound, TooLarge
from rea.formats.names import Format
from rea.jobs import service as jobs
from rea.jobs.schemas import JobRead
from rea.jobs.tables import Job, JobKind
from rea.projects.routes import present
from rea.projects.schemas import ProjectRead
from rea.projects.tables import Project
from rea.team import members
from rea.terms import Id, Status

router = APIRouter(tags=["datasets"], responses=problems(NotFound))

_RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@router.put(
    "/projects/{project_id}/uploads/{upload_id}/files",
    status_code=204,
    responses=problems(TooLarge),
    openapi_extra=_RAW_BODY,
)
async def upload_file(
    project_id: Id,
    upload_id: UUID,
    path: str,
    request: Request,
    db: Db,
    storage: Files,
    content_length: Annotated[int, Header(include_in_schema=False)] = 0,
) -> None:
    """Adds an image, a COCO file or a zip to an upload, whose id the sender picks. The body is the file."""
    await run_in_threadpool(_project_name, db, project_id)
    await uploads.receive(
        storage.upload(project_id, upload_id), path, request.stream(), declared_size=content_length
    )


@router.post("/projects/{project_id}/uploads/{upload_id}/import", status_code=202)
def import_upload(
    project_id: Id,
    upload_id: UUID,
    db: Db,
    storage: Files,
    status: Literal[Status.ACCEPTED, Status.PROPOSED] = Status.ACCEPTED,
) -> JobRead:
    """Imports an upload's files. Drafting then starts by itself."""
    if not storage.upload(project_id, upload_id).exists():
        raise NotFound("This upload has no files, or has been imported already.")
    with db.write() as session:
        job_id = jobs.enqueue(
            session, JobKind.IMPORT, project_id, {"upload_id": str(upload_id), "status": status}
        )
        return JobRead.model_validate(require(session, Job, job_id))


@router.post("/sample", status_code=201)
def create_sample(db: Db, storage: Files, user: CurrentUser) -> ProjectRead:
    """Makes a project of drawn scenes, with drafts to judge."""
    project_id = sample.create(db, storage)
    with db.write() as session:
        members.add(session, project_id, user.id)
        return present(session, require(session, Project, project_id), user)


@router.get("/projects/{project_id}/export", response_class=FileResponse)
def export_project(
    project_id: Id,
    db: Db,
    storage: Files,
    format: Format = Format.COCO,  # noqa: A002
    include_proposed: bool = False,
    complete_only: bool = False,
    with_images: bool = False,
) -> FileResponse:
    """Accepted work as JSON, or with its images as a zip. The header `REA-Summary` has the counts."""
    stem = re.sub(r"\W+", "-", _project_name(db, project_id)).strip("-")
    name = f"{stem}-{format}.{'zip' if with_images else 'json'}"
    folder = storage.scratch / f"export-{uuid4()}"
    target = (folder / "export").with_suffix(Path(name).suffix)
    summary = exporting.export(
        db, storage, project_id, target, exporting.Options(include_proposed, complete_only, with_images)
    )
    return FileResponse(
        target,
        filename=name,
        headers={"REA-Summary": summary.model_dump_json()},
        background=BackgroundTask(shutil.rmtree, folder),
    )


@router.get("/projects/{project_id}/export/summary")
def preview_export(
    project_id: Id, db: Db, include_proposed: bool = False, complete_only: bool = False
) -> exporting.Summary:
    return exporting.preview(db, project_id, exporting.Options(include_proposed, complete_only))


def _project_name(db: Database, project_id: int) -> str:
    with db.read() as session:
        return require(session, Project, project_id).name
