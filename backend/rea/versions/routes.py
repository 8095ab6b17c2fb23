from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.api.dependencies import CurrentUser, Db, Files
from rea.datasets.choices import ExportOptions
from rea.datasets.routes import guard_originals
from rea.db.database import require
from rea.errors import NotFound
from rea.jobs import service as jobs
from rea.jobs.schemas import JobRead
from rea.jobs.tables import Job, JobKind
from rea.terms import Id
from rea.versions import publishing, purge, service, splits
from rea.versions.card import card
from rea.versions.schemas import (
    EvaluationCreate,
    EvaluationRead,
    FlightRow,
    Leaks,
    Plan,
    PurgeCreate,
    Shares,
    SplitUpdate,
    VersionCreate,
    VersionRead,
)
from rea.versions.tables import Evaluation

router = APIRouter(prefix="/projects/{project_id}", tags=["versions"])


@router.get("/flights")
def list_flights(project_id: Id, db: Db) -> list[FlightRow]:
    with db.read() as session:
        return splits.flights(session, project_id)


@router.put("/flights/{flight_id}/split", status_code=204)
def set_split(project_id: Id, flight_id: Id, form: SplitUpdate, db: Db) -> None:
    with db.write() as session:
        splits.set_split(session, project_id, flight_id, form.split, is_stated=form.is_split_stated)


@router.post("/splits")
def split_flights(project_id: Id, shares: Shares, db: Db, dry_run: bool = False) -> Plan:
    """Deals out the flights whose split nobody has stated. Those over the same place stay together."""
    with db.read() as session:
        dealing = splits.plan(session, project_id, shares)
    if not dry_run:
        with db.write() as session:
            splits.apply(session, project_id, dealing)
    return dealing.plan


@router.get("/splits/leaks")
def list_leaks(project_id: Id, db: Db) -> Leaks:
    """Images that have a near-identical one in another split."""
    with db.read() as session:
        return splits.leaks(session, project_id)


@router.post("/purge", status_code=202)
def purge_images(project_id: Id, form: PurgeCreate, db: Db) -> None:
    """For good, from versions too. Files go within seconds, or once an import, export or backup ends."""
    with db.write() as session:
        purge.request(session, project_id, form.image_ids)


@router.get("/versions")
def list_versions(project_id: Id, db: Db) -> list[VersionRead]:
    """Newest first."""
    with db.read() as session:
        return [VersionRead.model_validate(version) for version in service.listed(session, project_id)]


@router.post("/versions", status_code=202)
def create_version(project_id: Id, form: VersionCreate, db: Db, user: CurrentUser) -> JobRead:
    """Freezes the accepted work, as it is when the job starts."""
    with db.write() as session:
        service.require_free(session, project_id, form.name)
        return _start(
            session, JobKind.FREEZE, project_id, **form.model_dump() | {"creator": form.creator or user.name}
        )


@router.delete("/versions/{version_id}", status_code=204)
def delete_version(project_id: Id, version_id: Id, db: Db) -> None:
    with db.write() as session:
        service.delete(service.find(session, project_id, version_id))


@router.get("/versions/{version_id}/card", response_class=PlainTextResponse)
def read_card(project_id: Id, version_id: Id, db: Db) -> Response:
    """Its data card, in Markdown."""
    with db.read() as session:
        return PlainTextResponse(card(service.find(session, project_id, version_id)))


@router.get("/versions/{version_id}/export/warnings")
def list_export_warnings(
    project_id: Id, version_id: Id, options: Annotated[ExportOptions, Query()], db: Db
) -> list[str]:
    """What this format will drop."""
    with db.read() as session:
        return publishing.warnings(service.find(session, project_id, version_id), options)


@router.post("/versions/{version_id}/exports", status_code=202)
def export_version(
    project_id: Id, version_id: Id, options: ExportOptions, db: Db, user: CurrentUser
) -> JobRead:
    """`GET exports/{job_id}` then has the zip."""
    publishing.require_frozen(options)
    with db.write() as session:
        service.find(session, project_id, version_id)
        guard_originals(session, user, project_id, options)
        return _start(
            session,
            JobKind.PUBLISH,
            project_id,
            version_id=version_id,
            options=options.model_dump(mode="json"),
        )


@router.get("/versions/{version_id}/evaluations")
def list_evaluations(project_id: Id, version_id: Id, db: Db) -> list[EvaluationRead]:
    """The latest hundred, newest first."""
    with db.read() as session:
        service.find(session, project_id, version_id)
        latest = select(Evaluation).where(Evaluation.version_id == version_id).order_by(Evaluation.id.desc())
        return [EvaluationRead.model_validate(row) for row in session.scalars(latest.limit(100))]


@router.post("/versions/{version_id}/evaluations", status_code=202)
def evaluate_version(
    project_id: Id, version_id: Id, form: EvaluationCreate, db: Db, storage: Files
) -> JobRead:
    if not storage.upload(project_id, form.upload_id).exists():
        raise NotFound("This upload has no files.")
    with db.write() as session:
        service.find(session, project_id, version_id)
        return _start(
            session, JobKind.EVALUATE, project_id, version_id=version_id, form=form.model_dump(mode="json")
        )


def _start(session: Session, kind: JobKind, project_id: int, **arguments: object) -> JobRead:
    return JobRead.model_validate(require(session, Job, jobs.enqueue(session, kind, project_id, arguments)))
