from typing import Annotated

import pyvips
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from sqlalchemy import select

from rea.api.dependencies import Db, Files
from rea.api.errors import problems
from rea.db.database import Database, require
from rea.errors import NotFound
from rea.images import service, tiles
from rea.images.schemas import ImagePage, ImageRead, Show
from rea.images.tables import Image
from rea.projects.tables import Project
from rea.terms import Id

router = APIRouter(tags=["images"], responses=problems(NotFound))

_KEEP = frozendict({"Cache-Control": "private, max-age=31536000, immutable"})


Edge = Annotated[int, Query(ge=-(10**7), le=10**7)]
Side = Annotated[int, Query(ge=1, le=10**7)]


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/projects/{project_id}/images")
def list_images(
    project_id: Id,
    db: Db,
    show: Show = Show.ALL,
    offset: Id = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 60,
) -> ImagePage:
    with db.read() as session:
        require(session, Project, project_id)
        images, total = service.page(session, project_id, show, offset=offset, limit=limit)
        return ImagePage(images=[ImageRead.model_validate(image) for image in images], total=total)


@router.get("/images/{image_id}/thumbnail", response_class=Jpeg)
def read_thumbnail(image_id: Id, db: Db, storage: Files) -> Response:
    return FileResponse(storage.thumbnail(_sha256(db, image_id)), headers=_KEEP)


@router.get("/images/{image_id}/tiles/{level}/{column}/{row}", response_class=Jpeg)
def read_tile(image_id: Id, level: Id, column: Id, row: Id, db: Db, storage: Files) -> Response:
    """Level 0 is the whole image in one tile. Each further level doubles, up to the full size."""
    return Jpeg(tiles.read_tile(storage, _sha256(db, image_id), level, column, row), headers=_KEEP)


@router.get("/images/{image_id}/crop", response_class=Jpeg)
def read_crop(image_id: Id, left: Edge, top: Edge, side: Side, db: Db, storage: Files) -> Response:
    """A square part of the image, at 256 pixels."""
    with db.read() as session:
        image = require(session, Image, image_id)
    window = left, top, left + side, top + side
    pixels = tiles.read_window(storage, image.sha256, (image.width, image.height), window, 256)
    return Jpeg(pyvips.Image.new_from_array(pixels, interpretation="srgb").jpegsave_buffer(Q=88))


def _sha256(db: Database, image_id: int) -> str:
    with db.read() as session:
        if sha256 := session.scalar(select(Image.sha256).where(Image.id == image_id)):
            return sha256
    raise NotFound(f"There is no image {image_id}.")
