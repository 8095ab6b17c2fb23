from fastapi import APIRouter

from rea.annotations.sheet import Sheet
from rea.api.dependencies import Db
from rea.api.errors import problems
from rea.db.database import require
from rea.drafts import offers, service
from rea.errors import NotFound
from rea.jobs.schemas import JobRead
from rea.jobs.tables import Job
from rea.projects.tables import Project
from rea.terms import Id

router = APIRouter(tags=["drafts"], responses=problems(NotFound))


@router.post("/projects/{project_id}/drafts", status_code=202)
def draft_again(project_id: Id, db: Db) -> JobRead:
    """Repeats, on every image, whichever steps are missing, failed or outdated. People's work stays."""
    with db.write() as session:
        require(session, Project, project_id, lock=True)
        service.reopen(session, project_id)
        return JobRead.model_validate(require(session, Job, service.start(session, project_id)))


@router.post("/images/{image_id}/wordings")
def offer_wordings(image_id: Id, form: offers.Selection, db: Db) -> list[offers.WordingRead]:
    """Sentences that fit exactly these regions, the best first; or, given none, that fit nothing.

    An edit that gives the same targets one of these texts gives them its meaning too.
    """
    with db.read() as session:
        sheet = Sheet.load(session, image_id)
    window, drafts = offers.compose(sheet, form)
    with db.write() as session:
        return offers.record(session, image_id, window, drafts)
