"""The work behind a click, and behind Find similar. Pixels come from the tiles, a window at a time."""

from functools import partial

from rea.assist.schemas import Exemplar, LookAlikes, Prompt
from rea.db.database import require
from rea.drafts import regions
from rea.drafts.proposal import ProposedRegion
from rea.images import tiles
from rea.images.tables import Image
from rea.jobs import service as jobs
from rea.jobs.runner import Outcome, Run
from rea.jobs.tables import JobKind
from rea.projects import service as projects
from rea.projects.tables import BoxKind, Project
from rea.storage.files import Storage
from rea_worker.shelf import Shelf
from rea_worker.workpiece import Workpiece
lazy from rea_worker.pipeline.pointing import point_at
lazy from rea_worker.pipeline.propose import Brief
lazy from rea_worker.pipeline.similar import look_alikes
lazy from rea_worker.pipeline.windows import Picture


def segment(storage: Storage, shelf: Shelf, run: Run) -> Outcome:
    (picture, brief), prompt = _setting(storage, run), Prompt.model_validate(run.job.arguments["form"])
    found = point_at(picture, prompt, brief, shelf.in_use(run.job.project_id))
    return Outcome(result=found.model_dump(mode="json") if found else None)


def add_similar(storage: Storage, shelf: Shelf, run: Run) -> Outcome:
    (picture, brief), exemplar = _setting(storage, run), Exemplar.model_validate(run.job.arguments["form"])
    piece = Workpiece(run, storage, run.job.arguments["image_id"])
    sheet = piece.sheet()
    known = [region.box for region in sheet.standing_regions]
    hints = [weak.thing.box for weak in sheet.image.weak]
    found = look_alikes(picture, exemplar.box, known, hints, brief, shelf.in_use(run.job.project_id))
    with piece.changing() as sheet:
        drafts = [
            ProposedRegion(exemplar.category_id, o.box, o.score, "find similar", (), o.outline) for o in found
        ]
        added = regions.add(sheet, drafts)
        for region in added:
            region.paint = None  # The job that follows measures it.
        jobs.enqueue(sheet.session, JobKind.DESCRIBE, run.job.project_id, {"image_id": piece.image_id})
    return Outcome(result=LookAlikes(region_ids=[region.id for region in added]).model_dump(mode="json"))


def _setting(storage: Storage, run: Run) -> tuple[Picture, Brief]:
    """Without the sheet, which takes longer to load than a click may."""
    with run.db.read() as session:
        image = require(session, Image, run.job.arguments["image_id"])
        vocabulary = projects.vocabulary(session, image.project_id)
        is_oriented = require(session, Project, image.project_id).box_kind == BoxKind.ORIENTED
    view = partial(tiles.read_window, storage, image.sha256, (image.width, image.height))
    return Picture(image.width, image.height, view), Brief(
        vocabulary, vocabulary.terms, image.is_top_down, is_oriented
    )
