from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Header, Query, Response

from rea.annotations import edits, history
from rea.annotations.schemas import EditCreate, EditRead, EditSaved, RegionHistory, SheetRead, StaleEdit
from rea.annotations.sheet import image_of
from rea.api.dependencies import CurrentUser, Db, OpenSheets
from rea.api.errors import problems
from rea.api.replies import Ready
from rea.db.database import require
from rea.drafts import service as drafts
from rea.errors import NotFound, TooLarge
from rea.images.schemas import ImageRead
from rea.images.tables import Image
from rea.terms import Id

router = APIRouter(tags=["annotations"], responses=problems(NotFound))


@router.get("/images/{image_id}", response_model=SheetRead, responses={304: {}})
def read_sheet(
    image_id: Id, db: Db, desk: OpenSheets, if_none_match: Annotated[str | None, Header()] = None
) -> Response:
    """The image with its regions and expressions, rejected ones too."""
    with db.read() as session:
        image = image_of(session, image_id)
        tag = {"ETag": f'"{image.created_at.timestamp()}-{image.revision}-{image.drafting}"'}
        if tag["ETag"] == if_none_match:
            return Response(status_code=304, headers=tag)
        reply = Ready((sheet := desk.take(session, image)).read(), headers=tag)
    desk.put(sheet)
    return reply


@router.put(
    "/images/{image_id}/edits/{edit_id}",
    response_model=EditSaved,
    responses={409: {"model": StaleEdit}, **problems(TooLarge)},
)
def save_edit(
    image_id: Id, edit_id: UUID, form: EditCreate, db: Db, desk: OpenSheets, user: CurrentUser
) -> Response:
    """Applies one gesture whole, unless someone changed the same fields first. Sending it again is safe."""
    with db.write() as session:
        may_be_kept = all(map(edits.is_acceptance, form.changes))
        sheet = desk.take(session, image_of(session, image_id, lock=True), outlines=may_be_kept)
        keeps_its_rows = edits.only_accept(sheet, form.changes)
        edit = edits.apply(sheet, edit_id, form.changes, by=user)
        drafts.follow_edit(sheet, edit)
        saved = EditSaved(
            edit=EditRead.model_validate(edit),
            image=ImageRead.model_validate(sheet.image),
            expressions=sheet.read_expressions(),
        )
    if keeps_its_rows:
        desk.put(sheet)
    return Ready(saved)


@router.get("/images/{image_id}/edits")
def list_edits(
    image_id: Id, db: Db, offset: Id = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> list[EditRead]:
    """The image's history, newest first."""
    with db.read() as session:
        return history.of_image(session, require(session, Image, image_id), offset=offset, limit=limit)


@router.get("/images/{image_id}/regions/{region_id}/history")
def read_region_history(image_id: Id, region_id: UUID, db: Db) -> RegionHistory:
    """How it was first made, and every edit of it since. An ordinary edit restores any of these states."""
    with db.read() as session:
        return history.of_region(session, require(session, Image, image_id), region_id)
