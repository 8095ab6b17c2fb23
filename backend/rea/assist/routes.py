import time
from typing import Any

from fastapi import APIRouter
from sqlalchemy import select

from rea.api.dependencies import Db
from rea.api.errors import problems
from rea.assist.schemas import Exemplar, LookAlikes, Pointed, Prompt
from rea.db.database import Database, require
from rea.errors import Conflict, Invalid, NotFound, Unavailable
from rea.geometry.box import Box
from rea.grounding.schemas import Query, Suggestions
from rea.images.tables import Image
from rea.jobs import service as jobs
from rea.jobs.tables import Job, JobKind
from rea.language.windows import LARGEST_FRAME
from rea.projects import service as projects
from rea.terms import Id, Input
from rea.training import service as training

router = APIRouter(tags=["assist"], responses=problems(NotFound))

_SMALLEST = 2
_PATIENCE = 45  # Seconds. The first call loads the models.


@router.post("/images/{image_id}/segment")
def segment(image_id: Id, form: Prompt, db: Db) -> Pointed | None:
    """The object that is pointed at, or null where there seems to be none. It changes nothing."""
    clicked = [Box(click.x, click.y, _SMALLEST, _SMALLEST) for click in form.clicks]
    places = [*clicked, form.box] if form.box else clicked
    result = _ask(db, JobKind.SEGMENT, _image(db, image_id, places), form)
    return Pointed.model_validate(result) if result else None


@router.post("/images/{image_id}/similar")
def find_similar(image_id: Id, form: Exemplar, db: Db) -> LookAlikes:
    """Adds drafts for the look-alikes of a box, where no region is or was."""
    image = _image(db, image_id, [form.box])
    with db.read() as session:
        if form.category_id not in projects.vocabulary(session, image.project_id).terms:
            raise Invalid(f"This project has no category {form.category_id}.")
    return LookAlikes.model_validate(_ask(db, JobKind.SIMILAR, image, form))


@router.post("/images/{image_id}/locate", responses=problems(Conflict))
def locate(image_id: Id, form: Query, db: Db) -> list[Suggestions]:
    """Each sentence's likeliest boxes, by the SCS in use, or else the newest. It changes nothing."""
    with db.read() as session:
        image = require(session, Image, image_id)
        training.scs_to_ask(session, image.project_id)
    left, top, right, bottom = form.window.bounds if form.window else (0, 0, image.width, image.height)
    if not (0 <= left < right <= image.width and 0 <= top < bottom <= image.height):
        raise Invalid(f"That window is not within the image, which is {image.width} x {image.height}.")
    if max(right - left, bottom - top) > LARGEST_FRAME:
        raise Invalid(f"Name a window of this image to look in, of at most {LARGEST_FRAME:,} pixels a side.")
    result = _ask(db, JobKind.LOCATE, image, form) or {}
    return [Suggestions.model_validate(answer) for answer in result["answers"]]


def _image(db: Database, image_id: int, places: list[Box]) -> Image:
    with db.read() as session:
        image = require(session, Image, image_id)
    longest = 2 * max(image.width, image.height)
    if not all(box.touches(image.width, image.height) and max(box.w, box.h) <= longest for box in places):
        raise Invalid(f"That lies outside the image, which is {image.width} x {image.height}.")
    if any(min(box.w, box.h) < _SMALLEST for box in places):
        raise Invalid(f"A box must be at least {_SMALLEST} pixels a side.")
    return image


def _ask(db: Database, kind: JobKind, image: Image, form: Input) -> dict[str, Any] | None:
    with db.write() as session:
        arguments = {"image_id": image.id, "form": form.model_dump(mode="json")}
        job_id = jobs.enqueue(session, kind, image.project_id, arguments)
    started, query = time.monotonic(), select(Job.ended_at, Job.message, Job.result).where(Job.id == job_id)
    while True:
        waited = time.monotonic() - started
        time.sleep(max(0.008, waited / 20))
        with db.read() as session:
            job = session.execute(query).one()
        if job.ended_at and not job.message:
            return job.result  # type: ignore[no-any-return]
        if job.ended_at:
            raise Unavailable(job.message)
        if waited > _PATIENCE:
            raise Unavailable(
                f"{job.message or 'The interactive worker has not answered'}. Try again shortly."
            )
