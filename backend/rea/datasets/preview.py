"""Shows what an import would bring, before anything is changed."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import pyvips
from pydantic import Field

from rea.datasets.plan import Labels, Plan
from rea.datasets.surroundings import Known, Picture, size_of
from rea.db.database import Database, require
from rea.errors import ReaError
from rea.formats import catalogue
from rea.formats.names import Format
from rea.formats.record import ImageRecord
from rea.geometry.box import Box
from rea.images import intake, pixels
from rea.images.tables import Image
from rea.storage.files import Storage
from rea.terms import Output

_SAMPLES, _SIDE, _MOST_BOXES, _MOST_PROBLEMS = 4, 640, 1000, 200
_MOST_PIXELS = 10**8  # A larger image that is not yet stored would take long to shrink.


class PreviewLabels(Output):
    name: str
    format: Format | None = Field(description="None for a list of sentences.")
    title: str
    images: int = 0
    regions: int = 0
    ignore_regions: int = 0
    expressions: int = 0
    notes: list[str]
    yields_to: str | None = Field(description="The set that has the same objects, and is taken instead.")


class PreviewCategory(Output):
    name: str
    regions: int


class PreviewBox(Output):
    category: str
    box: Box
    is_ignore: bool


class PreviewImage(Output):
    name: str
    width: int
    height: int
    picture: str = Field(description="A small JPEG, as a data URL.")
    boxes: list[PreviewBox]
    sentence: str | None


class Preview(Output):
    files: int = Field(description="The images and videos that came.")
    label_sets: list[PreviewLabels]
    categories: list[PreviewCategory]
    samples: list[PreviewImage]
    problems: list[str] = Field(description="The first of them.")
    problem_count: int


def of(plan: Plan, db: Database, storage: Storage) -> Preview:
    boxes, sets = Counter[str](), []
    chosen: list[tuple[Picture, ImageRecord]] = []
    step, seen = max(sum(page.regions > 0 for one in plan.labels for page in one.pictures) // _SAMPLES, 1), 0
    for labels in plan.labels:
        boxes.update({category.name: 0 for category in plan.categories(labels) if labels.pictures})
        sets.append(counts := _heading(labels))
        for _, picture, record in plan.records(labels):
            objects = [region.category for region in record.regions if not region.is_ignore]
            boxes.update(objects)
            counts.images += 1
            counts.regions += len(objects)
            counts.ignore_regions += len(record.regions) - len(objects)
            counts.expressions += len(record.expressions) + len(record.unplaced)
            if record.regions and len(chosen) < _SAMPLES and (seen := seen + 1) % step == 0:
                chosen.append((picture, record))
    return Preview(
        files=len(plan.pictures),
        label_sets=sets,
        categories=[PreviewCategory(name=name, regions=count) for name, count in boxes.items()],
        samples=_samples(chosen, db, storage),
        problems=[*map(str, plan.problems[:_MOST_PROBLEMS])],
        problem_count=len(plan.problems),
    )


def _heading(labels: Labels) -> PreviewLabels:
    return PreviewLabels(
        name=str(labels.source.name),
        format=labels.source.format,
        title=catalogue.title_of(labels.source),
        notes=labels.found.notes,
        yields_to=labels.yields_to and str(labels.yields_to.source.name),
    )


def _samples(
    chosen: Sequence[tuple[Picture, ImageRecord]], db: Database, storage: Storage
) -> list[PreviewImage]:
    samples = []
    for picture, record in chosen:
        with suppress(ReaError, OSError, pyvips.Error):  # The import reports a damaged image.
            width, height = size_of(storage, picture)
            if isinstance(picture, Known):
                with db.read() as session:
                    jpeg = storage.thumbnail(require(session, Image, picture.id).sha256).read_bytes()
            elif width * height <= _MOST_PIXELS:
                with intake.watched(storage, picture.path):
                    small = pixels.upright(picture.path).thumbnail_image(_SIDE, no_rotate=True)
                    jpeg = small.jpegsave_buffer(keep="none")
            else:
                continue
            samples.append(
                PreviewImage(
                    name=record.path,
                    width=width,
                    height=height,
                    picture=f"data:image/jpeg;base64,{b64encode(jpeg).decode()}",
                    boxes=[PreviewBox.model_validate(region) for region in record.regions[:_MOST_BOXES]],
                    sentence=next((expression.text for expression in record.expressions), None),
                )
            )
    return samples
