from fastapi import APIRouter
from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.api.dependencies import Admin, Configured, CurrentUser, Db
from rea.api.errors import problems
from rea.config import Settings
from rea.db.database import require
from rea.endpoint import connection, ledger, offers, prompts
from rea.endpoint.probe import probe
from rea.endpoint.schemas import (
    CapUpdate,
    ConnectionTest,
    Decline,
    Endpoint,
    EndpointRead,
    Offer,
    PromptsRead,
    PromptsUpdate,
    StepUsage,
    TrialCreate,
    TrialResult,
    UsageRead,
)
from rea.endpoint.tables import Usage
from rea.errors import Conflict, Forbidden, NotFound
from rea.images import service as images
from rea.images.tables import Image
from rea.jobs import service as jobs
from rea.jobs.schemas import JobRead
from rea.jobs.tables import Job, JobKind
from rea.projects.tables import Project
from rea.terms import Id

router = APIRouter(tags=["endpoint"], responses=problems(NotFound, Forbidden, Conflict))


class TrialRead(JobRead):
    result: TrialResult | None


@router.get("/endpoint")
def read_endpoint(db: Db, settings: Configured, _: Admin) -> EndpointRead | None:
    with db.read() as session:
        endpoint = connection.current(session, settings)
    if endpoint is None:
        return None
    shown = endpoint.model_dump(exclude={"api_key"})
    return EndpointRead(
        **shown, has_key=bool(endpoint.api_key), is_from_variables=bool(settings.vlm_base_url)
    )


@router.put("/endpoint", status_code=204)
def set_endpoint(form: Endpoint, db: Db, settings: Configured, _: Admin) -> None:
    """From now on, images are sent to it as they are drafted."""
    with db.write() as session:
        connection.store(session, settings, form)
        jobs.resume(session, unless_stopped=True)


@router.delete("/endpoint", status_code=204)
def remove_endpoint(db: Db, settings: Configured, _: Admin) -> None:
    with db.write() as session:
        connection.store(session, settings, None)
        jobs.resume(session)  # They end, since nothing is left for them to do.


@router.post("/endpoint/test")
def try_endpoint(db: Db, settings: Configured, _: Admin, form: Endpoint | None = None) -> ConnectionTest:
    """Sends a drawn picture to the endpoint in the body, or else to the one in use."""
    with db.read() as session:
        endpoint = connection.with_stored_key(form, settings) if form else _required(session, settings)
    return probe(endpoint)


@router.get("/projects/{project_id}/usage")
def read_usage(project_id: Id, db: Db, settings: Configured) -> UsageRead:
    with db.read() as session:
        project, endpoint = require(session, Project, project_id), connection.current(session, settings)
        tokens, accepted = (
            ledger.tokens_used(session, project_id),
            images.progress(session, project_id).accepted_pairs,
        )
        steps = session.scalars(
            select(Usage).where(Usage.project_id == project_id).order_by(Usage.step.desc())
        )
        return UsageRead(
            model=endpoint.model if endpoint else None,
            steps=[StepUsage.model_validate(step) for step in steps],
            tokens=tokens,
            token_cap=project.token_cap,
            tokens_per_accepted_pair=tokens // accepted if accepted else None,
            tokens_per_image=ledger.tokens_per_image(session, project_id),
            images_waiting=ledger.images_waiting(session, project_id),
        )


@router.put("/projects/{project_id}/usage/cap", status_code=204)
def set_cap(project_id: Id, form: CapUpdate, db: Db, _: Admin) -> None:
    with db.write() as session:
        require(session, Project, project_id, lock=True).token_cap = form.token_cap
        jobs.resume(session, project_id, unless_stopped=True)


@router.post("/projects/{project_id}/enrich", status_code=202)
def enrich(project_id: Id, db: Db, settings: Configured) -> JobRead:
    """Sends the waiting images to the endpoint, or resumes doing so. It is the go-ahead for a large run."""
    with db.write() as session:
        _required(session, settings)
        require(session, Project, project_id, lock=True).has_go_ahead = True
        jobs.resume(session, project_id)
        session.flush()
        job_id = jobs.enqueue(session, JobKind.ENRICH, project_id)
        return JobRead.model_validate(require(session, Job, job_id))


@router.get("/projects/{project_id}/prompts")
def list_prompts(project_id: Id, db: Db) -> list[PromptsRead]:
    """Every version, newest first. The newest is in use."""
    with db.write() as session:
        require(session, Project, project_id)
        return [PromptsRead.model_validate(version) for version in prompts.history(session, project_id)]


@router.post("/projects/{project_id}/prompts", status_code=201)
def save_prompts(project_id: Id, form: PromptsUpdate, db: Db, user: CurrentUser) -> PromptsRead:
    """New drafts use them. Drafts that are there keep their words until the project is drafted again."""
    with db.write() as session:
        require(session, Project, project_id, lock=True)
        saved = prompts.save(session, project_id, form.prompts, based_on=form.based_on, by=user.name)
        return PromptsRead.model_validate(saved)


@router.post("/images/{image_id}/trials", status_code=202)
def start_trial(image_id: Id, form: TrialCreate, db: Db, settings: Configured) -> TrialRead:
    """Tries prompts on one image. It costs tokens, and changes nothing."""
    with db.write() as session:
        _required(session, settings)
        project_id = require(session, Image, image_id).project_id
        job_id = jobs.enqueue(
            session, JobKind.TRIAL, project_id, {"image_id": image_id, "form": form.model_dump()}
        )
        return TrialRead.model_validate(require(session, Job, job_id))


@router.get("/trials/{job_id}")
def read_trial(job_id: Id, db: Db) -> TrialRead:
    with db.read() as session:
        job = require(session, Job, job_id)
        if job.kind != JobKind.TRIAL:
            raise NotFound(f"Job {job_id} is no trial.")
        return TrialRead.model_validate(job)


@router.get("/projects/{project_id}/offers")
def list_offers(project_id: Id, db: Db) -> list[Offer]:
    """Names for new categories, from what the endpoint has seen."""
    with db.read() as session:
        return offers.most_seen(session, require(session, Project, project_id))


@router.post("/projects/{project_id}/offers/decline", status_code=204)
def decline_offer(project_id: Id, form: Decline, db: Db) -> None:
    with db.write() as session:
        project = require(session, Project, project_id, lock=True)
        project.declined_names = sorted({*project.declined_names, form.name})


def _required(session: Session, settings: Settings) -> Endpoint:
    if endpoint := connection.current(session, settings):
        return endpoint
    raise Conflict("No endpoint is set. An admin can set one.")
