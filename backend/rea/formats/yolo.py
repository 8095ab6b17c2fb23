"""YOLO and YOLO-OBB: a text file for each image, with a class and shares of its size in each line."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import batched, islice
from typing import Any

import yaml

from rea.errors import Invalid, ReaError
from rea.formats.collector import Collector, Page
from rea.formats.entries import key_of
from rea.formats.names import Format
from rea.formats.output import Output, size_of
from rea.formats.record import Dataset, ImageRecord, RegionRecord, Size
from rea.formats.source import LabelSet, SourceFile, Surroundings, is_number, number
from rea.geometry.box import Box, Point
from rea.geometry.cutting import cut
from rea.terms import Split
from rea.text import fold

CLASS_LISTS = re.compile(r".*\.(ya?ml|names|labels)|_?(classes|labels|names)\.txt", re.IGNORECASE)
_YAML = frozenset({".yaml", ".yml"})
_LARGEST_SHARE = 2  # A number past this is in pixels.
_LONGEST_LIST = 10**6  # Bytes.


def collect(labels: LabelSet, around: Surroundings, into: Collector) -> None:
    names = _class_names(labels, around, into)
    if in_pixels := _is_in_pixels(labels.files):
        into.note("Its numbers are read as pixels, since they run far past 1.")
    for file in labels.files:
        with into.reading(file):
            size = around.size_of(file.stem, file.name)
            page = into.page(file.stem, size, is_complete=True, split=file.split)
            for line, (kind, *fields) in into.rows(file):
                with into.entry(line, page):
                    values = [number(field, "coordinate") for field in fields]
                    score = values.pop() if len(values) % 2 else None
                    if not in_pixels and any(abs(value) > _LARGEST_SHARE for value in values):
                        raise Invalid("It seems to be in pixels, while the other lines run from 0 to 1.")
                    points = _scaled(values, (1, 1) if in_pixels else size)
                    _add(page, _name(kind, names), points, score, labels.format, into)
    if not names and into.categories:
        into.note("No data.yaml or classes.txt names its classes, so they are numbered.")


def _add(
    page: Page,
    category: str,
    points: list[Point],
    score: float | None,
    format_: Format | None,
    into: Collector,
) -> None:
    if len(points) < 2:
        raise Invalid("It has too few numbers: YOLO has a class and 4, or a class and 8.")
    if len(points) == 3 and format_ == Format.YOLO_OBB:
        raise Invalid("It has too few numbers: YOLO-OBB has a class and 8.")
    if len(points) == 2:
        into.region(page, category, Box(*points[0], *points[1]), score=score)
    elif len(points) == 4 and format_ == Format.YOLO_OBB:
        into.region(page, category, Box.from_corners(points), score=score)
    else:
        into.region(page, category, Box.around(points), outline=[points], score=score)


def _scaled(values: Sequence[float], size: Size) -> list[Point]:
    return [(round(x * size[0], 3), round(y * size[1], 3)) for x, y in batched(values, 2, strict=True)]


def _name(kind: str, names: dict[str, str]) -> str:
    value = number(kind, "class")
    if value < 0 or not value.is_integer():
        raise Invalid(f"Its class must be a whole number from 0, but is {kind}.")
    if names and key_of(value) not in names:
        raise Invalid(f"There is no class {kind} among the {len(names)} that are named.")
    return names.get(key_of(value), f"class {value:.0f}")


def _is_in_pixels(files: Sequence[SourceFile]) -> bool:
    def sample() -> Iterator[bool]:
        for file in files:
            with suppress(ReaError, OSError, UnicodeError):  # Reported when it is read.
                for _, fields in file.rows():
                    yield any(is_number(f) and abs(number(f, "")) > _LARGEST_SHARE for f in fields[1:5])

    large = list(islice(sample(), 200))
    return sum(large) > len(large) / 2


def _class_names(labels: LabelSet, around: Surroundings, into: Collector) -> dict[str, str]:
    """From the nearest list."""
    for file in labels.nearby(around):
        is_list = CLASS_LISTS.fullmatch(file.name.name) and file not in labels.files
        if is_list and file.path.stat().st_size < _LONGEST_LIST:
            with into.reading(file):
                if listed := _listed(file):
                    into.note(f"Its classes are named by {file.name}.")
                    into.is_exhaustive = file.name.suffix.lower() in _YAML  # Else labelling may be under way.
                    return {key: into.category(name) for key, name in listed.items()}
    return {}


def _listed(file: SourceFile) -> dict[str, str]:
    names: Any = [line for _, line in file.lines()]
    if file.name.suffix.lower() in _YAML:
        try:
            with file.open() as text:
                # Every value stays text, so that a class called `no` or `007` keeps its name.
                document = yaml.load(text.read().replace("\t", "  "), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            raise Invalid(f"It is not valid YAML: {' '.join(str(error).split())}.") from error
        names = document.get("names", document) if isinstance(document, dict) else document
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else ())
    return {str(key): name for key, name in pairs if str(key).isdecimal() and isinstance(name, str)}


def emit_upright(dataset: Dataset, out: Output) -> None:
    _emit(dataset, out, is_oriented=False)


def emit_oriented(dataset: Dataset, out: Output) -> None:
    _emit(dataset, out, is_oriented=True)


def _emit(dataset: Dataset, out: Output, *, is_oriented: bool) -> None:
    classes = {fold(category.name): number for number, category in enumerate(dataset.categories)}
    splits = Counter[Split]()
    for image in dataset.images:
        (stem, suffix), split, size = out.flat_name(image), image.split or Split.TRAIN, size_of(image)
        splits[split] += 1
        out.add_picture(image, f"images/{split}/{stem}{suffix}")
        lines = []
        for region in image.regions:
            points = _corners(region, image, out) if is_oriented else _centre_and_size(region, image, out)
            shares = (f"{min(max(value / size[i], 0), 1):.8f}" for p in points for i, value in enumerate(p))
            lines.append(f"{classes[fold(region.category)]} {' '.join(shares)}")
        out.write_lines(f"labels/{split}/{stem}.txt", lines)
    folders = {str(split): f"images/{split}" for split in Split if split in splits or split != Split.TEST}
    if Split.TRAIN in splits and Split.VAL not in splits:
        folders["val"] = folders["train"]  # Ultralytics will not start without it.
        out.counts["images_validated_on"] = splits[Split.TRAIN]
    names = {number: category.name for number, category in enumerate(dataset.categories)}
    out.write_lines("data.yaml", yaml.safe_dump(folders | {"names": names}, sort_keys=False).splitlines())


def _centre_and_size(region: RegionRecord, image: ImageRecord, out: Output) -> list[Point]:
    box = Box.from_bounds(*out.clipped(region, image))
    return [(box.cx, box.cy), (box.w, box.h)]


def _corners(region: RegionRecord, image: ImageRecord, out: Output) -> list[Point]:
    """Ultralytics drops a whole image for one corner outside it, and a clamped corner bends the box."""
    inside = cut(region.box, (0, 0, *size_of(image))) or Box.from_bounds(*out.clipped(region, image))
    out.counts["boxes_clipped"] += not math.isclose(inside.area, region.box.area, rel_tol=1e-3)
    return inside.corners
