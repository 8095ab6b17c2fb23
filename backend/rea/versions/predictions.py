"""Reads an outside model's predictions: COCO results, answers to sentences, a COCO file, or DOTA's Task1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError
from pydantic_core import from_json

from rea import limits
from rea.errors import Invalid, TooLarge, explain
from rea.geometry.box import Box, Coordinate

_TASK1 = "task1_"


@dataclass(frozen=True, slots=True)
class Prediction:
    """With a sentence it is an answer to that; without, a detection. A number is an id in a COCO export."""

    image: int | str | None
    category: int | str | None
    sentence: int | str | None
    box: Box | None
    score: float


class _Entry(BaseModel):
    image: int | str | None = Field(None, validation_alias=AliasChoices("file_name", "image", "image_id"))
    category: int | str | None = Field(None, validation_alias=AliasChoices("category", "category_id"))
    sentence: int | str | None = Field(None, validation_alias=AliasChoices("expression_id", "text"))
    bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    rotated_bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    score: Annotated[float, Field(allow_inf_nan=False)] | None = None

    def prediction(self) -> Prediction:
        box = None
        if self.rotated_bbox:
            box = Box(*self.rotated_bbox)
        elif self.bbox:
            left, top, width, height = self.bbox
            box = Box(left + width / 2, top + height / 2, width, height)
        if box and min(box.w, box.h) < 0:
            raise Invalid("A box's width and height must not be negative.")
        if self.sentence is None and None in (self.image, self.category, box, self.score):
            raise Invalid(
                "It needs an image, a category, a bbox and a score; or an expression_id and a bbox."
            )
        return Prediction(self.image, self.category, self.sentence, _solid(box), self.score or 0)


def read(path: Path) -> list[Prediction]:
    """A file, or a folder of them. One bad entry is an error: a score of the rest would mislead."""
    files = sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
    if sum(file.stat().st_size for file in files) > limits.LABEL_FILE_BYTES:
        raise TooLarge(f"The predictions are over the limit of {limits.LABEL_FILE_BYTES // limits.GB} GB.")
    found = [*(_task1 if file.name.lower().startswith(_TASK1) else _json)(file) for file in files]
    if not found:
        raise Invalid(f"{path.name} holds no predictions.")
    return found


def _json(file: Path) -> Iterator[Prediction]:
    for number, entry in enumerate(_entries(file), 1):
        try:
            yield _Entry.model_validate(entry).prediction()
        except (ValidationError, Invalid) as error:
            reason = f"{explain(error.errors())}." if isinstance(error, ValidationError) else error
            raise Invalid(f"{file.name}, prediction {number}: {reason}") from error


def _entries(file: Path) -> Sequence[Any]:
    content = file.read_bytes().removeprefix(b"\xef\xbb\xbf").strip()
    try:
        if content.startswith(b"{") and content.partition(b"\n")[0].rstrip().endswith(b"}"):
            entries = [from_json(line) for line in content.splitlines() if line.strip()]
        else:
            entries = whole if isinstance(whole := from_json(content), list) else [whole]
    except ValueError as error:
        raise Invalid(
            f"{file.name} is neither JSON nor JSON lines, nor named Task1_<class>.txt: {error}."
        ) from error
    match entries:
        case [{"images": list(images), "categories": list(categories), "annotations": list(annotations)}]:
            try:
                files = {image["id"]: image["file_name"] for image in images}
                names = {category["id"]: category["name"] for category in categories}
                return [
                    one | {"file_name": files[one["image_id"]], "category": names[one["category_id"]]}
                    for one in annotations
                ]
            except (KeyError, TypeError) as error:
                raise Invalid(f"{file.name} is not valid COCO: it lacks {error}.") from error
    return entries


def _task1(file: Path) -> Iterator[Prediction]:
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip():
            continue
        try:
            image, score, *corners = line.strip().rsplit(maxsplit=9)
            if len(corners) != 8 or not all(abs(float(value)) <= 1e7 for value in (score, *corners)):
                raise ValueError
        except ValueError:
            raise Invalid(f"{file.name}, line {number}: it needs an image, a score and 8 numbers.") from None
        box = Box.from_corners([(x, y) for x, y in batched(map(float, corners), 2, strict=True)])
        yield Prediction(image, file.stem[len(_TASK1) :], None, _solid(box), float(score))


def _solid(box: Box | None) -> Box | None:
    """A box with no area is a wrong answer like any other, and must not divide by zero."""
    return box and Box(box.cx, box.cy, max(box.w, 0.01), max(box.h, 0.01), box.angle)
