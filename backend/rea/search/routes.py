from typing import Annotated

from fastapi import APIRouter, Query

from rea.accounts.roles import Role
from rea.api.dependencies import CurrentUser, Db
from rea.api.errors import problems
from rea.db.database import require
from rea.errors import NotFound
from rea.images.schemas import ImageRead
from rea.projects import service as projects
from rea.projects.tables import Project
from rea.search import grid, service, writing
from rea.search.pages import Page
from rea.team import members
from rea.terms import Id, Status

router = APIRouter(prefix="/projects/{project_id}", tags=["search"], responses=problems(NotFound))


@router.get("/search/pairs")
def search_pairs(
    project_id: Id, search: Annotated[service.PairSearch, Query()], db: Db
) -> Page[service.PairHit]:
    """Every filter must hold. A range holds its `min_` and leaves out its `max_`."""
    with db.read() as session:
        return service.pairs(session, project_id, search)


@router.get("/search/regions")
def search_regions(
    project_id: Id, search: Annotated[service.RegionSearch, Query()], db: Db
) -> Page[service.RegionHit]:
    with db.read() as session:
        return service.regions(session, project_id, search)


@router.get("/search/images")
def search_images(project_id: Id, search: Annotated[service.ImageSearch, Query()], db: Db) -> Page[ImageRead]:
    with db.read() as session:
        return service.images(session, project_id, search)


@router.get("/grid")
def read_grid(
    project_id: Id, request: Annotated[grid.GridRequest, Query()], db: Db, user: CurrentUser
) -> Page[grid.GridItem]:
    """One category's regions by score. The drafts that a referee gets go to no colleague for five minutes."""
    with db.read() as session:
        projects.category_of(require(session, Project, project_id), request.category_id)
        is_judging = (
            request.status == Status.PROPOSED and members.role_of(session, user, project_id) != Role.VIEWER
        )
        page = grid.page(session, request, user.id if is_judging else None)
    if is_judging:
        with db.write() as session:
            page.items = grid.lease(session, page.items, user.id, afresh=request.cursor is None)
    return page


@router.get("/grid/counts")
def count_regions(project_id: Id, db: Db) -> list[grid.CategoryCounts]:
    with db.read() as session:
        return grid.counts(session, require(session, Project, project_id))


@router.post("/writing")
def lease_writing(
    project_id: Id, form: writing.WritingRequest, db: Db, user: CurrentUser
) -> writing.WritingRead:
    """Images with targets to describe, leased as in the queue of pairs. The total counts those targets."""
    with db.write() as session:
        image_ids = writing.lease(session, project_id, user.id, form)
    with db.read() as session:
        return writing.WritingRead(image_ids=image_ids, **dict(writing.size(session, project_id)))
