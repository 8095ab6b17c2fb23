"""COCO, plus one list of expressions. `docs/data.md` describes the extra fields."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import to_json
lazy import shapely

from rea.errors import Invalid, explain
from rea.formats.record import CategoryRecord, Dataset, ExpressionRecord, ImageRecord, RegionRecord
from rea.geometry.box import Box, Coordinate, Outline
from rea.terms import Split, Status
from rea.text import Name, Sentence, fold

# 7, 7.0 and "7" are one id.
type _Key = Annotated[
    str, BeforeValidator(lambda key: str(int(key) if isinstance(key, float) and key.is_integer() else key))
]
type _Status = Annotated[Status, BeforeValidator(lambda status: str(status).strip().lower())]


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Category(_Entry):
    id: _Key
    name: Name
    landmark: bool = False


class _Image(_Entry):
    id: _Key
    file_name: str
    width: Coordinate | None = None
    height: Coordinate | None = None
    complete: bool | None = None
    not_exhaustive_category_ids: list[_Key] = []
    flight: Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$", max_length=600)] | None = None
    split: str | None = None


class _Attributes(_Entry):
    rotation: Coordinate = 0  # CVAT's, of the box in `bbox` about its centre.


class _Annotation(_Entry):
    id: _Key | None = None
    image_id: _Key
    category_id: _Key
    bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate]
    rotated_bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    # Run-length masks are no outline, and cost the annotation nothing.
    segmentation: Annotated[list[list[Coordinate]] | object, Field(union_mode="left_to_right")] = None
    outline: list[list[Coordinate]] | None = None
    attributes: Annotated[_Attributes | object, Field(union_mode="left_to_right")] = None
    iscrowd: bool | None = False
    status: _Status | None = None
    score: Annotated[float, Field(allow_inf_nan=False)] | None = None


class _Expression(_Entry):
    image_id: _Key
    text: Sentence
    annotation_ids: list[_Key]
    status: _Status | None = None
    target_span: tuple[int, int] | None = None


def read(path: Path) -> Dataset:
    """An entry that cannot be read is reported and left out, and its image is then not complete."""
    try:
        document = json.loads(path.read_bytes(), parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"It is not valid JSON: {error}.") from error
    if not isinstance(document, dict) or not all(
        isinstance(document.get(key), list) for key in ("images", "categories")
    ):
        raise Invalid("It is not COCO, which is an object with lists of `images` and `categories`.")
    return _Reader(document).dataset()


class _Reader:
    def __init__(self, document: Mapping[str, Any]) -> None:
        self._document = document
        self._problems: list[str] = []
        self._images: dict[str, ImageRecord] = {}
        self._categories = self._by_id("categories", _Category)
        self._places: dict[tuple[str, str | None], int | None] = {}  # None where an id is used twice.

    def dataset(self) -> Dataset:
        for image in self._by_id("images", _Image).values():
            self._images[image.id] = self._image(image)
        for where, annotation in self._entries("annotations", _Annotation):
            try:
                self._annotation(annotation)
            except Invalid as error:
                self._skip(where, str(error), annotation.image_id)
        for where, expression in self._entries("expressions", _Expression):
            try:
                self._expression(expression)
            except Invalid as error:
                self._skip(where, str(error))
        categories = [
            CategoryRecord(category.name, category.landmark) for category in self._categories.values()
        ]
        return Dataset(categories, list(self._images.values()), self._problems)

    def _entries[Entry: _Entry](self, key: str, shape: type[Entry]) -> Iterator[tuple[str, Entry]]:
        entries = self._document.get(key) or []
        if not isinstance(entries, list):
            raise Invalid(f"Its `{key}` must be a list.")
        for index, entry in enumerate(entries):
            try:
                yield f"{key}[{index}]", shape.model_validate(entry)
            except ValidationError as error:
                image_id = entry.get("image_id") if key == "annotations" and isinstance(entry, dict) else None
                self._skip(f"{key}[{index}]", f"{explain(error.errors())}.", str(image_id))

    def _by_id[Entry: (_Category, _Image)](self, key: str, shape: type[Entry]) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for _, entry in self._entries(key, shape):
            if found.setdefault(entry.id, entry) != entry:
                raise Invalid(f"Two of its {key} have the id {entry.id}, so its boxes cannot be placed.")
        return found

    def _skip(self, where: str, reason: str, image_id: str | None = None) -> None:
        self._problems.append(f"{where}: {reason}")
        if image_id in self._images:
            self._images[image_id].complete = ()

    def _image(self, image: _Image) -> ImageRecord:
        # A list of images with no `annotations` at all, as test sets ship, says nothing of what is in them.
        listed = isinstance(self._document.get("annotations"), list)
        is_complete = listed and (image.complete is not False or bool(image.not_exhaustive_category_ids))
        complete = (
            c.name for key, c in self._categories.items() if key not in image.not_exhaustive_category_ids
        )
        return ImageRecord(
            image.file_name,
            (round(image.width), round(image.height)) if image.width and image.height else None,
            list(complete) if is_complete else (),
            image.flight,
            Split.named(image.split or ""),
        )

    def _annotation(self, entry: _Annotation) -> None:
        image = self._owner(entry.image_id)
        if entry.category_id not in self._categories:
            raise Invalid(f"There is no category {entry.category_id}.")
        left, top, width, height = entry.bbox
        angle = entry.attributes.rotation if isinstance(entry.attributes, _Attributes) else 0
        box = Box(*entry.rotated_bbox or (left + width / 2, top + height / 2, width, height, angle))
        if min(box.w, box.h) <= 0:
            raise Invalid("Its box has no width or no height.")
        polygons = entry.outline or entry.segmentation
        place = entry.image_id, entry.id
        self._places[place] = None if place in self._places else len(image.regions)
        image.regions.append(
            RegionRecord(
                self._categories[entry.category_id].name,
                box,
                _outline(polygons, box) if isinstance(polygons, list) else None,
                bool(entry.iscrowd),
                entry.status,
                entry.score,
            )
        )

    def _expression(self, entry: _Expression) -> None:
        image = self._owner(entry.image_id)
        targets = []
        for key in dict.fromkeys(entry.annotation_ids):
            if (place := self._places.get((entry.image_id, key))) is None:
                raise Invalid(f"Its image has no single readable annotation {key}.")
            targets.append(place)
        span = entry.target_span
        is_inside = span is not None and 0 <= span[0] < span[1] <= len(entry.text)
        image.expressions.append(
            ExpressionRecord(entry.text, targets, entry.status, span if is_inside else None)
        )

    def _owner(self, image_id: str) -> ImageRecord:
        if image_id not in self._images:
            raise Invalid(f"There is no image {image_id}.")
        return self._images[image_id]


def _outline(polygons: Sequence[object], box: Box) -> Outline | None:
    """None where the polygon is only the box's own corners."""
    flat = [p for p in polygons if isinstance(p, list) and len(p) >= 6 and len(p) % 2 == 0]
    if not all(isinstance(value, float) for polygon in flat for value in polygon):
        return None
    rings = [[(x, y) for x, y in batched(polygon, 2, strict=True)] for polygon in flat]
    is_corners = [len(ring) for ring in rings] == [4] and all(
        abs(x - cx) + abs(y - cy) < 0.2 for (x, y), (cx, cy) in zip(rings[0], box.corners, strict=True)
    )
    return None if is_corners or not rings else rings


def write(dataset: Dataset, file: IO[bytes]) -> None:
    """Holds one image in memory at a time. Ids start at 1: scorers take 0 for "unmatched"."""
    category_ids = {fold(category.name): number for number, category in enumerate(dataset.categories, 1)}
    categories = [
        {"id": number, "name": category.name} | ({"landmark": True} if category.is_landmark else {})
        for number, category in enumerate(dataset.categories, 1)
    ]
    targets = {category["id"] for category in categories if "landmark" not in category}
    file.write(
        b'{"info":{"description":"Made with REA-Engine"},"licenses":[],"categories":%b'
        % to_json(categories, ensure_ascii=True)
    )
    annotation_ids, expression_ids = count(1), count(1)
    with TemporaryFile() as images, TemporaryFile() as annotations, TemporaryFile() as expressions:
        for image_id, image in enumerate(dataset.images, 1):
            open_ids = sorted(
                {*category_ids.values()} - {category_ids[fold(name)] for name in image.complete}
            )
            is_complete = bool(targets) and targets.isdisjoint(open_ids)
            _append(images, [_image_entry(image_id, image, open_ids, is_complete=is_complete)])
            ids = [next(annotation_ids) for _ in image.regions]
            _append(
                annotations,
                [
                    {"id": number, "image_id": image_id, "category_id": category_ids[fold(region.category)]}
                    | _shape(region)
                    for number, region in zip(ids, image.regions, strict=True)
                ],
            )
            _append(
                expressions,
                [
                    {
                        "id": next(expression_ids),
                        "image_id": image_id,
                        "text": expression.text,
                        "annotation_ids": [ids[place] for place in expression.targets],
                        "status": expression.status,
                    }
                    | ({"target_span": expression.target_span} if expression.target_span else {})
                    for expression in image.expressions
                ],
            )
        for key, part in ((b"images", images), (b"annotations", annotations), (b"expressions", expressions)):
            file.write(b',\n"%b":[' % key)
            part.seek(0)
            shutil.copyfileobj(part, file)
            file.write(b"]")
    file.write(b"}\n")


def _append(part: IO[bytes], entries: Sequence[Mapping[str, object]]) -> None:
    if entries:
        # ASCII, since pycocotools opens files in the locale's encoding.
        part.write((b",\n" if part.tell() else b"") + to_json(entries, ensure_ascii=True)[1:-1])


def _image_entry(
    image_id: int, image: ImageRecord, open_ids: Sequence[int], *, is_complete: bool
) -> dict[str, object]:
    width, height = image.size or (None, None)
    return {
        "id": image_id,
        "file_name": image.path,
        "width": width,
        "height": height,
        "complete": is_complete,
        "not_exhaustive_category_ids": open_ids,
        "flight": image.flight,
        "split": image.split,
    }


def _shape(region: RegionRecord) -> dict[str, object]:
    box = region.box
    left, top, right, bottom = box.bounds
    outline = None if box.angle else region.outline
    entry: dict[str, object] = {
        "bbox": _rounded([left, top, right - left, bottom - top]),
        "segmentation": _polygons(outline or [box.corners]),
        "area": round(sum(shapely.Polygon(ring).area for ring in outline) if outline else box.area, 2),
        "iscrowd": int(region.is_ignore),
        "status": region.status,
    }
    if box.angle:
        entry["rotated_bbox"] = _rounded([box.cx, box.cy, box.w, box.h, box.angle])
        if region.outline:
            entry["outline"] = _polygons(region.outline)
    if region.score is not None:
        entry["score"] = round(region.score, 4)
    return entry


def _polygons(rings: Outline) -> list[list[float]]:
    return [_rounded([*point for point in ring]) for ring in rings]


def _rounded(values: Sequence[float]) -> list[float]:
    return [round(value, 3) for value in values]
