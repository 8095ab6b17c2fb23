"""COCO, plus one list of expressions. `docs/formats.md` describes the extra fields."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, Any

from msgspec import Struct, ValidationError
lazy import shapely

from rea import limits
from rea.errors import Invalid
from rea.formats import json_stream
from rea.formats.collector import Collector, Page
from rea.formats.entries import (
    Four,
    Number,
    Span,
    Word,
    key_of,
    parsed,
    rounded,
    stated_size,
    stated_split,
    stated_status,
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
from rea.geometry.box import Box, Outline

FILE = "annotations.json"
INFO: dict[str, object] = {"info": {"description": "Made with REA-Engine"}, "licenses": []}
_NO_KEY = " "  # Keys are stripped.
_UNSTORABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")

type _Polygons = list[list[Number]]


class Category(Struct):
    id: Word
    name: Word
    landmark: bool = False
    attributes: object = None


class Image(Struct, kw_only=True):
    id: Word
    file_name: str | int
    width: Number | None = None
    height: Number | None = None
    complete: bool | None = None
    not_exhaustive_category_ids: Sequence[Word] = ()
    flight: Word | None = None
    split: str | None = None

    def page(self, into: Collector, *, is_complete: bool) -> Page:
        size, split = stated_size(self.width, self.height), stated_split(self.split)
        page = into.page(str(self.file_name), size, is_complete=is_complete, split=split)
        page.flight = None if self.flight is None else str(self.flight)
        if page.flight and (len(page.flight) > limits.PATH_CHARACTERS or _UNSTORABLE.search(page.flight)):
            raise Invalid(f"The flight of {page.path} is too long, or holds control characters.")
        return page


class Annotation(Struct, kw_only=True):
    id: Word | None = None
    category_id: Word
    bbox: Four
    rotated_bbox: tuple[Number, Number, Number, Number, Number] | None = None
    segmentation: object = None  # Run-length masks are no outline, and cost the annotation nothing.
    outline: _Polygons | None = None
    attributes: object = None
    iscrowd: bool | float | None = False
    ignore: bool | float | None = False
    status: str | None = None
    score: Number | None = None

    def category(self, names: Mapping[str, str]) -> str:
        if (name := names.get(key_of(self.category_id))) is None:
            raise Invalid(f"There is no category {key_of(self.category_id)}.")
        return name

    def add_to(self, page: Page, category: str, key: object, into: Collector) -> None:
        left, top, width, height = self.bbox
        angle, tags = 0.0, {}
        if isinstance(self.attributes, dict):
            tags = {name: value for name, value in self.attributes.items() if isinstance(value, str)}
            rotation = self.attributes.get("rotation") or 0  # CVAT's, of the box in `bbox` about its centre.
            angle = parsed(rotation, Number) % 360
        box = Box(*self.rotated_bbox or (left + width / 2, top + height / 2, width, height, angle))
        polygons = self.outline or self.segmentation
        into.region(
            page,
            category,
            box,
            key=key,
            outline=_outline(polygons, box) if polygons else None,
            is_ignore=bool(self.iscrowd or self.ignore),
            status=stated_status(self.status),
            score=self.score,
            attributes=tags,
        )


class _Expression(Struct):
    text: str
    annotation_ids: list[Word] | None = None
    status: str | None = None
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
    names = categories(file, into)
    pages = {key: _page(image, names, into) for key, image in _by_id(file, "images", Image, into)}
    is_listed, strays = False, set[str]()
    for key, value in json_stream.members(file):
        if key == "annotations":
            is_listed = value is not None
            for line, raw, page in owned(json_stream.listed(key, value), pages, into, strays):
                with into.entry(line, page):
                    entry = parsed(raw, Annotation)
                    own_key = _NO_KEY if entry.id is None else key_of(entry.id)
                    entry.add_to(page, entry.category(names), own_key, into)
        elif key == "expressions":
            for line, raw, page in owned(json_stream.listed(key, value), pages, into):
                with into.entry(line):
                    said = parsed(raw, _Expression)
                    keys = None if said.annotation_ids is None else [*map(key_of, said.annotation_ids)]
                    status = stated_status(said.status)
                    into.expression(page, said.text, keys, line, status=status, span=said.target_span)
    # A list of images with no `annotations` at all, as test sets ship, says nothing of what is in them.
    # A box that names no image may be of any; one that names an unknown image, of any that seems empty.
    for page in pages.values():
        if not is_listed or _NO_KEY in strays or (strays and not page.regions):
            page.is_complete = False
    return pages


def categories(file: SourceFile, into: Collector) -> dict[str, str]:
    """Their names, by their ids."""
    names = {}
    for key, category in _by_id(file, "categories", Category, into):
        attributes = []
        with suppress(ValidationError):  # Other tools have their own ideas of them.
            attributes = parsed(category.attributes, list[AttributeRecord])
        with into.entry(None):
            names[key] = into.category(
                str(category.name), is_landmark=category.landmark, attributes=attributes
            )
    return names


def listed(file: SourceFile, name: str) -> json_stream.Entries:
    """The entries of `images` or `categories`, which may come before the annotations or after."""
    with closing(json_stream.members(file)) as members:
        for key, value in members:
            if key == name:
                yield from json_stream.listed(key, value)
                return
    raise Invalid("It is not COCO, which is an object with lists of `images` and `categories`.")


def owned[Owner](
    entries: json_stream.Entries, owners: Mapping[str, Owner], into: Collector, strays: set[str] | None = None
) -> Iterator[tuple[int, Any, Owner]]:
    """Each entry, with its line and what its `image_id` names. `strays` gathers the ids that name nothing."""
    for line, raw in entries:
        if (owner := owners.get(owner_of(raw))) is None:
            report_orphan(raw, line, into)
            if strays is not None:
                strays.add(owner_of(raw))
        else:
            yield line, raw, owner


def owner_of(raw: object) -> str:
    """An entry's `image_id`. Where it has none, what no id can be."""
    key = raw.get("image_id") if isinstance(raw, dict) else None
    return key_of(key) if isinstance(key, (int, float, str)) else _NO_KEY


def report_orphan(raw: object, line: int, into: Collector) -> None:
    key = owner_of(raw)
    into.report("It has no `image_id`." if key == _NO_KEY else f"There is no image {key}.", line)


def _by_id[Listed: (Category, Image)](
    file: SourceFile, name: str, shape: type[Listed], into: Collector
) -> Iterator[tuple[str, Listed]]:
    seen: dict[str, int] = {}  # A fingerprint of each: the same entry may be listed twice.
    for line, raw in listed(file, name):
        entry: Listed | None = None
        with into.entry(line):
            entry = parsed(raw, shape)
        if entry is None:
            continue
        key, fingerprint = key_of(entry.id), hash(repr(entry))
        if key not in seen:
            yield key, entry
        if seen.setdefault(key, fingerprint) != fingerprint:
            raise Invalid(f"Two of its {name} have the id {key}, so its boxes cannot be placed.")


def _page(image: Image, names: Mapping[str, str], into: Collector) -> Page:
    open_ids = [*map(key_of, image.not_exhaustive_category_ids)]
    page = image.page(into, is_complete=image.complete is not False or bool(open_ids))
    page.open_categories = tuple(names[key] for key in open_ids if key in names)
    return page


def _outline(polygons: object, box: Box) -> Outline | None:
    """None where they are no polygons, or only the box's own corners."""
    try:
        flat = [p for p in parsed(polygons, _Polygons) if len(p) >= 6 and len(p) % 2 == 0]
    except ValidationError:
        return None
    rings = [[*zip(polygon[::2], polygon[1::2], strict=True)] for polygon in flat]
    if len(flat) == 1 and len(flat[0]) == 8 and max(map(math.dist, rings[0], box.corners, strict=True)) < 0.2:
        return None
    return rings or None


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
    targets = {category_ids[c.name] for c in dataset.categories if not c.is_landmark}
    annotation_ids, expression_ids = count(1), count(1)
    keys = ["images", "annotations"] + ["expressions"] * with_expressions
    with json_stream.writing_object(file, head(dataset.categories), *keys) as (images, annotations, *rest):
        for image_id, image in enumerate(dataset.images, 1):
            open_ids = sorted(map(category_ids.__getitem__, category_ids.keys() - image.complete))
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
    """Ids, by name."""
    return {category.name: number for number, category in enumerate(categories, 1)}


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
        "category_id": category_ids[region.category],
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
