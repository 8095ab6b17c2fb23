from typing import Annotated

from fastapi import APIRouter, Query

from rea.api.dependencies import Db
from rea.api.errors import problems
from rea.db.database import require
from rea.errors import NotFound
from rea.images.tables import Image
from rea.projects.tables import Project
from rea.review import service
from rea.terms import Id, Output

router = APIRouter(tags=["review"], responses=problems(NotFound))


class Neighbours(Output):
    previous: int | None
    next: int | None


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


@router.get("/images/{image_id}/neighbours")
def read_neighbours(image_id: Id, db: Db) -> Neighbours:
    with db.read() as session:
        previous, following = service.neighbours(session, require(session, Image, image_id))
        return Neighbours(previous=previous, next=following)
