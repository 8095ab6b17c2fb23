import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import FileResponse
from pydantic import Field
from sqlalchemy.orm import Session
from starlette.background import BackgroundTask

from rea.accounts.roles import Role
from rea.accounts.tables import User
from rea.api.dependencies import CurrentUser, Db, Files
from rea.api.errors import problems
from rea.datasets import downloads, exporting, outlook, sample, uploads
from rea.datasets.choices import ExportOptions, Summary
from rea.datasets.outlook import Outlook
from rea.datasets.preview import Preview
from rea.datasets.uploads import ImportChoices
from rea.db.database import Database, require
from rea.errors import Forbidden, NotFound, TooLarge
from rea.jobs import service as jobs
from rea.jobs.schemas import JobRead
from rea.jobs.tables import Job, JobKind
from rea.projects.routes import present
from rea.projects.schemas import ProjectRead
from rea.projects.tables import Project
from rea.storage.files import Storage
from rea.team import members
from rea.terms import Id, Output, Status

router = APIRouter(tags=["datasets"], responses=problems(NotFound))

_RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class _Download(FileResponse):
    chunk_size = 2**20  # Each is a trip to another thread.

    def __init__(self, path: Path, summary: Summary, background: BackgroundTask | None = None) -> None:
        headers = {"REA-Summary": summary.model_dump_json()}
        super().__init__(path, 200, headers, "application/octet-stream", background, path.name)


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
    storage: Files,
    content_length: Annotated[int, Header(include_in_schema=False)] = 0,
) -> None:
    """Adds an image, a label file or a zip to an upload, whose id the sender picks. The body is the file."""
    await uploads.receive(
        storage.upload(project_id, upload_id), path, request.stream(), declared_size=content_length
    )


@router.delete("/projects/{project_id}/uploads/{upload_id}", status_code=204)
def discard_upload(project_id: Id, upload_id: UUID, storage: Files) -> None:
    shutil.rmtree(storage.upload(project_id, upload_id), ignore_errors=True)


@router.post("/projects/{project_id}/uploads/{upload_id}/preview", status_code=202)
def preview_upload(
    project_id: Id, upload_id: UUID, db: Db, storage: Files, choices: ImportChoices | None = None
) -> JobRead:
    """Reads an upload's labels, and changes nothing. `GET previews/{job_id}` has the outcome."""
    return _start(JobKind.PREVIEW, project_id, upload_id, db, storage, Status.ACCEPTED, choices)


class PreviewRead(Output):
    job: JobRead
    preview: Preview | None = Field(description="Once the job is done.")


@router.get("/projects/{project_id}/previews/{job_id}")
def read_preview(project_id: Id, job_id: Id, db: Db) -> PreviewRead:
    with db.read() as session:
        job = require(session, Job, job_id)
        if (job.project_id, job.kind) != (project_id, JobKind.PREVIEW):
            raise NotFound(f"Job {job_id} is not a preview.")
        return PreviewRead.model_validate({"job": job, "preview": job.result})


@router.post("/projects/{project_id}/uploads/{upload_id}/import", status_code=202)
def import_upload(
    project_id: Id,
    upload_id: UUID,
    db: Db,
    storage: Files,
    status: Literal[Status.ACCEPTED, Status.PROPOSED] = Status.ACCEPTED,
    choices: ImportChoices | None = None,
) -> JobRead:
    """Imports an upload's files. Drafting then starts by itself."""
    return _start(JobKind.IMPORT, project_id, upload_id, db, storage, status, choices)


@router.post("/sample", status_code=201)
def create_sample(db: Db, storage: Files, user: CurrentUser) -> ProjectRead:
    """Makes a project of drawn scenes, with drafts to judge."""
    project_id = sample.create(db, storage)
    with db.write() as session:
        members.add(session, project_id, user.id)
        return present(session, require(session, Project, project_id), user)


@router.get("/projects/{project_id}/export/summary")
def preview_export(project_id: Id, db: Db, options: Annotated[ExportOptions, Query()]) -> Outlook:
    """What an export would hold, and what its format would drop."""
    with db.read() as session:
        return outlook.of_project(session, require(session, Project, project_id), options)


@router.get("/projects/{project_id}/export", response_class=FileResponse)
def export_project(
    project_id: Id, db: Db, storage: Files, user: CurrentUser, options: Annotated[ExportOptions, Query()]
) -> FileResponse:
    """One file where the format is one, else a zip, while the caller waits. `REA-Summary` has the counts."""
    with db.read() as session:
        guard_originals(session, user, project_id, options)
        name = downloads.file_name(require(session, Project, project_id).name, options)
    with ExitStack() as tidying:
        target = tidying.enter_context(storage.workspace()) / name
        summary = exporting.export(db, storage, project_id, target, options)
        return _Download(target, summary, BackgroundTask(tidying.pop_all().close))


@router.post("/projects/{project_id}/exports", status_code=202)
def start_export(project_id: Id, options: ExportOptions, db: Db, user: CurrentUser) -> JobRead:
    """The same as a job, with progress. `GET exports/{job_id}` then has its file."""
    with db.write() as session:
        guard_originals(session, user, project_id, options)
        job_id = jobs.enqueue(
            session, JobKind.EXPORT, project_id, {"options": options.model_dump(mode="json")}
        )
        return JobRead.model_validate(require(session, Job, job_id))


@router.get("/projects/{project_id}/exports/{job_id}", response_class=FileResponse)
def download_export(project_id: Id, job_id: Id, db: Db, storage: Files, user: CurrentUser) -> FileResponse:
    with db.read() as session:
        job = require(session, Job, job_id)
        path = downloads.file_of(storage, job)
        guard_originals(session, user, project_id, ExportOptions.model_validate(job.arguments["options"]))
    return _Download(path, Summary.model_validate((job.result or {})["summary"]))


def guard_originals(session: Session, user: User, project_id: int, options: ExportOptions) -> None:
    if options.originals and members.role_of(session, user, project_id) != Role.OWNER:
        raise Forbidden("Only an owner can export the originals, which tell where they were taken.")


def _start(
    kind: JobKind,
    project_id: int,
    upload_id: UUID,
    db: Database,
    storage: Storage,
    status: Status,
    choices: ImportChoices | None,
) -> JobRead:
    if not storage.upload(project_id, upload_id).exists():
        raise NotFound("This upload has no files, or has been imported already.")
    chosen = (choices or ImportChoices()).model_dump(mode="json")
    with db.write() as session:
        arguments = {"upload_id": str(upload_id), "status": status, "choices": chosen}
        return JobRead.model_validate(
            require(session, Job, jobs.enqueue(session, kind, project_id, arguments))
        )
