"""A project of drawn scenes, with drafts to judge. It needs no model and no download."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import PurePosixPath

import numpy as np

from rea.annotations.sheet import Sheet
from rea.datasets.drawing import CATEGORIES, Drawing, draw_scene
from rea.db.database import Database
from rea.drafts import regions, sentences
from rea.drafts.proposal import DRAWN, Proposal, ProposedRegion
from rea.geometry.box import Box
from rea.images import intake
from rea.images import service as images
from rea.images.conditions import Conditions, View
from rea.images.tables import Drafting
from rea.language.colour import Colourimeter
from rea.projects import service as projects
from rea.projects.tables import BoxKind
from rea.storage.files import Storage

_SCENES = 4
_NAME = "Sample: drawn scenes"


def create(db: Database, storage: Storage) -> int:
    """Gives the new project's id."""
    with ThreadPoolExecutor() as pool:
        drawings = list(pool.map(draw_scene, range(1, _SCENES + 1)))
        stored = list(pool.map(partial(_store, storage), drawings))
    with db.write() as session:
        names = (_NAME if number == 1 else f"{_NAME} {number}" for number in count(1))
        name = next(name for name in names if projects.find(session, name) is None)
        project = projects.create(session, name, box_kind=BoxKind.ORIENTED, categories=CATEGORIES)
        project.is_sample = True
        category_ids = {category.name: category.id for category in project.categories}
        for number, (drawing, file) in enumerate(zip(drawings, stored, strict=True), 1):
            image, _ = images.add(session, project.id, PurePosixPath(f"drawn/crossroads-{number}.jpg"), file)
            image.drafted_conditions, image.patches = (
                Conditions(View.TOP_DOWN, "drawn street"),
                drawing.patches,
            )
            image.proposed_with, image.drafting, image.enriching = DRAWN, Drafting.DONE, Drafting.DONE
            session.flush()
            sheet = Sheet.load(session, image.id, lock=True)
            regions.store(sheet, Proposal(_drafts(drawing, category_ids)))
            sentences.store(sheet, sentences.plan(sheet))
        return project.id


def _store(storage: Storage, drawing: Drawing) -> intake.Stored:
    with storage.workspace() as workspace:
        drawing.picture.save(workspace / "scene.jpg", quality=92)
        return intake.store(storage, workspace / "scene.jpg")


def _drafts(drawing: Drawing, category_ids: dict[str, int]) -> list[ProposedRegion]:
    """With a detector's kinds of mistake, to be corrected: a miss, a loose box, a duplicate."""
    meter = Colourimeter(np.asarray(drawing.picture))
    _missed, loose, doubled, *others = reversed(drawing.objects)
    objects = [
        *others,
        doubled,
        replace(loose, box=_shifted(loose.box, 0.2, 1.3)),
        replace(doubled, box=_shifted(doubled.box, 0.12, 1)),
    ]
    return [
        ProposedRegion(category_ids[o.category], o.box, None, DRAWN, colours=meter.measure(o.box))
        for o in objects
    ]


def _shifted(box: Box, share: float, scale: float) -> Box:
    return Box(
        box.cx + share * box.h, box.cy + share * box.h, box.w * scale, box.h * scale, box.angle
    ).rounded()
