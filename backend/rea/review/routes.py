from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from rea.annotations.schemas import SheetRead
from rea.annotations.sheet import image_of
from rea.api.dependencies import CurrentUser, Db, OpenSheets
from rea.api.errors import problems
from rea.api.replies import Ready
from rea.db.database import require
from rea.errors import NotFound
from rea.images.tables import Image
from rea.projects.tables import Project
from rea.review import service
from rea.team import leases
from rea.terms import Id, Input, Output

router = APIRouter(tags=["review"], responses=problems(NotFound))


class Neighbours(Output):
    previous: int | None
    next: int | None


class Wish(Input):
    order: service.Order = service.Order.USEFUL
    after: Id = 0
    skip: list[Id] = Field(default=[], max_length=10_000)


class QueueRequest(Wish):
    keep: list[Id] = Field(default=[], max_length=100, description="Images in view or loaded ahead.")
    limit: int = Field(default=4, ge=0, le=20)


class LeaseRead(Output):
    holder: str | None = Field(description="The colleague who has the image. Null where it is now yours.")


@router.get("/projects/{project_id}/queue")
def read_queue(
    project_id: Id,
    db: Db,
    order: service.Order = service.Order.USEFUL,
    after: Id = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 20,
) -> list[int]:
    """The ids of images with pairs that are proposed or flagged.

    By `useful`, those that a model would learn most from. By `images`, those past `after` and then from the
    start. Otherwise by their most confident, or their most doubtful, pair.
    """
    with db.read() as session:
        require(session, Project, project_id)
        return service.queue(session, project_id, order, after=after, limit=limit)


@router.post("/projects/{project_id}/queue")
def lease_queue(project_id: Id, form: QueueRequest, db: Db, user: CurrentUser) -> list[int]:
    """Like reading the queue, but no colleague gets these images for five minutes. Ask again to renew.

    Your other leases in the project end, except those in `keep`.
    """
    with db.write() as session:
        return service.lease(session, project_id, user.id, **dict(form))


@router.post("/projects/{project_id}/next", response_model=SheetRead | None)
def lease_next(project_id: Id, form: Wish, db: Db, desk: OpenSheets, user: CurrentUser) -> Response:
    """Leases the queue's first image, in place of your others, and gives it whole. Null if none is left."""
    with db.write() as session:
        leased = service.lease(session, project_id, user.id, **dict(form), keep=[], limit=1)
        if not leased:
            return Ready(None)
        sheet = desk.take(session, image_of(session, leased[0]))  # Leasing it has locked it.
    reply = Ready(sheet.read())
    desk.put(sheet)
    return reply


@router.put("/images/{image_id}/lease")
def lease_image(image_id: Id, db: Db, user: CurrentUser) -> LeaseRead:
    with db.write() as session:
        require(session, Image, image_id)
        is_mine = leases.take(session, [image_id], user.id)
        return LeaseRead(holder=None if is_mine else leases.holder(session, image_id))


@router.get("/images/{image_id}/neighbours")
def read_neighbours(image_id: Id, db: Db) -> Neighbours:
    with db.read() as session:
        previous, following = service.neighbours(session, require(session, Image, image_id))
        return Neighbours(previous=previous, next=following)
