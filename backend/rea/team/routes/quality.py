from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from sqlalchemy import func
from sqlalchemy.orm import selectinload

from rea.accounts.tables import User
from rea.api.dependencies import CurrentUser, Db
from rea.db.database import require
from rea.jobs import service as jobs
from rea.jobs.schemas import JobRead
from rea.jobs.tables import Job, JobKind
from rea.team import accuracy, second_looks, send_back
from rea.team.schemas import (
    Answer,
    Answered,
    BlindPair,
    Disagreement,
    Quality,
    RulingUpdate,
    SamplingUpdate,
    Stint,
    StintSize,
)
from rea.team.tables import Sampling, SecondLook
from rea.terms import Id

router = APIRouter(prefix="/projects/{project_id}")


@router.get("/quality")
def read_quality(project_id: Id, db: Db, user: CurrentUser) -> Quality:
    with db.read() as session:
        unsettled = second_looks.disagreements(project_id, settled=False)
        return Quality(
            share=second_looks.share(session, project_id),
            error_rate=accuracy.error_rate(session, project_id),
            waiting=second_looks.count_waiting(session, project_id),
            waiting_for_you=second_looks.count_waiting(session, project_id, user.id),
            disagreements=session.scalar(unsettled.with_only_columns(func.count(SecondLook.id))) or 0,
        )


@router.put("/sampling", status_code=204)
def set_sampling(project_id: Id, form: SamplingUpdate, db: Db) -> None:
    with db.write() as session:
        session.merge(Sampling(project_id=project_id, share=form.share))


@router.post("/second-looks")
def lease_second_looks(
    project_id: Id, db: Db, user: CurrentUser, limit: Annotated[int, Query(ge=0, le=10)] = 3
) -> list[BlindPair]:
    """Sentences that someone else accepted, without their targets. They are yours for ten minutes."""
    with db.write() as session:
        looks = second_looks.lease(session, project_id, user.id, limit=limit)
        return [BlindPair.model_validate(look) for look in looks]


@router.put("/second-looks/{look_id}")
def answer_second_look(project_id: Id, look_id: UUID, form: Answer, db: Db, user: CurrentUser) -> Answered:
    """The first answer stands."""
    with db.write() as session:
        return Answered.model_validate(second_looks.answer(session, project_id, look_id, user.id, form))


@router.get("/disagreements")
def list_disagreements(
    project_id: Id,
    db: Db,
    settled: bool = False,
    offset: Id = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> list[Disagreement]:
    """The oldest first; or, of those that are settled, the newest."""
    order = SecondLook.answered_at.desc() if settled else SecondLook.answered_at.asc()
    query = second_looks.disagreements(project_id, settled=settled).order_by(order, SecondLook.id)
    with db.read() as session:
        looks = session.scalars(query.options(selectinload(SecondLook.image)).offset(offset).limit(limit))
        return [Disagreement.model_validate(look) for look in looks]


@router.put("/disagreements/{look_id}", status_code=204)
def settle_disagreement(project_id: Id, look_id: UUID, form: RulingUpdate, db: Db, user: CurrentUser) -> None:
    """A pair that is ruled wrong is rejected, unless it has been mended meanwhile."""
    with db.write() as session:
        second_looks.rule(session, project_id, look_id, form.ruling, form.comment, by=user)


@router.get("/agreement")
def list_agreement(project_id: Id, db: Db) -> list[accuracy.Agreement]:
    with db.read() as session:
        return accuracy.by_referee(session, project_id)


@router.get("/send-back")
def preview_send_back(project_id: Id, stint: Annotated[Stint, Query()], db: Db) -> StintSize:
    with db.read() as session:
        return send_back.size(session, project_id, stint)


@router.post("/send-back", status_code=202)
def start_send_back(project_id: Id, stint: Stint, db: Db, user: CurrentUser) -> JobRead:
    """Their verdicts in that time become proposals again. Boxes and text stay as they left them."""
    with db.write() as session:
        require(session, User, stint.referee_id)
        arguments = {"stint": stint.model_dump(mode="json"), "owner_id": str(user.id)}
        job_id = jobs.enqueue(session, JobKind.SEND_BACK, project_id, arguments)
        return JobRead.model_validate(require(session, Job, job_id))
