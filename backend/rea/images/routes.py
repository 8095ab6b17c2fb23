from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from sqlalchemy import Row, select

from rea.api.dependencies import Db, Files
from rea.api.errors import file_of_type, problems
from rea.db.database import Database, require
from rea.errors import NotFound
from rea.images import service, tiles
from rea.images.schemas import ImagePage, ImageRead, Show
from rea.images.strips import picture_of
from rea.images.tables import Image
from rea.projects.tables import Project
from rea.terms import Id

router = APIRouter(tags=["images"], responses=problems(NotFound))

_KEEP = frozendict({"Cache-Control": "private, max-age=31536000, immutable"})
_JPEG = file_of_type("image/jpeg")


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


@router.get("/images/{image_id}/thumbnail", **_JPEG)
def read_thumbnail(image_id: Id, db: Db, storage: Files) -> Response:
    return FileResponse(storage.thumbnail(_find(db, image_id).sha256), headers=_KEEP)


@router.get("/images/{image_id}/tiles/{level}/{column}/{row}", **_JPEG)
def read_tile(image_id: Id, level: Id, column: Id, row: Id, db: Db, storage: Files) -> Response:
    """Level 0 is the whole image in one tile. Each further level doubles, up to the full size."""
    return Jpeg(tiles.read_tile(storage, _find(db, image_id).sha256, level, column, row), headers=_KEEP)


@router.get("/images/{image_id}/crop", **_JPEG)
def read_crop(
    image_id: Id,
    left: Edge,
    top: Edge,
    side: Side,
    db: Db,
    storage: Files,
    size: Annotated[int, Query(ge=16, le=1024)] = 256,
) -> Response:
    """A square part of the image, scaled to `size` pixels."""
    image = _find(db, image_id)
    window = left, top, left + side, top + side
    pixels = tiles.read_window(storage, image.sha256, (image.width, image.height), window, size)
    # Models are given edge pixels past the border. A person would take those for the image.
    xs, ys = (start + (np.arange(size) + 0.5) * side / size for start in (left, top))
    is_inside = np.outer((ys >= 0) & (ys < image.height), (xs >= 0) & (xs < image.width))
    shown = pixels * is_inside[..., None]
    jpeg = picture_of(shown).jpegsave_buffer(Q=88, keep="none")
    return Jpeg(jpeg, headers=_KEEP)


def _find(db: Database, image_id: int) -> Row[str, int, int]:
    with db.read() as session:
        query = select(Image.sha256, Image.width, Image.height).where(Image.id == image_id)
        if image := session.execute(query).first():
            return image
    raise NotFound(f"There is no image {image_id}.")
