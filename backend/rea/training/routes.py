import shutil
from uuid import uuid4

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from rea.api.dependencies import Db, Files
from rea.api.errors import problems
from rea.db.columns import now
from rea.db.database import require
from rea.errors import Conflict, NotFound
from rea.grounding import service as grounding
from rea.projects.tables import Project
from rea.terms import Id
from rea.training import nightly, progress, service
from rea.training.files import RoundFiles
from rea.training.schemas import Choice, Nightly, NightlyRead, RoundCreate, RoundRead, TrainingRead
from rea.training.variant import ModelKind

router = APIRouter(tags=["training"], responses=problems(NotFound, Conflict))


@router.get("/projects/{project_id}/training")
def read_training(project_id: Id, db: Db) -> TrainingRead:
    with db.read() as session:
        project, rounds = require(session, Project, project_id), service.latest(session, project_id)
        return TrainingRead(
            rounds=[RoundRead.model_validate(row) for row in rounds],
            shortages={
                kind: text for kind in ModelKind if (text := service.shortage(session, project_id, kind))
            },
            unplaced_sentences=grounding.count_unplaced(session, project_id),
            nightly=NightlyRead.model_validate(nightly.schedule(session, project)),
            acceptance=progress.acceptance(session, project_id),
            has_settled=progress.has_settled(rounds),
        )


@router.post("/projects/{project_id}/rounds", status_code=202)
def start_round(project_id: Id, form: RoundCreate, db: Db) -> RoundRead:
    """Trains now. Its progress is among the project's jobs, where it can be cancelled."""
    with db.write() as session:
        return RoundRead.model_validate(service.start(session, project_id, form)[0][0])


@router.put("/projects/{project_id}/model", status_code=204)
def choose_model(project_id: Id, form: Choice, db: Db) -> None:
    """Promotes a round, or rolls back to an earlier one. Untouched drafts are made again."""
    with db.write() as session:
        service.use(session, project_id, form.round_id, form.model)


@router.put("/projects/{project_id}/nightly")
def set_nightly(project_id: Id, form: Nightly, db: Db) -> NightlyRead:
    with db.write() as session:
        return NightlyRead.model_validate(nightly.change(session, project_id, form, now()))


@router.get("/projects/{project_id}/rounds/{round_id}/download", response_class=FileResponse)
def download_round(project_id: Id, round_id: Id, db: Db, storage: Files) -> FileResponse:
    """A zip of the weights, the snapshot and the scores."""
    with db.read() as session:
        row = service.ended(session, project_id, round_id)
    folder = storage.scratch / f"export-{uuid4()}"
    RoundFiles.of(storage, row).pack(RoundRead.model_validate(row), folder / "round.zip")
    return FileResponse(
        folder / "round.zip",
        filename=f"{row.model}-round-{row.number}.zip",
        background=BackgroundTask(shutil.rmtree, folder),
    )
