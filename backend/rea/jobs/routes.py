from fastapi import APIRouter

from rea.api.dependencies import Db
from rea.api.errors import problems
from rea.db.database import require
from rea.errors import Conflict, NotFound
from rea.jobs import service
from rea.jobs.schemas import JobRead
from rea.jobs.tables import Job
from rea.projects.tables import Project
from rea.terms import Id

router = APIRouter(tags=["jobs"], responses=problems(NotFound))


@router.get("/projects/{project_id}/jobs")
def list_jobs(project_id: Id, db: Db) -> list[JobRead]:
    """The project's latest twenty jobs, newest first."""
    with db.read() as session:
        require(session, Project, project_id)
        return [JobRead.model_validate(job) for job in service.recent(session, project_id)]


@router.get("/jobs/{job_id}")
def read_job(job_id: Id, db: Db) -> JobRead:
    with db.read() as session:
        return JobRead.model_validate(require(session, Job, job_id))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: Id, db: Db) -> JobRead:
    with db.write() as session:
        return JobRead.model_validate(service.cancel(session, job_id))


@router.post("/jobs/{job_id}/retry", responses=problems(Conflict))
def retry_job(job_id: Id, db: Db) -> JobRead:
    """Resumes a paused job, or replaces a failed or cancelled one with a new one, which is returned."""
    with db.write() as session:
        return JobRead.model_validate(service.retry(session, job_id))
