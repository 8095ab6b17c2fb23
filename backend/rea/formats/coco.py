"""COCO, plus one list of expressions. `docs/formats.md` describes the extra fields."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import batched, count
from pathlib import Path, PurePosixPath
from typing import IO, Annotated, Any

from pydantic import Field
lazy import shapely

from rea.errors import Invalid
from rea.formats import json_stream
from rea.formats.collector import Collector, Page
from rea.formats.entries import (
    Entry,
    Four,
    Key,
    Score,
    Sized,
    Span,
    StatedStatus,
    key_of,
    rounded,
    stated_split,
)
from rea.formats.output import Output
from rea.formats.record import (
    AttributeRecord,
    CategoryRecord,
    Dataset,
    ExpressionRecord,
    ImageRecord,
    RegionRecord,
)
from rea.formats.source import LabelSet, SourceFile, Surroundings
from rea.geometry.box import Box, Coordinate, Outline
from rea.text import fold

FILE = "annotations.json"
INFO: dict[str, object] = {"info": {"description": "Made with REA-Engine"}, "licenses": []}


class _Numbered(Entry):
    id: Key


class Category(_Numbered):
    name: str
    landmark: bool = False
    attributes: Annotated[list[AttributeRecord] | object, Field(union_mode="left_to_right")] = None


class Image(_Numbered, Sized):
    file_name: str
    complete: bool | None = None
    not_exhaustive_category_ids: Sequence[Key] = ()
    flight: Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$", max_length=600)] | None = None
    split: str | None = None


class Annotation(Entry):
    id: Key | None = None
    category_id: Key
    bbox: Four
    rotated_bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    # Run-length masks are no outline, and cost the annotation nothing.
    segmentation: Annotated[list[list[Coordinate]] | object, Field(union_mode="left_to_right")] = None
    outline: list[list[Coordinate]] | None = None
    attributes: object = None
    iscrowd: bool | None = False
    ignore: bool | None = False
    status: StatedStatus | None = None
    score: Score | None = None

    def add_to(self, page: Page, category: str, key: object, into: Collector) -> None:
        left, top, width, height = self.bbox
        stated = self.attributes if isinstance(self.attributes, dict) else {}
        rotation = stated.get("rotation")  # CVAT's, of the box in `bbox` about its centre.
        angle = rotation % 360 if isinstance(rotation, int | float) and abs(rotation) < 1e7 else 0
        box = Box(*self.rotated_bbox or (left + width / 2, top + height / 2, width, height, angle))
        polygons = self.outline or self.segmentation
        into.region(
            *(page, category, box),
            key=key,
            outline=_outline(polygons, box) if isinstance(polygons, list) else None,
            is_ignore=bool(self.iscrowd or self.ignore),
            status=self.status,
            score=self.score,
            attributes={name: value for name, value in stated.items() if isinstance(value, str)},
        )


class _Expression(Entry):
    text: str
    annotation_ids: list[Key] | None = None
    status: StatedStatus | None = None
    target_span: Span | None = None


def read(path: Path) -> Dataset:
    """For callers that have one COCO file and no use for the other formats."""
    into, file = Collector(), SourceFile(PurePosixPath(path.name), path)
    instances(file, into)
    into.finish()
    return into.dataset()


def collect(labels: LabelSet, _around: Surroundings, into: Collector) -> None:
    with into.reading(labels.files[0]):
        instances(labels.files[0], into)


def instances(file: SourceFile, into: Collector) -> dict[str, Page]:
    """Gives the images by their ids."""
    names, images = header(file, Image, into)
    pages = {key: _page(image, names, into) for key, image in images.items()}
    del images
    is_listed = False
    for key, value in json_stream.members(file):
        if key == "annotations":
            is_listed = value is not None
            for line, raw, page in owned(json_stream.listed(key, value), pages, into):
                with into.entry(line, page):
                    entry = Annotation.model_validate(raw)
                    if entry.category_id not in names:
                        raise Invalid(f"There is no category {entry.category_id}.")
                    entry.add_to(page, names[entry.category_id], entry.id, into)
        elif key == "expressions":
            for line, raw, page in owned(json_stream.listed(key, value), pages, into):
                with into.entry(line):
                    said = _Expression.model_validate(raw)
                    into.expression(
                        page, said.text, said.annotation_ids, line, status=said.status, span=said.target_span
                    )
    # A list of images with no `annotations` at all, as test sets ship, says nothing of what is in them.
    for page in () if is_listed else pages.values():
        page.is_complete = False
    return pages


def header[Listed: Image](
    file: SourceFile, shape: type[Listed], into: Collector
) -> tuple[dict[str, str], dict[str, Listed]]:
    """Its categories' names and its images, by their ids. They may come before the annotations or after."""
    categories = images = None
    with closing(json_stream.members(file)) as members:
        for key, value in members:
            if key == "categories":
                categories = _by_id(key, value, Category, into)
            elif key == "images":
                images = _by_id(key, value, shape, into)
            if categories is not None and images is not None:
                break
        else:
            raise Invalid("It is not COCO, which is an object with lists of `images` and `categories`.")
    names = {}
    for key, category in categories.items():
        with into.entry(None):
            stated = category.attributes if isinstance(category.attributes, list) else []
            attributes = [attribute for attribute in stated if isinstance(attribute, AttributeRecord)]
            names[key] = into.category(category.name, is_landmark=category.landmark, attributes=attributes)
    return names, images


def owned[Owner](
    entries: json_stream.Entries, owners: Mapping[str, Owner], into: Collector
) -> Iterator[tuple[int, Any, Owner]]:
    """Each entry, with its line and what its `image_id` names."""
    for line, raw in entries:
        key = key_of(raw.get("image_id")) if isinstance(raw, dict) else None
        if key is None or key not in owners:
            into.report(
                "It has no `image_id`." if key in {None, "None"} else f"There is no image {key}.", line
            )
        else:
            yield line, raw, owners[key]


def _by_id[Listed: _Numbered](
    key: str, value: object, shape: type[Listed], into: Collector
) -> dict[str, Listed]:
    found: dict[str, Listed] = {}
    for line, raw in json_stream.listed(key, value):
        entry: Listed | None = None
        with into.entry(line):
            entry = shape.model_validate(raw)
        if entry and found.setdefault(entry.id, entry) is not entry and found[entry.id] != entry:
            raise Invalid(f"Two of its {key} have the id {entry.id}, so its boxes cannot be placed.")
    return found


def _page(image: Image, names: Mapping[str, str], into: Collector) -> Page:
    is_complete = image.complete is not False or bool(image.not_exhaustive_category_ids)
    page = into.page(image.file_name, image.size, is_complete=is_complete)
    page.flight, page.split = image.flight, stated_split(image.split)
    page.open_categories = [names[key] for key in image.not_exhaustive_category_ids if key in names]
    return page


def _outline(polygons: Sequence[object], box: Box) -> Outline | None:
    """None where the polygon is only the box's own corners."""
    flat = [p for p in polygons if isinstance(p, list) and len(p) >= 6 and len(p) % 2 == 0]
    if not flat or not all(isinstance(value, float) for polygon in flat for value in polygon):
        return None
    rings = [[(x, y) for x, y in batched(polygon, 2, strict=True)] for polygon in flat]
    is_corners = [len(ring) for ring in rings] == [4] and all(
        abs(x - cx) + abs(y - cy) < 0.2 for (x, y), (cx, cy) in zip(rings[0], box.corners, strict=True)
    )
    return None if is_corners else rings


def emit(dataset: Dataset, out: Output) -> None:
    with out.open(FILE) as file:
        for image, _, _ in written(dataset, file):
            out.add_picture(image, image.path)


def write(dataset: Dataset, file: IO[bytes]) -> None:
    for _ in written(dataset, file):
        pass


def written(
    dataset: Dataset, file: IO[bytes], *, with_expressions: bool = True
) -> Iterator[tuple[ImageRecord, int, list[int]]]:
    """Writes each image, and gives it with its id and its regions'. Scorers take an id of 0 for no match."""
    category_ids = numbered(dataset.categories)
    targets = {category_ids[fold(c.name)] for c in dataset.categories if not c.is_landmark}
    annotation_ids, expression_ids = count(1), count(1)
    keys = ["images", "annotations"] + ["expressions"] * with_expressions
    with json_stream.writing_object(file, head(dataset.categories), *keys) as (images, annotations, *rest):
        for image_id, image in enumerate(dataset.images, 1):
            open_ids = sorted({*category_ids.values()} - {category_ids[fold(n)] for n in image.complete})
            state = {
                "complete": bool(targets) and targets.isdisjoint(open_ids),
                "not_exhaustive_category_ids": open_ids,
            }
            images.extend([image_entry(image_id, image) | state])
            ids = [next(annotation_ids) for _ in image.regions]
            annotations.extend(
                annotation_entry(number, image_id, category_ids, region)
                for number, region in zip(ids, image.regions, strict=True)
            )
            for expressions in rest:
                expressions.extend(
                    _expression_entry(next(expression_ids), image_id, ids, expression)
                    for expression in image.expressions
                )
            yield image, image_id, ids


def numbered(categories: Sequence[CategoryRecord]) -> dict[str, int]:
    """Ids, by folded name."""
    return {fold(category.name): number for number, category in enumerate(categories, 1)}


def head(categories: Sequence[CategoryRecord]) -> dict[str, object]:
    entries = [
        {"id": number, "name": category.name}
        | ({"landmark": True} if category.is_landmark else {})
        | ({"attributes": category.attributes} if category.attributes else {})
        for number, category in enumerate(categories, 1)
    ]
    return INFO | {"categories": entries}


def image_entry(number: int, image: ImageRecord) -> dict[str, object]:
    width, height = image.size or (None, None)
    return {
        "id": number,
        "file_name": image.path,
        "width": width,
        "height": height,
        "flight": image.flight,
        "split": image.split,
    } | ({"window": image.window} if image.window else {})


def annotation_entry(
    number: int, image_id: int, category_ids: Mapping[str, int], region: RegionRecord
) -> dict[str, object]:
    box = region.box
    left, top, right, bottom = box.bounds
    outline = None if box.angle else region.outline
    entry: dict[str, object] = {
        "id": number,
        "image_id": image_id,
        "category_id": category_ids[fold(region.category)],
        "bbox": rounded([left, top, right - left, bottom - top]),
        "segmentation": _polygons(outline or [box.corners]),
        "area": round(sum(shapely.Polygon(ring).area for ring in outline) if outline else box.area, 2),
        "iscrowd": int(region.is_ignore),
        "status": region.status,
    }
    if box.angle:
        entry["rotated_bbox"] = rounded([box.cx, box.cy, box.w, box.h, box.angle])
        if region.outline:
            entry["outline"] = _polygons(region.outline)
    if region.score is not None:
        entry["score"] = round(region.score, 4)
    if region.attributes:
        entry["attributes"] = region.attributes
    if region.authorship:
        entry["origin"] = region.authorship
    return entry


def _expression_entry(
    number: int, image_id: int, ids: Sequence[int], expression: ExpressionRecord
) -> dict[str, object]:
    entry: dict[str, object] = {
        "id": number,
        "image_id": image_id,
        "text": expression.text,
        "annotation_ids": [ids[place] for place in expression.targets],
        "status": expression.status,
    }
    if expression.target_span:
        entry["target_span"] = expression.target_span
    if expression.authorship:
        entry["origin"] = expression.authorship
    return entry


def _polygons(rings: Outline) -> list[list[float]]:
    return [rounded([*point for point in ring]) for ring in rings]
